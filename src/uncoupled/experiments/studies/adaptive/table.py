"""Each claim about chosen pairs, with its figures and a computed verdict."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoupled.experiments.results import Results, groups
from uncoupled.experiments.studies.adaptive import ratios
from uncoupled.experiments.studies.adaptive.measure import COIN_FLIPS, EXACT, FLIPPED, NO_FEATURES
from uncoupled.experiments.studies.adaptive.ratios import ERRORS, budgets, final, geometric_mean, mean_ratios
from uncoupled.experiments.tables.significance import corrected_p_value
from uncoupled.experiments.tables.table import Table, percent

# The most that the geometric mean of chosen over random may be, by error and budget.
TARGETS = {("mse", 5000): 0.92, ("mse", 1000): 0.90, ("item_mse", 5000): 0.2, ("item_mse", 1000): 0.7}
COVERAGE_SLACK = (-0.05, 0.06)
DISCRETE = 0.2  # If two targets are equal this often, intervals hold whole steps, and may hold more.
MAX_ACCURACY_EXCESS = 0.05
MAX_FLIP_ERROR = 0.03
MIN_WARNED = 0.9
MAX_SPREAD = 0.25
HOLDS, FAILS = "holds", "fails"


class Claim(NamedTuple):
    text: str
    values: pd.Series
    """By dataset."""
    overall: float
    style: str = "{:.3f}"
    target: str = ""
    holds: bool | None = None
    worse: tuple[str, ...] = ()
    """The datasets on which chosen pairs are significantly worse."""

    @property
    def verdict(self) -> str:
        return "" if self.holds is None else HOLDS if self.holds else FAILS

    def shown(self, value: float) -> str:
        return "–" if np.isnan(value) else "more" if np.isinf(value) else self.style.format(value)


def table(results: Results) -> Table:
    runs = ratios.study_runs(results)
    claims, datasets = list(_claims(results, runs)), runs["dataset"].unique().tolist()
    records, rows = [], []
    for claim in claims:
        values = [*claim.values.reindex(datasets).items(), ("all", claim.overall)]
        records += [
            (claim.text, *cell, cell[0] in claim.worse, claim.target, claim.verdict) for cell in values
        ]
        cells = [claim.shown(value) + "!" * (name in claim.worse) for name, value in values]
        rows.append([claim.text, *cells, claim.target, claim.verdict])
    seeds = groups(runs, "condition")["seed"].nunique()
    most = runs.loc[runs["design"] == "random", "n_pairs"].max()
    notes = [
        "A ratio is of mean errors on the same seeds, and “all” is the ratios' geometric mean; for a share, "
        "it is the mean. A ! marks a significant loss (corrected paired t-test, "
        f"{percent(results.settings['significance'])}).",
        f"The method is {runs['method'].iloc[0]}. "
        f"Seeds: {seeds[EXACT]} with exact judges; {seeds.get(FLIPPED, 0)} in the other conditions, and "
        "for the further numbers of random pairs.",
        f"The matching number of random pairs is interpolated on log scales, which overstates it a little: "
        f"“more” is over {most:,}, and 0 "
        "is under the fewest tried.",
        f"Coverage has no upper limit where two targets are equal over {percent(DISCRETE)} of the time.",
        "Where chosen pairs all but sort the items, an interval closes in on the item's own value in the "
        "sorted targets, and on any equal ones. It then holds more than it promises.",
    ]
    columns = ["claim", "dataset", "value", "significantly_worse", "target", "verdict"]
    header = ["", *datasets, "all", "target", "verdict"]
    return Table(pd.DataFrame(records, columns=columns), header, rows, notes, (0, len(header) - 2))


def findings(results: Results) -> Iterator[str]:
    runs = ratios.study_runs(results)
    budget = budgets(runs)[0]
    test, own = (_against_random(results, runs, EXACT, budget, error) for error in ERRORS)
    text = (
        f"With {budget:,} comparisons chosen by the model, the test MSE is {test.overall:.2f} times that "
        f"with random pairs, and the items' own MSE {own.overall:.2f} times."
    )
    if (supervised := ratios.best_supervised(results, runs)) is not None:
        random, chosen = (_against(supervised, runs, design, budget) for design in ("random", "chosen"))
        text += (
            f" The ratio to the best supervised reference goes from {random.overall:.2f} to "
            f"{chosen.overall:.2f}; it is highest on {chosen.values.idxmax()} ({chosen.values.max():.2f})."
        )
    yield text
    checked = [claim for claim in _claims(results, runs) if claim.verdict]
    failed = [
        f"{claim.text}, at {claim.shown(claim.values.min())} to {claim.shown(claim.values.max())} "
        f"for a target of {claim.target.removeprefix('each ')}"
        for claim in checked
        if not claim.holds
    ]
    exceptions = f" What fails: {'; '.join(failed)}." if failed else ""
    yield f"{len(checked) - len(failed)} of the {len(checked)} checks of chosen pairs hold.{exceptions}"


def _claims(results: Results, runs: pd.DataFrame) -> Iterator[Claim]:
    for error in ERRORS:
        for budget in budgets(runs):
            yield _against_random(results, runs, EXACT, budget, error)
            yield _matching(runs, budget, error)
    if (supervised := ratios.best_supervised(results, runs)) is not None:
        yield from (_against(supervised, runs, design, budgets(runs)[0]) for design in ("random", "chosen"))
    for condition, error in (FLIPPED, "mse"), (FLIPPED, "item_mse"), (NO_FEATURES, "item_mse"):
        for budget in budgets(runs, condition):
            yield _against_random(results, runs, condition, budget, error)
    for condition in EXACT, FLIPPED, NO_FEATURES, COIN_FLIPS:
        for budget in budgets(runs, condition):
            rows = final(runs, condition, "chosen", budget)
            yield from _honesty(rows, condition, budget, results.settings["coverage"])


def _where(condition: str, budget: int) -> str:
    return f"{budget:,} pairs" + ("" if condition == EXACT else f", {condition}")


def _against_random(results: Results, runs: pd.DataFrame, condition: str, budget: int, error: str) -> Claim:
    chosen, random = (final(runs, condition, design, budget)[error] for design in ("chosen", "random"))
    random = random.reindex(chosen.index)
    values, settings = mean_ratios(chosen, random), results.settings
    worse = tuple(
        name
        for name in values.index[values > 1]
        if corrected_p_value(chosen[name].to_numpy(), random[name].to_numpy(), settings["test_share"])
        < settings["significance"]
    )
    overall, most = geometric_mean(values), TARGETS.get((error, budget), 1) if condition == EXACT else 1
    text = f"{ERRORS[error]}, chosen over random ({_where(condition, budget)})"
    target = f"at most {most:g}; no loss"
    return Claim(text, values, overall, target=target, holds=overall <= most and not worse, worse=worse)


def _against(supervised: pd.Series, runs: pd.DataFrame, design: str, budget: int) -> Claim:
    values = mean_ratios(final(runs, EXACT, design, budget)["mse"], supervised)
    text = f"test MSE, {design} over the best supervised ({_where(EXACT, budget)})"
    return Claim(text, values, geometric_mean(values))


def _matching(runs: pd.DataFrame, budget: int, error: str) -> Claim:
    random, chosen = ratios.curve(runs, error), ratios.curve(runs, error, budget).iloc[-1]
    values = pd.Series({name: ratios.matching_size(random[name], chosen[name]) for name in chosen.index})
    overall = ratios.matching_size(random.apply(geometric_mean, axis=1), geometric_mean(chosen))
    text = f"random pairs that match the {ERRORS[error]} of {budget:,} chosen"
    return Claim(text, values.round(-2), round(overall, -2), "{:,.0f}")


def _honesty(rows: pd.DataFrame, condition: str, budget: int, coverage: float) -> Iterator[Claim]:
    """Whether what the model says of itself is true after the last round."""
    means = groups(rows, "dataset").mean(numeric_only=True)

    def share(text: str, values: pd.Series, target: str, holds: bool) -> Claim:
        return Claim(f"{text} ({_where(condition, budget)})", values, values.mean(), "{:.1%}", target, holds)

    if condition == COIN_FLIPS:
        warned, spread = means["warned"], means["spread"]
        yield share("fits that warn", warned, f"at least {MIN_WARNED:.0%}", warned.mean() >= MIN_WARNED)
        text = "estimates' distance from the mean, in target sds"
        yield share(text, spread, f"each at most {MAX_SPREAD:.0%}", (spread <= MAX_SPREAD).all())
        return
    low, high = coverage + np.array(COVERAGE_SLACK)
    for column, text in ("coverage", "coverage of test rows"), ("item_coverage", "coverage of the items"):
        if column == "item_coverage" or condition != NO_FEATURES:
            inside = (means[column] >= low) & ((means[column] <= high) | (means["tie_chance"] > DISCRETE))
            yield share(text, means[column], f"each {low:.0%} to {high:.0%}", inside.all())
    if condition == FLIPPED:
        flip, found = means["flip"].iloc[0], means["flip_rate"]
        target = f"{flip:.0%} ± {MAX_FLIP_ERROR:.0%}"
        yield share("estimated flip rate", found, target, abs(found.mean() - flip) <= MAX_FLIP_ERROR)
    if condition == EXACT:
        excess, target = means["accuracy"] - means["test_accuracy"], f"each at most {MAX_ACCURACY_EXCESS:.0%}"
        text = "reported accuracy less that on test rows"
        yield share(text, excess, target, (excess <= MAX_ACCURACY_EXCESS).all())
    yield share("false warnings", means["warned"], "at most 5%", means["warned"].mean() <= 0.05)
