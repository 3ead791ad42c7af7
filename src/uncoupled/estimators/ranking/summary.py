"""A fit is described in words here, for `CalibratedRanking.summary` and for the command.

Each function gives the lines of one section. They name neither flags nor keywords, so that they
are true in both places.
"""

import warnings
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.special import ndtr

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.diagnostics import Effect, Feature, feature_effects, pairs_are_close
from uncoupled.files.errors import counted, listed, shown
from uncoupled.marginals.base import Marginal
from uncoupled.sections import Section, format_sections, rounded

if TYPE_CHECKING:
    from uncoupled.estimators.calibrated_ranking import CalibratedRanking

MAX_NAMED = 5  # Of features, and of the judges of one kind.
MIN_EFFECT = 0.05  # In sds of the target. A feature that does less is not named.
MIN_NAMED_SLIPS = 0.005
MIN_TYPICAL_WEIGHT = 0.5  # With a lower `known_weight_`, the known items are called untypical.
GOOD_RELIABILITY = 0.9
_FROM_MARGINAL = "a share over all the items comes from the marginal, and not from the verdicts"
_RELIABILITY_WORDS = {GOOD_RELIABILITY: "very good", 0.8: "good", 0.7: "fair"}


def summarise(
    model: "CalibratedRanking",
    items: pd.DataFrame,
    coverage: float,
    comparisons: Comparisons,
    known_rows: Indices,
    X: Floats | None,
) -> str:
    """The text of `CalibratedRanking.summary`. `items` is the model's `to_frame`."""
    sections = [
        accuracy_section(
            model.accuracy_,
            from_features=model.accuracy_of_ == "features",
            close_pairs=pairs_are_close(items["estimate"].to_numpy(), comparisons),
        )
    ]
    if X is not None:
        names = getattr(model, "feature_names_in_", [f"x{j}" for j in range(X.shape[1])])
        features = [Feature(name) for name in names]
        sections.append(features_section(model.predict, X, features, model.marginal_, seed=0))
    sections += model_sections(model, items, coverage, known_rows)
    return format_sections(sections)


def model_sections(
    model: "CalibratedRanking", estimates: pd.DataFrame, coverage: float, known_rows: Indices
) -> list[Section]:
    """The sections that only calibrated ranking has.

    `estimates` has the columns `lower` and `upper`. Its `known_rows` have intervals of no width.
    """
    widths = (estimates["upper"] - estimates["lower"]).to_numpy()
    if len(known_rows) < len(widths):
        widths = np.delete(widths, known_rows)
    return [
        ("Study", model.study_.describe()),
        ("Reliability", _reliability(round(model.reliability_, 2))),
        ("Judge noise", _judge_noise(model)),
        ("Judges", _judges(model.judges_)),
        ("Validity", _validity(model)),
        ("Intervals", _intervals(widths, coverage, model.marginal_)),
        ("Scale", _scale(model)),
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
    lines = ["too few verdicts could contradict the others to show it, so usual values are assumed"]
    if np.isfinite(model.error_rate_):
        lines = [f"the judges get about {_percent(model.error_rate_)} of random pairs wrong"]
        if model.flip_rate_ >= MIN_NAMED_SLIPS:
            lines.append(
                f"they reverse {_percent(model.flip_rate_)} of pairs however far apart the items"
                " are, and otherwise confuse only close items"
            )
    if np.isfinite(model.side_bias_):
        side = "left" if model.side_bias_ >= 0 else "right"
        share = (1 + abs(model.side_bias_)) / 2
        lines.append(f"side bias: between equal items, the {side} one wins {share:.0%} of the time")
    return lines


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.095 else f"{share:.1%}"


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


def _validity(model: "CalibratedRanking") -> list[str]:
    low, high = model.validity_interval_
    if np.isnan(low) and model.scale_source_ == "percentiles" and model.validity_ == 1:
        return [
            "1: these are percentiles in the judges' consensus, which may be far from the truth"
        ]
    if np.isnan(low):
        return [f"{model.validity_:g}, as stated"]
    if model.known_weight_ < MIN_TYPICAL_WEIGHT and model.scale_source_ != "known values":
        source = "this is mostly guessed, as the known items do not look like a random sample"
    elif model.n_known_:
        source = f"this was measured on {counted(model.n_known_, 'known value')}"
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
            f"that is {median / prior_width:.0%} of the width with no comparisons, which is"
            f" {rounded(prior_width)}"
        )
    return lines


def _scale(model: "CalibratedRanking") -> list[str]:
    """Where the estimates' units come from, and how far known values moved the marginal."""
    if model.scale_source_ == "percentiles":
        return ["the estimates are percentiles, so a share over all the items is fixed in advance"]
    if model.scale_source_ == "census":
        return ["the marginal holds the items' own values, so it is not moved", _FROM_MARGINAL]

    shifts = [0, model.marginal_shift_, *model.marginal_shift_interval_]
    medians = model.marginal_.ppf(ndtr(shifts))
    given, moved, low, high = (rounded(median) for median in medians)
    known = counted(model.n_known_, "known value")
    if model.scale_source_ == "known values":
        return [
            f"{known} set it: the items' median is {moved} (90% interval: {low} to {high})",
            "with no marginal, the targets are taken to follow a normal curve",
        ]
    if not model.n_known_:
        return [
            "no known value checks that the marginal fits these items",
            f"its median is {given}, and the intervals allow for one from {low} to {high}",
            _FROM_MARGINAL,
        ]
    lines = [
        f"{known} moved the marginal's median from {given} to {moved}"
        f" (90% interval: {low} to {high})",
        f"that is {model.marginal_shift_:+z.2f} standard deviations; its spread was multiplied by"
        f" {model.marginal_stretch_:.2f}",
    ]
    if model.known_weight_ < MIN_TYPICAL_WEIGHT:
        untypical = "the known items look untypical of the rest, so they hardly check the marginal"
        lines += [untypical, _FROM_MARGINAL]
    return lines
