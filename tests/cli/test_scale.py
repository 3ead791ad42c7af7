"""Where the estimates' units come from, and what the summary says about it."""

import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.stats import norm

ESTIMATE = "estimate --comparisons pairs.csv --out out.csv"
NATION = "--marginal p10=37.2,p50=50,p90=62.8"  # A normal distribution with an sd of 10.
UNCHECKED = "comes from the marginal"


def write_study(mean, n_items=300):
    """Write the verdicts of a good judge on items with this mean and an sd of 10."""
    rng = np.random.default_rng(0)
    y = pd.Series(rng.normal(mean, 10, n_items), name="value").rename_axis("id")
    first, second = rng.integers(n_items, size=(2, 8 * n_items))
    first_wins = y[first].to_numpy() - y[second].to_numpy() > rng.normal(0, 3, len(first))
    winner, loser = np.where(first_wins, [first, second], [second, first])
    pd.DataFrame({"winner": winner, "loser": loser}).to_csv("pairs.csv", index=False)
    return y


def read():
    return pd.read_csv("out.csv", index_col="id").sort_index()


def share_in(summary):
    found = re.search(r"([\d.]+)% of the items lie under.*: (.*)% to (.*)%", summary)
    return [float(percent) / 100 for percent in found.groups()]


def test_known_values_move_a_marginal_that_describes_a_wider_population(run):
    y = write_study(mean=44)
    unchecked = run(f"{ESTIMATE} {NATION} --below 45").out
    assert UNCHECKED in unchecked
    assert share_in(unchecked)[0] == pytest.approx(norm.cdf(-0.5), abs=0.03)

    y[:30].to_csv("known.csv")
    summary = run(f"{ESTIMATE} {NATION} --below 45 --known known.csv").out
    _, low, high = share_in(summary)
    assert low < np.mean(y < 45) < high
    assert UNCHECKED not in summary
    moved_to = float(re.search(r"median from 50 to ([\d.]+)", summary)[1])
    assert moved_to == pytest.approx(y.median(), abs=1.5)


def test_known_values_from_one_end_are_said_not_to_check_the_marginal(run):
    y = write_study(mean=50)
    y.nsmallest(60)[::2].to_csv("known.csv")
    summary = run(f"{ESTIMATE} {NATION} --known known.csv").out
    assert "untypical" in summary
    assert UNCHECKED in summary
    assert read().estimate.mean() == pytest.approx(y.mean(), abs=2)


def test_without_a_marginal_the_known_values_set_the_scale(run):
    y = write_study(mean=500)
    y[:12].to_csv("known.csv")
    code, summary, _ = run(f"{ESTIMATE} --known known.csv --below 495 --plot plot.svg")
    out = read()
    assert code == 0
    assert np.mean((out.estimate - y) ** 2) < 0.2 * y.var()
    assert y.between(out.lower, out.upper).mean() >= 0.85
    _, low, high = share_in(summary)
    assert low < np.mean(y < 495) < high
    assert "12 known values set" in summary
    assert "percentile" not in summary


def test_too_few_known_values_to_set_the_scale_are_refused(run):
    write_study(mean=500, n_items=30)[:3].to_csv("known.csv")
    code, _, error = run(f"{ESTIMATE} --known known.csv")
    assert code == 1
    assert "at least 5" in error
    assert not Path("out.csv").exists()


def test_with_neither_a_line_is_a_percentile(run):
    write_study(mean=500, n_items=30)
    assert "between 0 and 100" in run(f"{ESTIMATE} --below 495").err
    assert share_in(run(f"{ESTIMATE} --below 20").out)[0] == pytest.approx(0.2, abs=0.02)
