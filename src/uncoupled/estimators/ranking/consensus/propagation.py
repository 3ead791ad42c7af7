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
from uncoupled.estimators.ranking.consensus.parameters import Learning, Parameters, learn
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
MAX_MOVE = 1.5  # Of any item in one sweep, in sds of z.
MAX_SHORTENINGS = 8
MAX_SWEEPS = 300
UNSETTLED = 0.1  # Exact verdicts can creep for ever, but by far less than this.
PATIENCE = 10  # The number of sweeps before a swing shortens the steps.


class Propagation:
    """The state of the inference on one study, in the units in which z has variance 1."""

    def __init__(self, study: Study, parameters: Parameters | None = None) -> None:
        self.study = study
        self.verdicts = study.verdicts
        self.parameters = parameters or Parameters.first_guess(study)
        self.weights = self.verdicts.weights()
        self.panel = Panel.before(self.verdicts)
        # Unlike `weights`, these do not follow the closeness of a ranking's pairs.
        self._record_weights = self.weights
        design = Design.of(study)
        rankings = self.verdicts.ranking
        self.sites: Sites = FactorisedSites(
            design, None if rankings is None else self.verdicts.counts
        )
        self._rankings = None if rankings is None else design.cells(rankings)
        self.solve()

    def snapshot(self) -> Self:
        """A copy, which later changes to this one do not reach."""
        twin = copy.copy(self)
        twin.sites = copy.copy(self.sites)
        return twin

    def with_exact_covariance(self) -> Self:
        """A copy that goes on from here with sites on the gaps."""
        exact = self.snapshot()
        cavities = self.sites.cavities()
        gaps = self.sites.gaps(cavities)
        likelihood, _ = exact._likelihoods(cavities)
        exact.sites = ExactSites(self.sites.design)
        exact.sites.update(gaps, likelihood.slope, self._curvature(likelihood), step=1)
        exact.solve()
        return exact

    def solve(self) -> None:
        """Bring the posterior up to date, after any change to the parameters or the sites."""
        self.sites.change_units(self.parameters.trend.mean(), self.parameters.sd)
        self.parameters = self.parameters.standardised()
        self.sites.solve(self._prior(), self.weights)

    def run(
        self,
        tolerance: float = TOLERANCE,
        *,
        learning: Learning | None = learn,
        care: float | None = None,
    ) -> None:
        """Sweep until the posterior settles.

        `learning` makes a sweep's step in the parameters. A `care` holds all judges at that value.
        """
        tolerance = max(tolerance, len(self.verdicts) * TOLERANCE_PER_VERDICT)
        step_size = 1.0
        last_move = np.zeros(2 * self.sites.design.n_unknowns)
        for sweep in range(MAX_SWEEPS):
            before = self.sites.posterior
            self.sweep(step_size, learning=learning if sweep else None, care=care)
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

    def sweep(
        self, step_size: float, *, learning: Learning | None, care: float | None = None
    ) -> None:
        """Update every site at once, by `step_size` times the usual damped step."""
        cavities = self.sites.cavities()
        own, held_out = self._likelihoods(cavities, care)
        if learning:
            self.parameters = learning(
                self.parameters, self.sites, held_out, self.weights, step_size
            )
        if learning is learn and self.verdicts.ranking is not None:
            change = self.verdicts.weights(own.perceived.closeness) - self.weights
            self.weights = self.weights + step_size * DAMPING * change
        self._update_sites(cavities, own, step_size * DAMPING)

    def log_evidence(self) -> float:
        """The log chance of the verdicts, given the parameters.

        For rankings it is that of each given the others, halved since any two of them meet twice.
        """
        cavities = self.sites.cavities()
        _, held_out = self._likelihoods(cavities)
        log_chances = np.log(held_out.chance)
        if self.verdicts.ranking is not None:
            return (float(self._record_weights @ log_chances) + self.panel.log_evidence) / 2
        return self.sites.log_evidence(cavities, log_chances) + self.panel.log_evidence

    def held_out_cavities(self) -> Normals:
        """Cavities that lack a verdict's whole ranking, whose pairs would vouch for each other."""
        if self._rankings is None:
            return self.sites.cavities()
        return self.sites.cavities_without(self._rankings)

    def perceived(self, cavities: Normals) -> PerceivedDifference:
        """What the judges perceive of the gaps under these cavities."""
        return PerceivedDifference(self.verdicts, *self.sites.gaps(cavities), self.parameters.noise)

    def group_levels(self, unshrunk: bool = False) -> Floats:
        """The mean of each item's u. If `unshrunk`, up to half of its prior's pull is undone."""
        groups = slice(self.verdicts.n_items, None)
        posterior = self.sites.posterior
        levels = posterior.means[groups]
        if unshrunk:
            open_shares = posterior.variances[groups] / self.sites.prior.variances[groups]
            levels = levels / np.maximum(1 - open_shares, 0.5)
        return self.study.levels_of_rows(levels)[self.verdicts.rows]

    def item_means(self) -> Floats:
        """The mean of each item's z, with the levels of its groups."""
        return self.sites.posterior.means[: self.verdicts.n_items] + self.group_levels()

    def _likelihoods(
        self, cavities: Normals, care: float | None = None
    ) -> tuple[Likelihood, Likelihood]:
        """Under these cavities, and under the held-out ones, by which the judges are weighed."""
        own = held_out = self.perceived(cavities)
        if self._rankings is not None:
            held_out = self.perceived(self.held_out_cavities())
        if care is None:
            self.panel, mixture = self.panel.updated(held_out, self._record_weights)
        else:
            mixture = JudgeMixture(care)
        likelihood = Likelihood(own, mixture)
        return likelihood, likelihood if held_out is own else Likelihood(held_out, mixture)

    def _update_sites(self, cavities: Normals, likelihood: Likelihood, step: float) -> None:
        """Shorten a step that goes too far, as one can where thousands of repeats push at once."""
        curvature = self._curvature(likelihood)
        before = self.snapshot()
        for _ in range(MAX_SHORTENINGS):
            self.sites = copy.copy(before.sites)
            self.parameters = before.parameters
            self.sites.update(cavities, likelihood.slope, curvature, step)
            self.solve()
            if np.abs(self.sites.posterior.means - before.sites.posterior.means).max() < MAX_MOVE:
                return
            step /= 4

    def _curvature(self, likelihood: Likelihood) -> Floats:
        """The curvature for the sites, none of which may be negative, or the sweeps could diverge.

        An upset that may be a slip has a negative one. That is taken off the others in proportion.
        """
        positive = np.maximum(likelihood.curvature, 0)
        scaled_weights = self.weights * likelihood.perceived.sd**2
        kept_share = (scaled_weights @ likelihood.curvature) / (scaled_weights @ positive + 1e-300)
        return positive * max(kept_share, 0.1)

    def _prior(self) -> Normals:
        parameters = self.parameters
        n_groups = parameters.n_groups
        means = np.append(parameters.trend, np.zeros(n_groups.sum()))
        item_variances = np.full(self.verdicts.n_items, parameters.variance)
        level_variances = np.repeat(parameters.group_variances, n_groups)
        return Normals(means, np.append(item_variances, level_variances))


def _move(before: Normals, after: Normals) -> Floats:
    """The changes in the means, in sds, followed by those in the log sds."""
    in_means = (after.means - before.means) / np.sqrt(after.variances)
    return np.append(in_means, np.log(after.variances / before.variances) / 2)
