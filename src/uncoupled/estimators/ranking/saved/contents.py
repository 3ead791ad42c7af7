"""A saved model holds the encoders of the features, and the part of a fit that new rows need."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Self

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking.consensus.trend import rounded_outward
from uncoupled.estimators.ranking.predictor import Predictor
from uncoupled.estimators.ranking.scale.population import sample_of
from uncoupled.estimators.ranking.scale.quantiles import can_be_pooled
from uncoupled.files.errors import counted, shown, warn
from uncoupled.files.features import Encoder, Numeric, column_slices, encode
from uncoupled.files.tables import Table

if TYPE_CHECKING:
    from uncoupled.estimators.calibrated_ranking import CalibratedRanking

FENCE_WIDTHS = 1  # A new value is far out if it lies this many ranges beyond the fitted ones.
_BOOLEANS = {"false": "0", "true": "1"}


@dataclass(frozen=True)
class Contents:
    """Everything that the file of a saved model holds.

    Attributes
    ----------
    encoders : list of Numeric or Categorical
        They turn a table of items into X.
    means : (n_columns,) numbers
        The mean of each column of the fitted X.
    ranges : Ranges
        Those of the fitted X, rounded outward.
    predictor : Predictor
        It takes X to the targets. Its trend is linear.
    in_percentiles : bool
        Whether the targets are percentiles, for want of a marginal and of known values.
    """

    encoders: Sequence[Encoder]
    means: Floats
    ranges: Ranges
    predictor: Predictor
    in_percentiles: bool

    @classmethod
    def of(cls, model: "CalibratedRanking", encoders: Sequence[Encoder] | None = None) -> Self:
        """From a fit to the matrix that these `encoders` made, or else to plain numbers."""
        if not model.n_features_in_:
            raise ValueError(
                "A saved model scores new items from their features, but this one was fitted"
                " without any. For the compared items' estimates, call to_frame()."
            )
        if not (isinstance(model.regressor, str) and model.regressor == "linear"):
            raise ValueError(
                "Only a linear model can be saved, because the others hold the fitted rows. Fit"
                " again with CalibratedRanking(regressor='linear')."
            )
        sample = sample_of(model.marginal_)
        if sample is not None and not can_be_pooled(sample):
            raise ValueError(
                "The marginal's sample has so few values, or so few that differ, that a saved model"
                " would give them away. Give a larger sample, or its percentiles or brackets."
            )
        if encoders is None:
            default_names = [f"x{j}" for j in range(model.n_features_in_)]
            names = getattr(model, "feature_names_in_", default_names)
            encoders = [Numeric(str(name), median=None, n_empty=0) for name in names]
        predictor = model._scale.predictor
        clipped_ranges = Ranges(*np.clip(model._ranges, *predictor.bounds))
        return cls(
            encoders=encoders,
            means=model._feature_means,
            ranges=rounded_outward(clipped_ranges),
            predictor=predictor,
            in_percentiles=model.scale_source_ == "percentiles",
        )

    def encode(self, table: Table) -> Floats:
        """The X of a table of new items. Values far outside the fitted ones bring a warning."""
        for encoder in self.encoders:
            if isinstance(encoder, Numeric):  # pandas writes a 0/1 column as False and True.
                table = table.rewritten(table.find(encoder.column), _boolean_as_number)
        X = encode(self.encoders, table)
        self._warn_of_far_values(table, X)
        return X

    def _warn_of_far_values(self, table: Table, X: Floats) -> None:
        fences = self.ranges.widened(FENCE_WIDTHS)
        for encoder, columns in zip(self.encoders, column_slices(self.encoders), strict=True):
            j = columns.start
            is_far = (X[:, j] < fences.low[j]) | (X[:, j] > fences.high[j])
            if is_far.any():
                cell = table.text(encoder.column)[is_far.argmax()]
                warn(
                    f"{table.name}, column {shown(encoder.column)}: in"
                    f" {counted(is_far.sum(), 'row')} the value lies far outside those that the"
                    f" model was fitted to, such as {shown(cell)} at {table.place(is_far)}. Check"
                    " the values and their units, and do not rely on an extrapolation so far."
                )


def _boolean_as_number(cell: str) -> str:
    return _BOOLEANS.get(cell.lower(), cell)
