"""The workflow's publish step, which copies a complete run to the folder that is committed.

It also refills the README's marked blocks, so that no measured figure there is typed by hand.
"""

import csv
import re
import shutil
import textwrap
from pathlib import Path

from uncoupled.atomic import write_text
from uncoupled.experiments.common import WorkflowProblem, read_json, write_json
from uncoupled.experiments.datasets.download import missing_note
from uncoupled.experiments.present.results import DESCRIPTIVE_COLUMNS, Results
from uncoupled.experiments.report.provenance import current_commit
from uncoupled.experiments.report.write import page

MAX_BYTES = 3_000_000
PUBLISHED_RUNS = ("table1", "beyond", "surveys", "wide")
RUN_DIGITS = 6  # All 17 would double the size of the runs.
DECIMAL_NUMBER = re.compile(r"-?\d+\.\d+(e[-+]\d+)?")
README_BLOCKS = re.compile(r"(<!-- published: (\w+) -->\n).*?(<!-- end -->)", re.DOTALL)
README_WIDTH = 120


def publish(manifest: str, origin: str) -> None:
    """Replace the folder `published` with this run, whose provenance is in the file `origin`."""
    results = Results(manifest)
    missing = missing_note(results.statuses(*results.settings.experiments))
    if missing:
        raise WorkflowProblem(f"publish needs a complete run. {missing}")

    # The old folder stays until the new one is whole.
    staging = results.folder / ".publishing"
    shutil.rmtree(staging, ignore_errors=True)
    _copy_results(results, staging)
    # The results are up to date with the sources, which may have been committed since the run.
    provenance = read_json(origin) | {"commit": current_commit()}
    write_json(staging / "provenance.json", provenance)
    write_text(staging / "README.md", page(results, provenance) + "\n")
    _check_size(staging)
    published = results.folder / "published"
    shutil.rmtree(published, ignore_errors=True)
    staging.rename(published)

    # The project's README shows the project's own results only.
    readme = Path("README.md")
    if results.folder == Path("results") and readme.exists():
        write_text(readme, with_published_results(readme.read_text(encoding="utf-8"), published))


def _copy_results(results: Results, target: Path) -> None:
    for folder in ("tables", "figures", "runs"):
        (target / folder).mkdir(parents=True)
    for name in results.settings.experiments:
        tables = [f"tables/{name}.{suffix}" for suffix in ("csv", "md", "tex")]
        figures = [f"figures/{figure}.png" for figure in results.settings.figures_of(name)]
        for path in tables + figures:
            shutil.copyfile(results.folder / path, target / path)
    for name in PUBLISHED_RUNS:
        copy_rounded(results.folder / f"runs/{name}.csv", target / f"runs/{name}.csv")


def _check_size(folder: Path) -> None:
    size = sum(file.stat().st_size for file in folder.rglob("*"))
    if size > MAX_BYTES:
        raise WorkflowProblem(
            f"{folder} has {size:,} bytes, and the limit is {MAX_BYTES:,}. Publish less."
        )


def copy_rounded(source: Path, target: Path) -> None:
    """Copy an experiment's runs, with fewer digits in each score."""
    with source.open(encoding="utf-8", newline="") as file:
        header, *rows = csv.reader(file)
    with target.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file, lineterminator="\n")
        writer.writerow(header)
        for row in rows:
            writer.writerow(_rounded(*cell) for cell in zip(header, row, strict=True))


def _rounded(column: str, text: str) -> str:
    if column in DESCRIPTIVE_COLUMNS or not DECIMAL_NUMBER.fullmatch(text):
        return text
    return f"{float(text):.{RUN_DIGITS}g}"


def with_published_results(readme: str, published: Path) -> str:
    """Refill the README from each `<!-- published: NAME -->` up to the next `<!-- end -->`."""

    def refill(block: re.Match[str]) -> str:
        opening, name, closing = block.groups()
        body = "\n\n".join(map(_wrapped, _paragraphs_of_block(name, published)))
        return f"{opening}{body}\n{closing}"

    return README_BLOCKS.sub(refill, readme)


def _paragraphs_of_block(name: str, published: Path) -> list[str]:
    """Two blocks come from the published page. Any other name is that of a table."""
    if name == "verdict":
        return _section(published, "Verdict")
    if name == "own_method":
        summary, *_ = _section(published, "Our own method")
        return [summary]
    text = (published / f"tables/{name}.md").read_text(encoding="utf-8")
    start = text.index("\n|")  # The README's own heading stands for the table's titles.
    return text[start:].strip().split("\n\n")


def _section(published: Path, heading: str) -> list[str]:
    """The paragraphs under one heading of the published page."""
    text = (published / "README.md").read_text(encoding="utf-8")
    _, rest = text.split(f"\n## {heading}\n", maxsplit=1)
    section, _, _ = rest.partition("\n## ")
    return section.strip().split("\n\n")


def _wrapped(paragraph: str) -> str:
    if paragraph.startswith("|"):  # The lines of a table must stay whole.
        return paragraph
    return textwrap.fill(paragraph, README_WIDTH, break_long_words=False, break_on_hyphens=False)
