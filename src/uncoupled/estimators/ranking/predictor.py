"""The part of a fit that new rows need. A linear one holds no verdict, row or anyone's value."""

from dataclasses import dataclass

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.columns import Ranges
from uncoupled.estimators.ranking.belief import Belief, Factor
from uncoupled.estimators.ranking.consensus.trend import Trend
from uncoupled.estimators.ranking.outliers import clip_outliers
from uncoupled.estimators.ranking.scale.calibration import Calibration, with_moments
from uncoupled.estimators.ranking.scale.population import Population
from uncoupled.estimators.ranking.scale.update import Correction
from uncoupled.estimators.ranking.scale.validity import Discount, truth

MAX_DOUBLES = 10_000_000  # More draws than this are held in float32.


@dataclass(frozen=True)
class Predictor:
    """The steps from a row of features to its target, in the order in which they apply.

    Attributes
    ----------
    bounds : Ranges
        Extreme cells are moved to these.
    trend : Trend
        From x to z.
    discount : Discount
        Of ε, for the errors that judges share.
    calibration : Calibration
        From z to the consensus c.
    validity, validity_sd : float
        The mean and sd of r, which takes c to the truth t.
    correction : Correction
        What known values add to t.
    population : Population
        From t to the target.
    """

    bounds: Ranges
    trend: Trend
    discount: Discount
    calibration: Calibration
    validity: float
    validity_sd: float
    correction: Correction
    population: Population

    def means(self, X: Floats) -> Floats:
        """E[y | x] for each row."""
        belief = self.truth(X)
        return self.population.means(belief.means, belief.variances)

    def intervals(self, X: Floats, coverage: float) -> Floats:
        """(n, 2) central intervals."""
        belief = self.truth(X)
        return self.population.intervals(belief.means, belief.variances, coverage)

    def draws(self, X: Floats, n_draws: int, rng: np.random.Generator) -> Floats:
        """(n, n_draws) joint draws."""
        draws = empty_draws(n_draws, len(X))
        for draw, t in zip(draws, self.truth(X).draws(rng), strict=False):
            draw[:] = self.population.draw(t, rng)
        return draws.T

    def truth(self, X: Floats) -> Belief:
        """The belief about each row's true normal score t."""
        X = clip_outliers(X, self.bounds)
        z, trend = self.trend.belief(X)
        z = self.discount.apply(z, z.means - trend)
        c = with_moments(z, *self.calibration.moments(z.means, z.variances), max_slope=np.inf)
        t = self.correction.apply(truth(c, self.validity, self.validity_sd), X, c.means)
        return t.plus(Factor.common(self.validity_sd * c.means))


def empty_draws(n_draws: int, n_rows: int) -> np.ndarray:
    """An array with a row for each draw."""
    return np.empty((n_draws, n_rows), np.float32 if n_draws * n_rows > MAX_DOUBLES else float)
