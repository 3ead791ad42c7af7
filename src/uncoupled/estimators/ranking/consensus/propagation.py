"""Expectation propagation: sweeps that update the sites, the judges and the parameters in turn."""

import copy
from typing import Self

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking.consensus.judges import Panel
from uncoupled.estimators.ranking.consensus.likelihood import (
    JudgeMixture,
    Likelihood,
    PerceivedDifference,
)
from uncoupled.estimators.ranking.consensus.parameters import Parameters, learn
from uncoupled.estimators.ranking.consensus.sites import (
    Design,
    ExactSites,
    FactorisedSites,
    Normals,
    Sites,
)
from uncoupled.estimators.ranking.study import Study

DAMPING = 0.5
# The tolerances are on a sweep's typical move, in the items' posterior sds.
TOLERANCE = 3e-3
ROUGH_TOLERANCE = 0.02  # For a posterior that the next round will move anyway.
TOLERANCE_PER_VERDICT = 1e-7  # Many verdicts make the sds small, and sweeps dear.
MAX_SWEEPS = 300
UNSETTLED = 0.1  # Exact verdicts can creep for ever, but by far less than this.
PATIENCE = 10  # The number of sweeps before a swing shortens the steps.


class Propagation:
    """The state of the inference on one study, in the units in which z has variance 1."""

    def __init__(self, study: Study, parameters: Parameters | None = None) -> None:
        self.study = study
        self.verdicts = study.verdicts
        has_groups = study.groups is not None
        self.parameters = parameters or Parameters.first_guess(self.verdicts, has_groups)
        self.weights = self.verdicts.weights()
        self.panel = Panel.before(self.verdicts)
        self.sites: Sites = FactorisedSites(Design.of(self.verdicts, study.groups))
        self.solve()

    def snapshot(self) -> Self:
        """A copy, which later changes to this one do not reach."""
        twin = copy.copy(self)
        twin.sites = copy.copy(self.sites)
        return twin

    def with_exact_covariance(self) -> Self:
        """A copy that goes on from here with sites on the gaps."""
        exact = self.snapshot()
        gaps, likelihood = exact._likelihood(self.sites.cavities())
        exact.sites = ExactSites(self.sites.design)
        exact.sites.update(gaps, likelihood.slope, self._curvature(likelihood, gaps), step=1)
        exact.solve()
        return exact

    def solve(self) -> None:
        """Bring the posterior up to date, after any change to the parameters or the sites."""
        self.sites.change_units(self.parameters.trend.mean(), self.parameters.sd)
        self.parameters = self.parameters.standardised()
        self.sites.solve(self._prior(), self.weights)

    def run(
        self, tolerance: float = TOLERANCE, *, learning: bool = True, care: float | None = None
    ) -> None:
        """Sweep until the posterior settles.

        Without `learning`, the parameters stay. With a `care`, all judges are held at it.
        """
        tolerance = max(tolerance, len(self.verdicts) * TOLERANCE_PER_VERDICT)
        step_size = 1.0
        last_move = np.zeros(2 * self.sites.design.n_unknowns)
        for sweep in range(MAX_SWEEPS):
            before = self.sites.posterior
            self.sweep(step_size, learning=learning and sweep > 0, care=care)
            move = _move(before, self.sites.posterior)
            drift = np.sqrt(2 * np.mean(move**2))
            if sweep > 1 and drift < step_size * tolerance:
                return
            is_swinging = sweep > PATIENCE and move @ last_move < 0
            if is_swinging or sweep > MAX_SWEEPS / 2:
                step_size = max(0.8 * step_size, 0.02)
            last_move = move
        if not drift < UNSETTLED:
            raise ValueError(
                f"The fit did not converge in {MAX_SWEEPS} sweeps. Check the comparisons for"
                " weights that are not counts of verdicts, or add comparisons between random"
                " items."
            )

    def sweep(self, step_size: float, *, learning: bool, care: float | None = None) -> None:
        """Update every site at once, by `step_size` times the usual damped step."""
        cavities = self.sites.cavities()
        gaps, likelihood = self._likelihood(cavities, care)
        if learning:
            self.parameters = learn(
                self.parameters, self.sites, likelihood, gaps, self.weights, step_size
            )
            if self.verdicts.ranking is not None:
                change = self.verdicts.weights(likelihood.perceived.closeness) - self.weights
                self.weights = self.weights + step_size * DAMPING * change
        curvature = self._curvature(likelihood, gaps)
        self.sites.update(cavities, likelihood.slope, curvature, step_size * DAMPING)
        self.solve()

    def log_evidence(self) -> float:
        """The log chance of the verdicts, given the parameters."""
        cavities = self.sites.cavities()
        _, likelihood = self._likelihood(cavities)
        of_items = self.sites.log_evidence(cavities, np.log(likelihood.chance))
        return of_items + self.panel.log_evidence

    def perceived(self, gaps: Normals) -> PerceivedDifference:
        """What the judges perceive of these gaps."""
        return PerceivedDifference(self.verdicts, *gaps, self.parameters.noise)

    def _likelihood(
        self, cavities: Normals, care: float | None = None
    ) -> tuple[Normals, Likelihood]:
        """The gaps and the likelihood under the cavities. The judges are weighed on the way."""
        gaps = self.sites.gaps(cavities)
        perceived = self.perceived(gaps)
        if care is not None:
            return gaps, Likelihood(perceived, JudgeMixture(care))
        self.panel, mixture = self.panel.updated(perceived, self.weights)
        return gaps, Likelihood(perceived, mixture)

    def _curvature(self, likelihood: Likelihood, gaps: Normals) -> Floats:
        """The curvature for the sites, none of which may be negative, or the sweeps could diverge.

        An upset that may be a slip has a negative one. It is taken off all the others in proportion.
        """
        positive = np.maximum(likelihood.curvature, 0)
        scaled_weights = self.weights * likelihood.perceived.sd**2
        kept_share = (scaled_weights @ likelihood.curvature) / (scaled_weights @ positive + 1e-300)
        return positive * max(kept_share, 0.1)

    def _prior(self) -> Normals:
        parameters = self.parameters
        item_variances = np.full(self.verdicts.n_items, parameters.variance)
        if self.study.groups is None:
            return Normals(parameters.trend, item_variances)
        # An item with no group has a u of its own.
        item_variances[self.study.groups[self.verdicts.rows] < 0] = parameters.residual_variance
        n_groups = len(self.sites.design.group_sizes)
        group_variances = np.full(n_groups, parameters.group_variance)
        means = np.append(parameters.trend, np.zeros(n_groups))
        return Normals(means, np.append(item_variances, group_variances))


def _move(before: Normals, after: Normals) -> Floats:
    """The changes in the means, in sds, followed by those in the log sds."""
    in_means = (after.means - before.means) / np.sqrt(after.variances)
    return np.append(in_means, np.log(after.variances / before.variances) / 2)
