"""Expectation propagation: each item's z given all comparisons, and how noisy the judges are."""

from typing import NamedTuple, Self

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.latent.graph import Graph
from uncoupled.estimators.latent.link import FLIP_RANGE, Link, bounded_step

DAMPING = 0.5
SHARE_RANGE = (1e-4, 0.9995)
SHARE_PULL = 3.0  # Without evidence, the noise is the items' own.
WEIGHT_FLOOR = 0.1  # Of the mean weight.
SIGNS = np.array([[1.0], [-1.0]])


class Judges(NamedTuple):
    flip: float = FLIP_RANGE[0]
    share: float = SHARE_RANGE[0]
    """Their share of the noise: τ² = 2 share, and var ε = 1 − share."""

    @classmethod
    def first_guess(cls, graph: Graph) -> Self:
        """Where to start learning from; or, where nothing can be learnt, judges who make no errors."""
        return cls(0.02, 0.1) if graph.items_recur else cls()


class Beliefs:
    """Normal beliefs about the z of a graph's items, under the prior N(`prior`, var ε).

    Each edge sends its two ends a normal message, held as a precision and a precision times a mean. An edge
    of weight w stands for w comparisons that send the same message.
    """

    def __init__(self, graph: Graph, prior: Floats, judges: Judges) -> None:
        self.graph, self.prior, self.judges = graph, prior, judges
        self.max_flip = FLIP_RANGE[1]
        self._ends = np.stack([graph.winners, graph.losers])
        self._own = np.minimum(graph.weights, 1)
        self._precisions, self._pulls = np.zeros((2, 2, len(graph)))
        self._precision, self._pull = np.zeros((2, len(prior)))

    def propagate(self, n_sweeps: int, *, learn_judges: bool = False) -> None:
        for sweep in range(n_sweeps):
            verdicts = self._verdicts()
            if learn_judges and sweep >= 2:
                self._update_judges(*verdicts)
            self._update_messages(*verdicts)
            self._anchor()

    def posterior(self) -> tuple[Floats, Floats]:
        """Each item's mean and variance."""
        noise = 1 - self.judges.share
        variances = 1 / (1 / noise + self._precision)
        return (self.prior / noise + self._pull) * variances, variances

    def cautious_posterior(self) -> tuple[Floats, Floats]:
        """With the doubt that possible slips add, which the messages leave out."""
        link, _, variances, spread = self._verdicts()
        curvature = np.minimum(link.curvature() / spread**2, 0)
        lost = self.graph.totals(*self.graph.weights * curvature / (1 - curvature * variances))
        precision = np.maximum(self._precision + lost, self._precision / 8)
        return self.posterior()[0], 1 / (1 / (1 - self.judges.share) + precision)

    def working_response(self) -> tuple[Floats, Floats]:
        """Targets and weights for refitting m. The posterior mean itself would mostly echo the prior."""
        means, variances = self.posterior()
        weights = 1 - variances / (1 - self.judges.share)
        weights = np.maximum(weights, WEIGHT_FLOOR * weights.mean() + 1e-9)
        return self.prior + (means - self.prior) / weights, weights

    def held_out_gaps(self) -> Floats:
        """How far each winner is ahead, in sds, without the comparison in question."""
        return self._verdicts()[0].gaps

    def _verdicts(self) -> tuple[Link, Floats, Floats, Floats]:
        """Each edge as the others predict it: its link, its ends' means and variances, and its gap's sd."""
        noise = 1 - self.judges.share
        variances = 1 / ((1 / noise + self._precision)[self._ends] - self._own * self._precisions)
        means = ((self.prior / noise + self._pull)[self._ends] - self._own * self._pulls) * variances
        spread = np.sqrt(variances[0] + variances[1] + 2 * self.judges.share)
        return Link((means[0] - means[1]) / spread, self.judges.flip), means, variances, spread

    def _update_messages(self, link: Link, means: Floats, variances: Floats, spread: Floats) -> None:
        slope = link.by_gap / (link.chance * spread)
        # An upset that may be a slip widens a belief. Sent as a negative precision, that can diverge.
        curvature = np.maximum(link.curvature() / spread**2, 0)
        gain = DAMPING / (1 - curvature * variances)
        self._precisions *= 1 - DAMPING
        self._precisions += gain * curvature
        self._pulls *= 1 - DAMPING
        self._pulls += gain * (curvature * means + SIGNS * slope)
        self._precision = self.graph.totals(*self.graph.weights * self._precisions)
        self._pull = self.graph.totals(*self.graph.weights * self._pulls)

    def _update_judges(self, link: Link, means: Floats, variances: Floats, spread: Floats) -> None:
        """One scoring step on the likelihood of each comparison given all the others."""
        flip, share = self.judges
        noise = 1 - share
        # A larger share is more blur, and also a tighter prior.
        by_mean = variances * (self.prior[self._ends] - means) / noise**2
        by_variance = 2 - (variances[0] ** 2 + variances[1] ** 2) / noise**2
        slopes = (by_mean[0] - by_mean[1] - link.gaps * by_variance / (2 * spread)) / spread
        gradient, information = link.scoring(slopes[None], self.graph.weights)
        gradient[0] -= SHARE_PULL
        information[0, 0] += SHARE_PULL**2
        # The messages lag behind, so the step stays short.
        low, high = max(SHARE_RANGE[0] - share, -share / 2), min(SHARE_RANGE[1] - share, noise / 2)
        by_flip = bounded_step(gradient[::-1], information[::-1, ::-1], low, high)[0]
        by_flip = np.clip(flip + by_flip, FLIP_RANGE[0], self.max_flip) - flip
        by_share = np.clip((gradient[0] - information[0, 1] * by_flip) / information[0, 0], low, high)
        self.judges = Judges(float(flip + DAMPING * by_flip), float(share + DAMPING * by_share))

    def _anchor(self) -> None:
        """Give the beliefs the prior's centre and spread. Comparisons fix neither, so they settle slowly."""
        means, variances = self.posterior()
        scale = np.sqrt((self.prior.var() + 1 - self.judges.share) / (means.var() + variances.mean()))
        shift = self.prior.mean() - scale * means.mean()
        for precision, pull in (self._precisions, self._pulls), (self._precision, self._pull):
            precision /= scale**2
            pull /= scale
            pull += shift * precision
