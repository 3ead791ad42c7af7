"""The report step: the page, the provenance, and the summary that ends a run."""

import base64
import json
from pathlib import Path

import yaml
from jinja2 import Environment, PackageLoader, StrictUndefined

from uncoupled.atomic import write_text
from uncoupled.experiments.catalog import TABLES
from uncoupled.experiments.report.contents import contents
from uncoupled.experiments.report.provenance import provenance
from uncoupled.experiments.results import Results, groups
from uncoupled.experiments.tables.markup import to_text
from uncoupled.experiments.tables.table import Bold, Table, percent

PLACES = {"Report": "report.html", "Tables": "tables", "Figures": "figures", "Fits": "runs"}


def run(
    *,
    tables: list[str],
    figures: list[str],
    experiments: list[str],
    manifest: Path,
    page: Path,
    origin: Path,
    summary: Path,
) -> None:
    results = Results(manifest)
    parts, facts = contents(results, tables, figures), provenance(results, tables, experiments)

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
        unconverged={name: _unconverged(results, name) for name in experiments},
        is_full=len(tables) == len(TABLES),
        embedded=embedded,
    )
    write_text(page, html)
    write_text(origin, json.dumps(facts, indent=1, ensure_ascii=False) + "\n")
    write_text(summary, _summary(results, parts["tables"]["table1"]))


def _unconverged(results: Results, experiment: str) -> str:
    runs = results.runs(experiment)
    counts = groups(runs[~runs["converged"].astype(bool)], "method")["n_pairs"].agg(["size", "max"])
    return "; ".join(f"{name}: {n}, at up to {most:,} comparisons" for name, n, most in counts.itertuples())


def _summary(results: Results, table1: Table) -> str:
    places = [f"{label:8} {results.folder / name}" for label, name in PLACES.items()]
    table1.notes = [note for note in table1.notes if note not in results.notes]
    title = f"{TABLES['table1'].title}, mean (sd)"
    return (
        "\n".join(["", title, "", to_text(table1), *places, "", results.settings["banner"]]).rstrip() + "\n"
    )
