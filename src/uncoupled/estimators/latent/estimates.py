"""A fitted latent model's answers, in the target's units."""

from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.accuracy import STANDARD_ERRORS, pair_accuracy
from uncoupled.estimators.latent.calibration import Calibration
from uncoupled.estimators.latent.fitted import Fitted
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.propagation import Beliefs
from uncoupled.marginals.base import Marginal

CREDIBLE_LEAD = (2, 4)  # Standard errors over chance: from no credit to full.
LUCKY_LEAD = (1.6, STANDARD_ERRORS)  # The limit on the estimates' spread lifts over this range.
LUCKY_SPREAD = 0.18  # In sds of z. Under a fifth, as new rows and long tails can spread a little more.
SWEEP_RANGE = (10, 60)
SWEEP_BUDGET = 3_000_000  # Edges times sweeps.


class Estimates:
    """Means and intervals for new rows, and for the fitted rows given their own comparisons too."""

    def __init__(self, fitted: Fitted, graph: Graph, marginal: Marginal, validity: float) -> None:
        self._fitted, self._graph, self._marginal = fitted, graph, marginal
        noise = 1 - fitted.judges.share
        self.latent_variance = float(fitted.centres.var() + noise + fitted.doubt)
        # The target's own latent is z plus this much independent noise: the two then correlate at `validity`.
        self._invalid = self.latent_variance * (1 / validity**2 - 1)
        # Discounting the judges' noise magnifies the signal, so it is done only as far as that is not luck.
        credit = np.interp(np.nan_to_num(fitted.accuracy.lead), CREDIBLE_LEAD, (0, 1))
        noise = credit * noise + (1 - credit) / (1 - 2 * fitted.judges.flip) ** 2
        variance = noise + fitted.doubt + self._invalid
        self._sd = np.sqrt(max(variance, _least_noise(fitted.centres, fitted.accuracy.lead)))
        self._calibration = Calibration(fitted.centres, self._sd, marginal)

    def mean(self, X: Floats) -> Floats:
        return self._calibration.mean(self._fitted.score(X), self._sd)

    def interval(self, X: Floats, coverage: float) -> Floats:
        return self._calibration.interval(self._fitted.score(X), self._sd, coverage)

    def item_means(self) -> Floats:
        calibration, centres, sds = self._items
        means = calibration.mean(centres, sds)
        means[self._uncompared] = self._calibration.mean(self._fitted.centres[self._uncompared], self._sd)
        return means

    def item_intervals(self, coverage: float) -> Floats:
        calibration, centres, sds = self._items
        intervals = np.empty((len(centres), 2))
        rows, others = self._graph.rows, self._uncompared
        intervals[rows] = calibration.interval(centres[rows], sds[rows], coverage)
        intervals[others] = self._calibration.interval(self._fitted.centres[others], self._sd, coverage)
        return intervals

    @cached_property
    def _uncompared(self) -> NDArray[np.bool_]:
        return np.bincount(self._graph.rows, minlength=len(self._fitted.centres)) == 0

    @cached_property
    def _items(self) -> tuple[Calibration, Floats, Floats]:
        """Computed when first asked for: on many comparisons it costs more than the linear fit."""
        fitted, rows = self._fitted, self._graph.rows
        beliefs = Beliefs(self._graph, fitted.centres[rows], fitted.judges)
        beliefs.propagate(int(np.clip(SWEEP_BUDGET // len(self._graph), *SWEEP_RANGE)))
        noise = 1 - fitted.judges.share
        centres, variances = fitted.centres.copy(), np.full(len(fitted.centres), noise)
        centres[rows], variances[rows] = beliefs.cautious_posterior()
        # Even a known rank among n items leaves the quantile open: by π/2n of z's variance, at the median.
        unranked = self.latent_variance * np.pi / (2 * len(centres))
        sds = np.sqrt(variances + fitted.doubt * (variances / noise) ** 2 + unranked + self._invalid)
        proven = fitted.accuracy.lead >= STANDARD_ERRORS
        if not proven and self._graph.items_recur:  # Only then can one verdict be checked against another.
            pairs = pair_accuracy(beliefs.held_out_gaps(), self._graph)
            least = _least_noise(centres[rows], np.fmax(fitted.accuracy.lead, pairs.lead))
            sds = np.sqrt(sds**2 + max(least - np.mean(sds[rows] ** 2), 0))
        return Calibration(centres, sds, self._marginal), centres, sds


def _least_noise(centres: Floats, lead: float) -> float:
    """The noise variance that keeps estimates near the mean, as long as the centres' success may be luck."""
    spread = 1 if np.isnan(lead) else np.interp(lead, LUCKY_LEAD, (LUCKY_SPREAD, 1))
    return float(centres.var() * (1 / spread**2 - 1))
