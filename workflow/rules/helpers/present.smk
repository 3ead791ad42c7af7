# The files behind the tables, the figures and the report, and a run's last lines.

import os
import sys
from pathlib import Path

from uncoupled.experiments import paper, plan
from uncoupled.experiments.catalog import FIGURES, TABLES, THEOREMS
from uncoupled.experiments.notes import missing_note
from uncoupled.experiments.settings import load_settings


def names_in(catalog, full):
    return [name for name, entry in catalog.items() if full or entry.is_default]


def table_files(full, suffixes=("csv", "md", "tex")):
    return [f"{RESULTS}/tables/{name}.{suffix}" for name in names_in(TABLES, full) for suffix in suffixes]


def result_files(full):
    figures = [
        f"{RESULTS}/figures/{name}.{suffix}" for name in names_in(FIGURES, full) for suffix in ("png", "pdf")
    ]
    return table_files(full) + figures


def measured(needs):
    return [f"{RESULTS}/{'theorems' if name in THEOREMS else 'runs'}/{name}.csv" for name in needs]


def behind(catalog):
    """The measurements and the code behind a table or figure."""

    def files(wildcards):
        entry = catalog[wildcards.name]
        return measured(entry.needs) + code(entry.maker) + theorem_code(entry.needs)

    return files


def experiments_in(full):
    needed = {need for name in names_in(TABLES, full) for need in TABLES[name].needs}
    return [name for name in SETTINGS["experiments"] if name in needed]


def report_inputs(full):
    template = os.path.relpath(Path(plan.__file__).parent / "report/report.html.j2")
    return [*result_files(full), *measured(experiments_in(full)), *step_code("report.write"), template]


def report_settings(full):
    return as_json(
        tables=names_in(TABLES, full), figures=names_in(FIGURES, full), experiments=experiments_in(full)
    )


def publishable(wildcards):
    """Refuses before any fit is made."""
    reasons = paper.reasons_not_to_publish(SETTINGS, load_settings(ROOT, {}, SEARCH_DIRS))
    if not reasons and manifest()["missing"]:
        reasons = [missing_note(manifest())]
    if reasons:
        sys.exit(f"Error: publish needs a complete run, and {'; '.join(reasons)}")
    return rules.full_report.output


def own_readme():
    """The project's README shows the project's own results only."""
    return ["README.md"] if Path(RESULTS).resolve() == ROOT / "results" else []


def print_summary():
    asked = workflow.dag_settings
    if set(asked.targets) <= {"all", "full", "publish"} and not (asked.until or asked.omit_from):
        print(Path(RESULTS, "summary.txt").read_text(encoding="utf-8"), end="", flush=True)


def remind_of_missing_data():
    """At exit, so that these are the last lines even of a run with nothing to do."""
    known = {name: status_of(dataset) for dataset, name in DATASETS.items()}
    if note := missing_note(
        {"missing": {name: status for name, status in known.items() if "missing" in status}}
    ):
        print(f"\n{note}", flush=True)
