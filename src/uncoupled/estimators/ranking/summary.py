"""A fit is described in words here, for `CalibratedRanking.summary` and for the command.

Each function gives the lines of one section. They name neither flags nor keywords, so that they
are true in both places.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.estimators.diagnostics import Effect, Feature, feature_effects
from uncoupled.files.errors import counted, listed, shown
from uncoupled.marginals.base import Marginal
from uncoupled.sections import Section, rounded

if TYPE_CHECKING:
    from uncoupled.estimators.calibrated_ranking import CalibratedRanking

MAX_NAMED = 5  # Of features, and of the judges of one kind.
MIN_EFFECT = 0.05  # In sds of the target. A feature that does less is not named.
GOOD_RELIABILITY = 0.9
_RELIABILITY_WORDS = {GOOD_RELIABILITY: "very good", 0.8: "good", 0.7: "fair"}


def model_sections(
    model: "CalibratedRanking", widths: Floats, coverage: float, n_known: int, has_units: bool
) -> list[Section]:
    """The sections that only calibrated ranking has. `widths` are those of its intervals."""
    return [
        ("Reliability", _reliability(round(model.reliability_, 2))),
        ("Judge noise", _judge_noise(model)),
        ("Judges", _judges(model.judges_)),
        ("Validity", _validity(model, n_known, has_units)),
        ("Intervals", _intervals(widths, coverage, model.marginal_)),
    ]


def accuracy_section(accuracy: float, *, from_features: bool, close_pairs: bool) -> Section:
    """How many held-out comparisons a model gets right, and how to read that."""
    if np.isnan(accuracy):
        return "Accuracy", ["none is claimed: too few comparisons can be predicted from the others"]
    lines = [
        f"the model gets {accuracy:.1%} of held-out comparisons right, not counting ties"
        " (chance is 50%)"
    ]
    if from_features:
        lines.append("it predicts them from the features alone")
    if close_pairs:
        lines.append(
            "these pairs are closer than random ones, and so harder: go by the intervals instead"
        )
    return "Accuracy", lines


def features_section(
    predict: Callable[[Floats], Floats],
    X: Floats,
    features: Sequence[Feature],
    marginal: Marginal,
    seed: int,
) -> Section:
    """The features that move a model's predictions most."""
    if not features:
        return "Features", []
    with warnings.catch_warnings(action="ignore"):  # The fit has given them.
        effects = feature_effects(predict, X, features, seed)
    target_sd = marginal.ppf(np.linspace(0.01, 0.99)).std()
    notable = [effect for effect in effects if effect.size > MIN_EFFECT * target_sd]
    if not notable:
        return "Features", ["none of them moves the estimates much"]
    lines = ["when one feature rises by about a standard deviation, or its category changes:"]
    lines += [_describe_effect(effect) for effect in notable[:MAX_NAMED]]
    if len(notable) > MAX_NAMED:
        lines.append(f"and {len(notable) - MAX_NAMED:,} more, with smaller effects")
    return "Features", lines


def _describe_effect(effect: Effect) -> str:
    verb = {1: "raises", -1: "lowers", 0: "moves"}[effect.direction]
    line = f"{shown(effect.name)} {verb} an estimate by {rounded(effect.size)}"
    return line if effect.direction else f"{line}, up or down"


def _reliability(reliability: float) -> list[str]:
    words = [word for least, word in _RELIABILITY_WORDS.items() if reliability >= least]
    word = words[0] if words else "poor"
    return [
        f"{reliability:.2f} ({word}): the share of the variance of the items' scores that the"
        " verdicts pin down"
    ]


def _judge_noise(model: "CalibratedRanking") -> list[str]:
    lines = ["cannot tell: too few items are in several comparisons"]
    if np.isfinite(model.flip_rate_):
        lines = [
            f"{model.flip_rate_:.1%} of verdicts are outright slips",
            f"the others are blurred by {model.blur_:.2f} standard deviations of the items' scores",
        ]
    if np.isfinite(model.side_bias_):
        side = "left" if model.side_bias_ >= 0 else "right"
        share = (1 + abs(model.side_bias_)) / 2
        lines.append(f"side bias: between equal items, the {side} one wins {share:.0%} of the time")
    return lines


def _judges(judges: pd.DataFrame) -> list[str]:
    """A line for each kind of judge. Those whose verdicts count for little are named."""
    if judges.empty:
        return []
    lines = [f"{len(judges):,}, each weighted by their care"]
    for kind, count in judges["kind"].value_counts().items():
        line = f"{count:,} {kind}"
        if kind not in ("careful", "unclear"):
            names = judges.loc[judges["kind"] == kind, "judge"].tolist()
            line += f": {listed(names, MAX_NAMED)}"
        lines.append(line)
    return lines


def _validity(model: "CalibratedRanking", n_known: int, has_units: bool) -> list[str]:
    low, high = model.validity_interval_
    if np.isnan(low) and not has_units and model.validity_ == 1:
        return [
            "1: these are percentiles in the judges' consensus, which may be far from the truth"
        ]
    if np.isnan(low):
        return [f"{model.validity_:g}, as stated"]
    if n_known:
        source = f"this was measured on {counted(n_known, 'known value')}"
    else:
        source = "this was guessed from how far the judges disagree, and not measured"
    return [
        f"the judges' consensus correlates with the target at {model.validity_:.2f}"
        f" (90% interval: {low:.2f} to {high:.2f})",
        source,
    ]


def _intervals(widths: Floats, coverage: float, marginal: Marginal) -> list[str]:
    median, ninth_decile = np.quantile(widths, [0.5, 0.9])
    lines = [
        f"the median {100 * coverage:g}% interval is {rounded(median)} wide;"
        f" one in ten is over {rounded(ninth_decile)}"
    ]
    prior_width = np.ptp(marginal.ppf([(1 - coverage) / 2, (1 + coverage) / 2]))
    if prior_width > 0:
        lines.append(
            f"with no comparisons it would be {rounded(prior_width)} wide, so they have narrowed"
            f" it to {median / prior_width:.0%}"
        )
    return lines
