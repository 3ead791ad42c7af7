"""From printed to correct: what each step from the replay to our Table 1 is worth on each dataset."""

from collections.abc import Iterator

import pandas as pd

from uncoupled.experiments import paper
from uncoupled.experiments.results import Results, groups, summarise
from uncoupled.experiments.studies.ladder.steps import METHODS, STEPS
from uncoupled.experiments.tables.table import Table, grid, percent, significant

FIRST, LAST = "replay", "the rest"
MEANINGS = {
    "draws": "our random pairs, and a KDE of all training targets",
    "range": "the target's range from the training labels alone",
    "line": "RA's line by absolute error, not least squares",
    "lambda": "the appendix's λ for RA, not the smaller one",
    "early stop": "TT run to convergence",
    "class scores": "SVMRank scores by its margin, not by the predicted class",
    "argsort": "SVMRank takes the ranks, not their inverse permutation",
    "solver": "an SVM that converges, with a squared hinge on whitened features",
    LAST: "RA's line leaves out the outer 1% at each end, predicted ranks are clipped, and SVMRank ranks "
    "among the training rows alone",
}


def climbed(results: Results) -> pd.DataFrame:
    """The mean MSE after each step, and its relative `change` from the step before."""
    keys = ["dataset", "method", "seed"]
    between = results.runs("ladder")
    fits = between[keys].drop_duplicates()
    first = fits.merge(results.runs("replay"), on=keys).assign(setting=FIRST)
    last = fits.merge(results.runs("table1"), on=keys).assign(setting=LAST)
    data = summarise(pd.concat([first, between, last]), "dataset", "method", "setting")
    places = {"dataset": paper.DATASETS, "method": METHODS, "setting": (FIRST, *STEPS, LAST)}
    data = data.sort_values(list(places), key=lambda names: names.map(places[names.name].index))
    data["change"] = groups(data, "dataset", "method")["mse_mean"].pct_change()
    return data.reset_index(drop=True)


def causes(results: Results) -> dict[tuple[str, str], str]:
    """For each dataset and method: the steps that are worth over the tolerance, or else the largest."""
    named = {}
    for cell, steps in groups(climbed(results), "dataset", "method"):
        sizes = steps["change"].abs()
        large = steps[(sizes > results.settings["replication_tolerance"]) | (sizes == sizes.max())]
        named[cell] = ", ".join(large["setting"])
    return named


def table(results: Results) -> Table:
    data = climbed(results)
    cells: dict[tuple[str, ...], dict[str, str]] = {}
    for (method,), steps in groups(data, "method"):
        for step in steps.itertuples():
            texts = {step.setting: f"{step.change:+z.1%}" if step.change else "–"}
            if step.setting == FIRST:
                texts = {"printed": paper.cell(step.dataset, method)[0], FIRST: significant(step.mse_mean)}
            elif step.setting == LAST:
                texts["our Table 1"] = significant(step.mse_mean)
            for name, text in texts.items():
                cells.setdefault((method, name), {})[step.dataset] = text
    legend = (
        "Each step keeps those above it, and shows the change in the mean test MSE; a dash is no change at "
        "all. The replay and the first step take the range from the test labels, as the authors did."
    )
    meanings = " ".join(f"{name.capitalize()}: {meaning}." for name, meaning in MEANINGS.items())
    notes = [legend, meanings, *paper.caveats(results.settings)]
    return Table(data, *grid(cells, ["method", "step"]), notes, (0, 1))


def findings(results: Results) -> Iterator[str]:
    data, tolerance = climbed(results), results.settings["replication_tolerance"]
    for (method,), steps in groups(data[data["setting"] != FIRST], "method"):
        large = steps[steps["change"].abs() > tolerance].sort_values("change", key=abs, ascending=False)
        clauses = [_worth(name, part) for (name,), part in groups(large, "setting")]
        moved = f"{method}'s mean MSE by over {percent(tolerance)}"
        outcome = f"these move {moved}: {'; '.join(clauses)}" if clauses else f"no step moves {moved}"
        yield f"From the replay to our Table 1, {outcome}."
    if len(leak := data.loc[data["setting"] == "range", "change"]):
        yield f"The range leaked from the test labels moves a mean MSE by {leak.abs().max():.2%} at most."


def _worth(step: str, cells: pd.DataFrame) -> str:
    low, high = (f"{change:+.0%}" for change in (cells["change"].min(), cells["change"].max()))
    where = ", ".join(cells["dataset"]) if len(cells) <= 2 else f"{len(cells)} datasets"
    name = step if step == LAST else f"the {step} step"
    return f"{name}, by {low if low == high else f'{low} to {high}'} on {where}"
