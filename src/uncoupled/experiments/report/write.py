"""The workflow's report step, which joins the experiments' sections into one page.

The page is Markdown. It becomes `report.html`, and is also the README of the published folder.
"""

import base64
import re
from pathlib import Path

from jinja2 import Environment, PackageLoader, StrictUndefined
from markdown_it import MarkdownIt

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Record, write_json
from uncoupled.experiments.datasets.download import missing_note
from uncoupled.experiments.present.markup import markdown_text
from uncoupled.experiments.present.outputs import percent
from uncoupled.experiments.present.results import Results
from uncoupled.experiments.report.own_method import own_method
from uncoupled.experiments.report.provenance import provenance_of
from uncoupled.experiments.report.verdict import verdict

TEMPLATES = Environment(
    loader=PackageLoader(__package__, ""), undefined=StrictUndefined, trim_blocks=True
)
TEMPLATES.filters["text"] = markdown_text
TEMPLATES.filters["percent"] = percent
FIGURE_AND_CAPTION = re.compile(r"!\[.*\n\n.*\n\n")


def write_report(manifest: str, scope: list[str], *, html: str, origin: str, summary: str) -> None:
    """Report on the experiments in `scope`.

    `html` is the path of the report, `origin` that of its provenance, and `summary` that of the
    text which is printed when the run ends.
    """
    results = Results(manifest)
    provenance = provenance_of(results, scope)
    body = MarkdownIt().enable("table").render(page(results, provenance))
    body = _with_images_embedded(body, results.folder)
    write_text(html, TEMPLATES.get_template("report.html.j2").render(body=body))
    write_json(origin, provenance)
    write_text(summary, _summary(results, scope, html))


def page(results: Results, provenance: Record) -> str:
    """The whole page, as Markdown, for the experiments whose tables the provenance lists."""
    scope = list(provenance["tables"])
    lead = ""
    sections: dict[str, list[str]] = {}
    for name in scope:
        text = (results.folder / f"sections/{name}.md").read_text(encoding="utf-8")
        figure = FIGURE_AND_CAPTION.search(text)
        if name == "table1" and figure:
            # Table 1's first figure moves to the top of the page.
            lead = figure.group()
            text = text.replace(lead, "")
        sections.setdefault(results.settings.experiments[name].section, []).append(text)
    warnings = [results.settings.banner, missing_note(results.statuses(*scope))]
    return TEMPLATES.get_template("page.md.j2").render(
        warnings=filter(None, warnings),
        lead=lead,
        verdict=verdict(results, scope),
        own_method=own_method(results, scope),
        sections=sections,
        provenance=provenance,
        settings=results.settings,
    )


def _with_images_embedded(html: str, folder: Path) -> str:
    """Put the figures into the page, so that it can be sent as one file."""

    def embed(image: re.Match[str]) -> str:
        content = base64.b64encode((folder / image["path"]).read_bytes()).decode()
        return f'<img src="data:image/png;base64,{content}"'

    return re.sub(r'<img src="(?P<path>.+?)"', embed, html)


def _summary(results: Results, scope: list[str], html: str) -> str:
    paragraphs = verdict(results, scope)
    if "table1" in scope:
        table1 = (results.folder / "tables/table1.md").read_text(encoding="utf-8")
        paragraphs.append(table1.rstrip())
    paragraphs.append(f"The report is {html}. Beside it are the folders tables, figures and runs.")
    return "\n\n" + "\n\n".join(paragraphs) + "\n"
