"""From z to the consensus as a normal score, c = Φ⁻¹(G(z)), where G is the rows' CDF of z."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import ndtr, ndtri

from uncoupled.arrays import Floats
from uncoupled.estimators.copula import normal_quantiles
from uncoupled.estimators.ranking.belief import Belief

N_POINTS = 1 << 16
N_KNOTS = 513
EXTRAPOLATION_SD = 0.2  # Of the line that continues the map beyond the rows, over its slope.
NODES, WEIGHTS = hermegauss(5)


@dataclass(frozen=True)
class Calibration:
    """The increasing map that makes a mixture of normals standard normal.

    It takes the `knots` to evenly spaced scores from −`edge` to `edge`, and is a line beyond them.
    """

    knots: Floats
    edge: float

    @classmethod
    def of(cls, means: Floats, variances: Floats) -> Self:
        """For rows whose z have these means and variances."""
        some = slice(None, None, 2 * len(means) // N_POINTS + 1)
        n_rows = len(means[some])
        nodes = normal_quantiles(max(N_POINTS // n_rows, 8))
        errors = np.outer(np.sqrt(variances[some]), nodes / nodes.std())
        points = np.sort(means[some, None] + errors, axis=None)
        edge = max(3.0, float(-ndtri(1 / n_rows)))
        positions = ndtr(np.linspace(-edge, edge, N_KNOTS)) * len(points) - 0.5
        return cls(np.interp(positions, np.arange(len(points)), points), edge)

    def moments(self, means: Floats, variances: Floats) -> tuple[Floats, Floats]:
        """The mean and variance of c, from those of z."""
        knots = _continued(self.knots)
        scores = _continued(np.linspace(-self.edge, self.edge, len(self.knots)))
        order = np.argsort(means)  # Interpolation is several times faster on sorted points.
        centres = means[order]
        sds = np.sqrt(variances[order])
        first = np.zeros(len(means))
        second = np.zeros(len(means))
        for node, weight in zip(NODES, WEIGHTS / WEIGHTS.sum(), strict=True):
            at_node = np.interp(centres + node * sds, knots, scores)
            first += weight * at_node
            second += weight * at_node**2
        beyond = EXTRAPOLATION_SD * np.maximum(np.abs(first) - self.edge + 0.5, 0)
        moments = np.empty((2, len(means)))
        moments[:, order] = first, np.maximum(second - first**2, 1e-12) + beyond**2
        return moments[0], moments[1]


def with_moments(belief: Belief, means: Floats, variances: Floats, max_slope: float) -> Belief:
    """The belief about c that has these moments, and the correlations of the `belief` about z.

    Among few items, even a sure z has a range of c, which is its share of the quantiles. That is no
    doubt about the order, so the variance that a slope beyond `max_slope` adds is not drawn.
    """
    slopes = np.minimum(np.sqrt(variances / belief.variances), max_slope)
    undrawn_variances = np.maximum(variances - slopes**2 * belief.variances, 0)
    return replace(belief.rescaled(means, slopes), undrawn_variances=undrawn_variances)


def _continued(knots: Floats) -> Floats:
    """With a far knot at each end, on the line through the outer quarter."""
    quarter = len(knots) // 4
    ends = knots[[0, -1]]
    inner = knots[[quarter, -1 - quarter]]
    return np.insert(knots, [0, len(knots)], ends + 1e3 * (ends - inner))
