"""What the report and the published index both hold: the verdict, then the tables and figures by section."""

from importlib import import_module

from uncoupled.experiments import paper
from uncoupled.experiments.catalog import CURVES, FIGURES, SECTIONS, TABLES, THEOREMS, Entry
from uncoupled.experiments.common import Config
from uncoupled.experiments.report.findings import findings
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.write import build_table


def contents(results: Results, tables: list[str], figures: list[str]) -> Config:
    built = {name: build_table(results, name) for name in tables}
    sections = [
        {
            "title": section,
            "tables": {n: TABLES[n] for n in tables if TABLES[n].section == section and n not in CURVES},
            "figures": {n: _described(n) for n in figures if FIGURES[n].section == section},
        }
        for section in SECTIONS
    ]
    data = {name: table.data for name, table in built.items()}
    return {
        "findings": paper.caveats(results.settings)
        + findings(data, results.settings["replication_tolerance"]),
        "sections": [section for section in sections if section["tables"] or section["figures"]],
        "tables": built,
        "notes": results.notes,
        "settings": results.settings,
    }


def _described(figure: str) -> Entry:
    if figure not in THEOREMS:
        return FIGURES[figure]
    module = import_module(f"uncoupled.experiments.theorems.{figure}")
    return FIGURES[figure]._replace(title=module.TITLE, caption=module.CAPTION)
