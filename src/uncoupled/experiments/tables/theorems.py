"""The verdict on each theorem."""

from importlib import import_module

import pandas as pd

from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.table import Bold, Table


def verdicts(results: Results, *names: str) -> Table:
    records, rows = [], []
    for name in names:
        for found in import_module(f"uncoupled.experiments.theorems.{name}").judge(
            results.measurements(name)
        ):
            outcome = "holds" if found.holds else Bold("fails")
            records.append((name, found.claim, found.criterion, found.value, str(outcome)))
            rows.append([found.claim, found.criterion, found.measured, outcome])
    data = pd.DataFrame(records, columns=["theorem", "claim", "criterion", "value", "verdict"])
    return Table(data, ["claim", "criterion", "measured", "verdict"], rows, text_columns=(0, 1, 2, 3))
