"""The features that the nonlinear models see, in which rare categories are summed up.

A categorical feature with hundreds of levels arrives as hundreds of indicator columns. Trees split
those off one at a time, which is slow, and a kernel's distances drown in them. So the nonlinear
models see two columns in their place. Both estimate the effect of the row's categories: the first
gives each category an intercept, and the second also gives it its own slopes on other columns.
This is target encoding. An item's own values in the two columns are estimated without its fold.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from sklearn import linear_model

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking.learners import Score
from uncoupled.estimators.ranking.learners.folds import fit_by_folds
from uncoupled.estimators.ranking.learners.indicators import RareIndicators
from uncoupled.estimators.ranking.learners.linear import LinearScore
from uncoupled.estimators.ranking.learners.scaling import RankScaler, round_off

MIN_RARE_COLUMNS = 40  # Fewer cost little, and stay as they are.
ENCODING_FOLDS = 8
ENCODING_PENALTY = 3.0  # A category's intercept is shrunk as if this many more items showed none.
SLOPE_SCALE = 0.4  # The prior sd of a category's slope, as a share of that of its intercept.
MAX_SLOPES = 16  # Categories get slopes on the columns with most effect. This bounds the time.

Transform = Callable[[Floats], Floats]


class Inputs(NamedTuple):
    """The features of the fitted items, and the map that gives those of new rows."""

    features: Floats
    transform: Transform


class ScaledColumns:
    """Gives the nonlinear models every column of X, scaled."""

    def __init__(self, X: Floats) -> None:
        scaler = RankScaler(X)
        self._inputs = Inputs(scaler(X), scaler)
        self.n_features = X.shape[1]

    def inputs(self, targets: Floats, weights: Floats, line: LinearScore) -> Inputs:
        """The inputs for a round, which are the same in every round."""
        return self._inputs


class EncodedColumns:
    """Gives the nonlinear models the other columns, scaled, and the rare indicators' effects."""

    def __init__(self, X: Floats, rare: RareIndicators) -> None:
        self._rare = rare
        self._indicators = rare.indicators(X)
        self._others = rare.others(X)
        # A table may have no other column, and then there is nothing to scale.
        self._scaler: Transform = RankScaler(self._others) if self._others.size else np.asarray
        self._scaled = self._scaler(self._others)
        self.n_features = self._others.shape[1] + 2

    def inputs(self, targets: Floats, weights: Floats, line: LinearScore) -> Inputs:
        """Estimate the indicators' effects on what the other columns of `line` leave over."""
        coef = line.coef[self._rare.other_columns]
        residuals = targets - self._others @ coef
        residuals = round_off(residuals - np.average(residuals, weights=weights))
        residuals /= residuals.std() or 1
        effect_sizes = round_off(np.abs(coef) * self._others.std(axis=0))
        slope_columns = np.argsort(-effect_sizes, kind="stable")[:MAX_SLOPES]

        regressor = linear_model.Ridge(ENCODING_PENALTY, solver="sparse_cg", tol=1e-8)
        effects: list[Score] = []
        features = [self._scaled]
        for design in _designs(self._indicators, self._scaled[:, slope_columns]):
            effect, held_out = fit_by_folds(
                regressor, design, residuals, weights, ENCODING_FOLDS, seed=0
            )
            effects.append(effect)
            features.append(round_off(held_out))
        encoder = _Encoder(self._rare, self._scaler, slope_columns, effects)
        return Inputs(np.column_stack(features), encoder)


def choose_columns(X: Floats) -> ScaledColumns | EncodedColumns:
    """Encode the rare indicators of X, if it has many."""
    rare = RareIndicators.of(X)
    if len(rare.columns) < MIN_RARE_COLUMNS:
        return ScaledColumns(X)
    return EncodedColumns(X, rare)


@dataclass(frozen=True)
class _Encoder:
    """Maps new rows of X to the features of `EncodedColumns`. It holds no fitted item."""

    rare: RareIndicators
    scaler: Transform
    slope_columns: Indices
    effects: list[Score]

    def __call__(self, X: Floats) -> Floats:
        scaled = self.scaler(self.rare.others(X))
        designs = _designs(self.rare.indicators(X), scaled[:, self.slope_columns])
        features = [scaled]
        for effect, design in zip(self.effects, designs, strict=True):
            features.append(round_off(effect(design)))
        return np.column_stack(features)


def _designs(indicators: sparse.csr_array, covariates: Floats) -> list[sparse.csr_array]:
    """The two regressions' matrices: the indicators, and those with their products with columns."""
    products = [indicators * (SLOPE_SCALE * column[:, None]) for column in covariates.T]
    return [indicators, sparse.hstack([indicators, *products], format="csr")]
