"""Running the chosen method."""

import warnings
from argparse import Namespace
from dataclasses import dataclass, field

import numpy as np
from sklearn.base import clone

from uncoupled.arrays import Floats
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.terminal import Progress
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.calibrated_ranking import CalibratedRanking
from uncoupled.estimators.risk_approximation import RiskApproximation
from uncoupled.estimators.svm_rank import SVMRank
from uncoupled.estimators.target_transformation import TargetTransformation
from uncoupled.files.errors import InputError

DEFAULT_COVERAGE = 0.9
HELD_OUT_SHARE = 0.2
MIN_HELD_OUT = 10
_PAPERS = {"RA": RiskApproximation, "TT": TargetTransformation, "SVMRank": SVMRank}


@dataclass
class Fit:
    values: Floats  # What is written: estimates and, where the method has them, lower and upper bounds.
    item_estimates: Floats  # Those of the compared items, even with --predict.
    accuracy: float
    coverage: float = np.nan
    flip_rate: float = np.nan
    blur: float = np.nan
    notes: list[str] = field(default_factory=list)


def fit(inputs: Inputs, options: Namespace, progress: Progress) -> Fit:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        try:
            result = (_linear if options.method in _PAPERS else _calibrated)(inputs, options, progress)
        except ValueError as error:
            raise InputError(f"{options.method} cannot be fitted to these files: {error}") from error
    if not np.isfinite(result.values).all():
        raise InputError(f"{options.method} gave estimates that are not finite. Look for extreme values.")
    if not options.marginal:  # RA's straight line can leave the range of percentiles.
        result.values = result.values.clip(0, 100)
    result.notes = list(dict.fromkeys(str(warning.message) for warning in caught))
    return result


def _calibrated(inputs: Inputs, options: Namespace, progress: Progress) -> Fit:
    assert inputs.comparisons is not None
    model = CalibratedRanking(
        regressor="auto" if options.method == "CR" else "linear",
        validity=options.validity or 1.0,
        random_state=options.seed,
        verbose=lambda fraction, stage: progress(fraction, stage if fraction < 1 else "intervals"),
    ).fit(inputs.X, comparisons=inputs.comparisons, marginal=inputs.marginal)
    coverage, own = options.coverage or DEFAULT_COVERAGE, model.estimate_items()
    if inputs.new_X is None:
        values = np.column_stack([own, model.item_intervals(coverage)])
    else:
        values = np.column_stack(
            [model.predict(inputs.new_X), model.predict_interval(inputs.new_X, coverage)]
        )
    return Fit(values, own, model.accuracy_, coverage, model.flip_rate_, model.blur_)


def _linear(inputs: Inputs, options: Namespace, progress: Progress) -> Fit:
    progress(0, "linear model")
    X, given = inputs.X, inputs.comparisons
    assert given is not None
    model = _PAPERS[options.method]().fit(X, comparisons=given, marginal=inputs.marginal)
    own = model.predict(X)
    result = Fit((own if inputs.new_X is None else model.predict(inputs.new_X))[:, None], own, np.nan)

    # A pair's repeats are held out together. A linear model cannot learn items by heart, so they may recur.
    progress(0.5, "held-out comparisons")
    pairs, group = np.unique(given.pairs.min(axis=1) * len(X) + given.pairs.max(axis=1), return_inverse=True)
    held = (np.random.default_rng(options.seed).random(len(pairs)) < HELD_OUT_SHARE)[group]
    if (scored := held & ~given.ties).sum() >= MIN_HELD_OUT and not held.all():
        rest = Comparisons(given.pairs[~held], ties=given.ties[~held], weights=given.weights[~held])
        estimates = clone(model).fit(X, comparisons=rest, marginal=inputs.marginal).predict(X)
        winners, losers = estimates[given.pairs[scored].T]
        result.accuracy = np.average((1 + np.sign(winners - losers)) / 2, weights=given.weights[scored])
        if result.accuracy <= 0.5 + 1 / np.sqrt(scored.sum()):  # Two standard errors.
            warnings.warn(
                f"The model gets {result.accuracy:.0%} of held-out comparisons right, which is no better "
                "than chance: do not rely on its estimates.",
                stacklevel=1,
            )
    return result
