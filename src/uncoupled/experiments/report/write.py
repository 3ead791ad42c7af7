"""The report step: the page, the provenance, and the summary that ends a run."""

import base64

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config, write_json
from uncoupled.experiments.report.contents import contents
from uncoupled.experiments.report.provenance import provenance
from uncoupled.experiments.results import Results, groups
from uncoupled.experiments.tables.markup import to_text
from uncoupled.experiments.tables.table import Bold, percent

PLACES = {"Report": "report.html", "Tables": "tables", "Figures": "figures", "Fits": "runs"}


def write_report(manifest: str, full: bool, *, page: str, origin: str, summary: str) -> None:
    results = Results(manifest)
    parts, facts = contents(results, full), provenance(results, full)

    def embedded(name: str, media_type: str) -> str:
        return f"data:{media_type};base64,{base64.b64encode((results.folder / name).read_bytes()).decode()}"

    environment = Environment(
        loader=PackageLoader(__package__, ""), autoescape=True, undefined=StrictUndefined
    )
    environment.filters["percent"] = percent
    environment.tests["bold"] = lambda cell: isinstance(cell, Bold)
    html = environment.get_template("report.html.j2").render(
        **parts,
        provenance=facts,
        config=yaml.safe_dump(results.settings, sort_keys=False, default_flow_style=None, allow_unicode=True),
        unconverged={name: _unconverged(results, name) for name in facts["fits"]},
        is_full=full,
        embedded=embedded,
    )
    write_text(page, html)
    write_json(origin, facts)
    write_text(summary, _summary(results, parts))


def _unconverged(results: Results, experiment: str) -> str:
    runs = results.runs(experiment)
    counts = groups(runs[runs["converged"].eq(False)], "method")["n_pairs"].agg(["size", "max"])
    return "; ".join(
        f"{name}: {n}, at up to {most:,.0f} comparisons" for name, n, most in counts.itertuples()
    )


def _summary(results: Results, parts: Config) -> str:
    """The last lines of a run."""
    lines = ["", *parts["caveats"], *parts["findings"].get("replay", [])[:1]]
    if table1 := parts["tables"].get("table1"):
        table1.notes = [note for note in table1.notes if note not in results.notes]
        entry = results.catalog.tables["table1"]
        lines += ["", f"{entry.title}. {entry.caption}", "", to_text(table1)]
    lines += [f"{label:8} {results.folder / name}" for label, name in PLACES.items()]
    return "\n".join([*lines, "", results.settings["banner"]]).rstrip() + "\n"
