"""Check each lemma and theorem of the paper's appendix on generated data.

Each has a module, which is named as in the config's `theorems`, and which provides:

- `run(**sizes)`, which simulates and returns a table;
- `evaluate(table)`, which returns a `Finding` for each claim;
- `draw(table, figure)`, with the figure's `TITLE` and `CAPTION`.

The paper's symbols are used throughout. Y is the target and F its CDF, h is a hypothesis and R(h)
its risk. X⁺ and X⁻ are a comparison's winner and loser. Err is the mean distance of Y from RA's
line, 2 w₁ F(Y) + 2 w₂ (1 − F(Y)).
"""

from functools import partial
from importlib import import_module
from types import ModuleType

import pandas as pd
from matplotlib.figure import Figure

from uncoupled.experiments.common import Record
from uncoupled.experiments.present.outputs import Bold, Grid, Outputs, Plot
from uncoupled.experiments.present.results import Results, group_by
from uncoupled.experiments.present.style import new_figure
from uncoupled.experiments.protocol.case import Case


def measure(case: Case) -> list[Record]:
    """Run one theorem's simulation. The theorem's name stands in the place of a dataset's."""
    table = _module_of(case.dataset).run(**case.params)
    return table.to_dict("records")


def present(results: Results, name: str) -> Outputs:
    """A row for each claim, and a figure for each theorem."""
    records = []
    rows = []
    plots = []
    for (theorem,), runs in group_by(results.runs(name), "dataset"):
        module = _module_of(theorem)
        frame = runs.reset_index(drop=True)
        plots.append(Plot(f"{module.TITLE}. {module.CAPTION}", partial(_draw, module, frame)))
        for finding in module.evaluate(frame):
            outcome = "holds" if finding.holds else Bold("fails")
            records.append((theorem, finding.claim, finding.criterion, finding.value, str(outcome)))
            rows.append([finding.claim, finding.criterion, finding.measured, outcome])
    data = pd.DataFrame(records, columns=["theorem", "claim", "criterion", "value", "verdict"])
    grid = Grid(["claim", "criterion", "measured", "outcome"], rows, n_text_columns=4)
    return Outputs(data, [grid], plots=plots)


def _module_of(theorem: str) -> ModuleType:
    return import_module(f"{__name__}.{theorem}")


def _draw(module: ModuleType, frame: pd.DataFrame) -> Figure:
    figure = new_figure(3.6)
    module.draw(frame, figure)
    return figure
