"""A command fits its method here, and words any failure in terms of its flags."""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats
from uncoupled.cli.held_out import held_out_accuracy
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.options import DEFAULT_COVERAGE
from uncoupled.cli.terminal import Progress
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.calibrated_ranking import CalibratedRanking
from uncoupled.estimators.diagnostics import pairs_are_close
from uncoupled.estimators.ranking.scale.known import ReversedError
from uncoupled.estimators.risk_approximation import RiskApproximation
from uncoupled.estimators.svm_rank import SVMRank
from uncoupled.estimators.target_transformation import TargetTransformation
from uncoupled.files.cures import as_flag
from uncoupled.files.errors import InputError
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.brackets import BracketMarginal

_PAPER_METHODS = {"RA": RiskApproximation, "TT": TargetTransformation, "SVMRank": SVMRank}
_NEED_RANDOM_PAIRS = ("RA", "TT")
# These flags say which way the verdicts run. Each maps a value to its opposite.
_DIRECTION_FLAGS = {
    "rank_one": {"highest": "lowest", "lowest": "highest"},
    "winning_score": {"higher": "lower", "lower": "higher"},
    "matrix_winner": {"row": "column", "column": "row"},
}


@dataclass
class Fit:
    """What a command needs from a fitted method."""

    comparisons: Comparisons  # As they were fitted, after any --reverse.
    marginal: Marginal  # The user's, or the one that stood in for it.
    # The `estimate` of each item, or of each new item, and any bounds `lower` and `upper`.
    estimates: pd.DataFrame
    item_estimates: Floats  # Those of the fitted items, even with --predict.
    predict: Callable[[Floats], Floats]
    accuracy: float
    coverage: float = np.nan
    model: CalibratedRanking | None = None  # The paper's methods have no more to tell.
    notes: list[str] = field(default_factory=list)


@contextmanager
def model_warnings() -> Iterator[list[str]]:
    """A list that holds each distinct warning of the block, once the block has ended."""
    notes: list[str] = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", UserWarning)
        # The summary names these groups by their ids, which the model does not have.
        warnings.filterwarnings("ignore", "The comparisons fall into")
        yield notes
    notes += dict.fromkeys(str(warning.message) for warning in caught)


def fit_method(inputs: Inputs, options: Namespace, progress: Progress) -> Fit:
    """Fit the method that --method names, and estimate the items or the new items."""
    assert inputs.comparisons is not None
    comparisons = _reversed(inputs.comparisons) if options.reverse else inputs.comparisons
    run = _fit_paper_method if options.method in _PAPER_METHODS else _fit_calibrated_ranking
    with model_warnings() as notes, _refusing_failures(options):
        fit = run(inputs, comparisons, options, progress)
    fit.notes += notes
    if not np.isfinite(fit.estimates.to_numpy()).all():
        raise InputError(
            f"{options.method} gave estimates that are not finite. Look for extreme values."
        )
    return fit


@contextmanager
def _refusing_failures(options: Namespace) -> Iterator[None]:
    try:
        yield
    except ReversedError as error:
        raise InputError(
            f"{options.known}: the known values run against the comparisons: the items that were"
            " read as larger have the smaller values. If the values are right,"
            f" {_how_to_reverse(options)}."
        ) from error
    except ValueError as error:
        raise InputError(f"{options.method} cannot be fitted to these files: {error}") from error


def _reversed(comparisons: Comparisons) -> Comparisons:
    """The same comparisons, each with the other winner."""
    return Comparisons(
        comparisons.pairs[:, ::-1],
        ties=comparisons.ties,
        weights=comparisons.weights,
        judges=comparisons.judges,
        rankings=comparisons.rankings,
        left_won=None if comparisons.left_won is None else ~comparisons.left_won,
    )


def _how_to_reverse(options: Namespace) -> str:
    """The change of flags that reverses every verdict."""
    if options.reverse:
        return "leave out --reverse"
    for flag, opposites in _DIRECTION_FLAGS.items():
        chosen = getattr(options, flag)
        if chosen:
            return f"change {as_flag(flag)} to {opposites[chosen]}"
    return "add --reverse"


def _fit_calibrated_ranking(
    inputs: Inputs, comparisons: Comparisons, options: Namespace, progress: Progress
) -> Fit:
    def report(fraction: float, stage: str) -> None:
        progress(fraction, stage if fraction < 1 else "intervals")

    model = CalibratedRanking(
        regressor="auto" if options.method == "CR" else "linear",
        validity=options.validity or "auto",
        random_state=options.seed,
        verbose=report,
    )
    model.fit(
        inputs.X,
        comparisons=comparisons,
        marginal=inputs.marginal,
        known=inputs.known,
        groups=inputs.groups.codes if inputs.groups else None,
    )

    coverage = options.coverage or DEFAULT_COVERAGE
    if inputs.new_items:
        item_estimates = model.estimate_items()
        lower, upper = model.predict_interval(inputs.new_items.X, coverage).T
        means = model.predict(inputs.new_items.X)
        estimates = pd.DataFrame({"estimate": means, "lower": lower, "upper": upper})
    else:
        estimates = model.to_frame(coverage).reset_index(drop=True)
        item_estimates = estimates["estimate"].to_numpy()
    return Fit(
        comparisons=comparisons,
        marginal=model.marginal_,
        estimates=estimates,
        item_estimates=item_estimates,
        predict=model.predict,
        accuracy=model.accuracy_,
        coverage=coverage,
        model=model,
    )


def _fit_paper_method(
    inputs: Inputs, comparisons: Comparisons, options: Namespace, progress: Progress
) -> Fit:
    progress(0, "linear model")
    model = _PAPER_METHODS[options.method]()
    percentiles = BracketMarginal([0], [100], [1])
    marginal = percentiles if inputs.marginal is None else inputs.marginal
    model.fit(inputs.X, comparisons=comparisons, marginal=marginal)
    item_estimates = model.predict(inputs.X)
    means = model.predict(inputs.new_items.X) if inputs.new_items else item_estimates
    if marginal is percentiles:
        means = means.clip(0, 100)  # RA's straight line can leave this range.

    progress(0.5, "held-out comparisons")
    accuracy = held_out_accuracy(model, inputs.X, comparisons, marginal, options.seed)
    estimates = pd.DataFrame({"estimate": means})
    fit = Fit(comparisons, marginal, estimates, item_estimates, model.predict, accuracy.share)
    if options.method in _NEED_RANDOM_PAIRS and pairs_are_close(item_estimates, comparisons):
        fit.notes.append(
            f"{options.method} assumes random pairs, but these are closer, as suggested pairs are."
            " Its estimates are then too near the mean: use --method CR."
        )
    if accuracy.may_be_chance:
        fit.notes.append(
            f"The model gets {accuracy.share:.0%} of held-out comparisons right, which is no"
            " better than chance: do not rely on its estimates."
        )
    return fit
