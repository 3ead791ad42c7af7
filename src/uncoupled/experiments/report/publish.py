"""The publish step: a complete run's tables, figures and provenance, as a folder to commit."""

import re
import shutil
from pathlib import Path

from uncoupled.atomic import write_text
from uncoupled.experiments.common import Config, WorkflowProblem, read_json, write_json
from uncoupled.experiments.datasets.manifest import missing_note
from uncoupled.experiments.report.contents import contents
from uncoupled.experiments.report.provenance import commit
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.markup import markdown_text, to_markdown

MAX_BYTES = 3_000_000
PUBLISHED_RUNS = ("table1", "beyond")
README_BLOCKS = re.compile(r"(<!-- published: (findings )?([\w ]+) -->\n).*?(<!-- end -->)", re.DOTALL)


def publish(manifest: str, origin: str, readme: Path | None) -> None:
    results = Results(manifest)
    if note := missing_note(results.manifest["missing"]):
        raise WorkflowProblem(f"publish needs a complete run. {note}")
    published, staging, old = (results.folder / name for name in ("published", ".publishing", ".unpublished"))
    for leftover in (staging, old):
        shutil.rmtree(leftover, ignore_errors=True)
    names = [f"tables/{name}.{suffix}" for name in results.catalog.tables for suffix in ("csv", "md", "tex")]
    names += [f"figures/{name}.png" for name in results.catalog.figures]
    for name in [*names, *(f"runs/{name}.csv" for name in PUBLISHED_RUNS)]:
        (staging / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(results.folder / name, staging / name)
    parts = contents(results, full=True)
    # The results are up to date with the sources, which may have been committed since the run.
    facts = read_json(origin) | {"commit": commit()}
    write_json(staging / "provenance.json", facts)
    write_json(staging / "findings.json", parts["findings"])
    write_text(staging / "README.md", index_page(parts, facts))
    if (size := sum(file.stat().st_size for file in staging.rglob("*"))) > MAX_BYTES:
        raise WorkflowProblem(
            f"{staging} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Publish fewer datasets."
        )

    if published.exists():
        published.rename(old)
    staging.rename(published)
    shutil.rmtree(old, ignore_errors=True)
    if readme:
        write_text(readme, with_published_results(readme.read_text(encoding="utf-8"), published))


def with_published_results(page: str, published: Path) -> str:
    """Refill each `<!-- published: TABLE -->` or `<!-- published: findings TOPICS -->`, to its end mark."""

    def refill(match: re.Match[str]) -> str:
        if match[2]:
            found = read_json(published / "findings.json")
            text = _bullets([sentence for topic in match[3].split() for sentence in found[topic]])
        else:
            text = (published / f"tables/{match[3]}.md").read_text(encoding="utf-8").split("\n\n", 1)[1]
        return f"{match[1]}\n{text.rstrip()}\n\n{match[4]}"

    return README_BLOCKS.sub(refill, page)


def _bullets(sentences: list[str]) -> str:
    return "\n".join(f"- {markdown_text(sentence)}" for sentence in sentences)


def index_page(parts: Config, facts: Config) -> str:
    runs = " and ".join(f"[{name}](runs/{name}.csv)" for name in PUBLISHED_RUNS)
    blocks = [
        "# Published results",
        f"Written by `snakemake publish` from commit `{facts['commit']}`. "
        "[provenance.json](provenance.json) has the config, versions and checksums. "
        "`snakemake verify` compares a fresh run with these tables. "
        f"To test a method against ours without rerunning them, use each seed's scores in {runs}.",
        "## Verdict",
    ]
    for topic, sentences in parts["findings"].items():
        blocks += [f"**{markdown_text(parts['topics'][topic])}**", _bullets(sentences)]
    for section in parts["sections"]:
        blocks.append(f"## {markdown_text(section['title'])}")
        for name, entry in section["tables"].items():
            links = f"[CSV](tables/{name}.csv), [LaTeX](tables/{name}.tex)"
            blocks += [f"### {markdown_text(entry.title)}", f"{markdown_text(entry.caption)} {links}"]
            blocks.append(to_markdown(parts["tables"][name]).rstrip())
        for name, entry in section["figures"].items():
            numbers = f" [The numbers](tables/{name}.md), [CSV](tables/{name}.csv)" * (
                name in parts["folded"]
            )
            blocks += [f"### {markdown_text(entry.title)}", markdown_text(entry.caption) + numbers]
            blocks.append(f"![{markdown_text(entry.title)}](figures/{name}.png)")
    counts = [f"{name} {n['not_converged']:,} of {n['all']:,}" for name, n in facts["fits"].items()]
    blocks += ["## Fits that did not converge", f"They stay in the means: {', '.join(counts)}."]
    return "\n\n".join(blocks) + "\n"
