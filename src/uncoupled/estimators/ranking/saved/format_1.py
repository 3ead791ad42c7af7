"""Format 1 of a saved model says which field of the file holds what.

docs/saved-models.md describes the fields. Files in this format must open in every later release,
and give the same predictions. So each field is named here, and none takes its name from the code.
If a `Predictor` gains a part, read format 1 with that part neutral, and write a format 2.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking.consensus.trend import FeatureError, Trend
from uncoupled.estimators.ranking.learners.linear import Basis, LinearScore
from uncoupled.estimators.ranking.predictor import Predictor
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.estimators.ranking.saved.document import Fields
from uncoupled.estimators.ranking.scale.calibration import Calibration
from uncoupled.estimators.ranking.scale.population import Population
from uncoupled.estimators.ranking.scale.quantiles import Quantiles
from uncoupled.estimators.ranking.scale.update import Correction
from uncoupled.estimators.ranking.scale.validity import Discount
from uncoupled.files.features import Categorical, Encoder, Numeric, column_slices

VERSION = 1
MIN_POSITIVE = 1e-300
MAX_COUNT = 1e15


def to_fields(contents: Contents) -> dict[str, Any]:
    """The fields of the file, after those that name its format."""
    predictor = contents.predictor
    trend = predictor.trend
    score = trend.score
    assert isinstance(score, LinearScore)
    assert trend.copies is None  # They would hold rows.
    by_column: dict[str, Any] = {
        "weights": score.coef,
        "corrections": predictor.correction.coef,
        "means": contents.means,
        "low": contents.ranges.low,
        "high": contents.ranges.high,
        "clip_low": [_null_if_infinite(bound) for bound in predictor.bounds.low],
        "clip_high": [_null_if_infinite(bound) for bound in predictor.bounds.high],
    }
    features = [
        _encoder_fields(encoder) | {key: values[columns] for key, values in by_column.items()}
        for encoder, columns in zip(
            contents.encoders, column_slices(contents.encoders), strict=True
        )
    ]
    return {
        "units": "percentile" if contents.in_percentiles else "target",
        "features": features,
        "trend": {
            "intercept": score.origin,
            "centre": trend.centre,
            "slope": trend.slope,
            "residual_variance": trend.variance,
            # A new row has no verdicts, so the rest of the discount has nothing to act on.
            "error_ratio": predictor.discount.error_ratio,
        },
        "validity": {"mean": predictor.validity, "sd": predictor.validity_sd},
        "correction": {
            "intercept": predictor.correction.origin,
            "slope": predictor.correction.slope,
            "explained_variance": predictor.correction.explained,
        },
        "marginal": _population_fields(predictor.population),
        "calibration": {"edge": predictor.calibration.edge, "knots": predictor.calibration.knots},
        "trend_error": None if trend.error is None else _error_fields(trend.error),
    }


def from_fields(fields: Fields) -> Contents:
    """The model that the file describes, or a `FieldError`."""
    features = fields.sections("features")
    encoders = [_read_encoder(feature) for feature in features]
    names = {encoder.column for encoder in encoders}
    fields.require(len(names) == len(encoders), "features", "about different columns")

    def by_column(key: str, null: float | None = None) -> Floats:
        parts = zip(features, encoders, strict=True)
        return np.concatenate([part.numbers(key, encoder.width, null) for part, encoder in parts])

    ranges = Ranges(by_column("low"), by_column("high"))
    bounds = Ranges(by_column("clip_low", null=-np.inf), by_column("clip_high", null=np.inf))
    are_ordered = (ranges.low <= ranges.high).all() and (bounds.low <= bounds.high).all()
    fields.require(are_ordered, "features", "given ranges that run from low to high")
    return Contents(
        encoders=encoders,
        means=by_column("means"),
        ranges=ranges,
        predictor=_read_predictor(fields, by_column, bounds),
        in_percentiles=fields.text("units", ("target", "percentile")) == "percentile",
    )


def _read_predictor(
    fields: Fields, by_column: Callable[[str], Floats], bounds: Ranges
) -> Predictor:
    trend = fields.section("trend")
    validity = fields.section("validity")
    correction = fields.section("correction")
    calibration = fields.section("calibration")
    weights = by_column("weights")
    error = None
    if not fields.is_null("trend_error"):
        error = _read_error(fields.section("trend_error"), len(weights))
    return Predictor(
        bounds=bounds,
        trend=Trend(
            score=LinearScore(origin=trend.number("intercept"), coef=weights),
            centre=trend.number("centre"),
            slope=trend.number("slope"),
            variance=trend.number("residual_variance", low=MIN_POSITIVE),
            error=error,
        ),
        discount=Discount(error_ratio=trend.number("error_ratio", low=MIN_POSITIVE)),
        calibration=Calibration(
            knots=calibration.rising_numbers("knots"),
            edge=calibration.number("edge", low=MIN_POSITIVE),
        ),
        validity=validity.number("mean", low=-1, high=1 + 1e-9),
        validity_sd=validity.number("sd", low=0, high=1),
        correction=Correction(
            origin=correction.number("intercept"),
            coef=by_column("corrections"),
            slope=correction.number("slope"),
            explained=correction.number("explained_variance"),
        ),
        population=_read_population(fields.section("marginal")),
    )


def _encoder_fields(encoder: Encoder) -> dict[str, Any]:
    if isinstance(encoder, Categorical):
        return {"column": encoder.column, "type": "category", "categories": encoder.levels}
    return {
        "column": encoder.column,
        "type": "date" if encoder.is_date else "number",
        "fill": encoder.median,
        "marks_empty": encoder.n_empty > 0,
        "missing_codes": encoder.missing_codes,
    }


def _read_encoder(feature: Fields) -> Encoder:
    column = feature.text("column")
    kind = feature.text("type", ("number", "date", "category"))
    if kind == "category":
        levels = feature.texts("categories")
        are_distinct = len(set(levels)) == len(levels)
        feature.require(levels and are_distinct, "categories", "one or more different texts")
        return Categorical(column, levels)
    return Numeric(
        column,
        median=None if feature.is_null("fill") else feature.number("fill"),
        n_empty=int(feature.flag("marks_empty")),  # The encoder asks only whether there were any.
        is_date=kind == "date",
        missing_codes=feature.texts("missing_codes"),
    )


def _error_fields(error: FeatureError) -> dict[str, Any]:
    return {
        "typical_variance": error.typical,
        "centre": error.basis.mean,
        "low": error.ranges.low,
        "high": error.ranges.high,
        "slopes": error.slopes,
        "axes": error.basis.axes,
    }


def _read_error(error: Fields, n_columns: int) -> FeatureError:
    ranges = Ranges(error.numbers("low", n_columns), error.numbers("high", n_columns))
    error.require((ranges.low <= ranges.high).all(), "low", "at most high")
    return FeatureError(
        basis=Basis(mean=error.numbers("centre", n_columns), axes=error.matrix("axes", n_columns)),
        ranges=ranges,
        slopes=error.numbers("slopes", n_columns),
        typical=error.number("typical_variance", low=0),
    )


def _population_fields(population: Population) -> dict[str, Any]:
    return {
        "n_items": _null_if_infinite(population.n_items),
        "sample_size": _null_if_infinite(population.sample_size),
        "normal_scores": population.quantiles.scores,
        "quantiles": population.quantiles.values,
        "shifts": population.shifts,
        "stretches": population.stretches,
    }


def _read_population(marginal: Fields) -> Population:
    def count(key: str) -> float:
        return np.inf if marginal.is_null(key) else marginal.number(key, low=1, high=MAX_COUNT)

    scores = marginal.rising_numbers("normal_scores")
    shifts = marginal.numbers("shifts")
    stretches = marginal.numbers("stretches", len(shifts))
    marginal.require(len(shifts), "shifts", "a list that is not empty")
    marginal.require((stretches > 0).all(), "stretches", "positive")
    return Population(
        quantiles=Quantiles(scores, marginal.rising_numbers("quantiles", len(scores))),
        shifts=shifts,
        stretches=stretches,
        n_items=count("n_items"),
        sample_size=count("sample_size"),
    )


def _null_if_infinite(value: float) -> float | None:
    return float(value) if np.isfinite(value) else None
