"""What the report and the published index both hold: the verdict, then the tables and figures by section."""

from importlib import import_module

from uncoupled.experiments import paper
from uncoupled.experiments.common import Config
from uncoupled.experiments.report.catalog import BENCHMARK, DEVIATIONS, THEOREMS, Entry, is_curve
from uncoupled.experiments.report.findings import findings
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.write import build_table

TOPICS = {
    "replay": "The printed table",
    "conclusion": "The paper's conclusion",
    "replication": "Without the faults",
    "theorems": "The theorems",
    "beyond": "Calibrated ranking",
}
ONE_SEED = "With one seed nothing can be tested, so no difference counts as significant."


def contents(results: Results, full: bool) -> Config:
    catalog, experiments = results.catalog, results.settings["experiments"]
    scope = catalog.scope(full)
    tables = {name: catalog.tables[name] for name in scope["tables"]}
    figures = {name: _described(name, catalog.figures[name]) for name in scope["figures"]}
    # A curve's table stands under its figure.
    shown = {
        n: entry for n, entry in tables.items() if not (n in figures and is_curve(experiments.get(n, {})))
    }
    titles = dict.fromkeys(entry.section for entry in (*tables.values(), *figures.values()))
    sections = [
        {
            "title": title,
            "tables": {name: entry for name, entry in shown.items() if entry.section == title},
            "figures": {name: entry for name, entry in figures.items() if entry.section == title},
        }
        for title in sorted(titles, key=lambda title: (title != BENCHMARK, title == DEVIATIONS))
    ]
    built = {name: build_table(results, name) for name in tables}
    found = findings(results, {name: table.data for name, table in built.items()})
    return {
        "caveats": paper.caveats(results.settings) + [ONE_SEED] * (len(results.settings["seeds"]) == 1),
        "departures": paper.departures(results.settings),
        "findings": found,
        "topics": {topic: TOPICS.get(topic) or tables[topic].title for topic in found},
        "sections": sections,
        "tables": built,
        "folded": set(tables) - set(shown),
        "notes": results.notes,
        "settings": results.settings,
    }


def _described(name: str, figure: Entry) -> Entry:
    if name not in THEOREMS:
        return figure
    module = import_module(f"uncoupled.experiments.theorems.{name}")
    return figure._replace(title=module.TITLE, caption=module.CAPTION)
