"""Each judge's type: how often they are careful, backward or guessing, and which side they guess.

A type is a confusion matrix, as in Dawid and Skene's model. Its *care* is the chance of a careful
verdict less that of a backward one, which is Youden's index. The types' shares have a Dirichlet
prior, so a judge with few verdicts is taken to be like the others.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from scipy.special import softmax

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus.likelihood import JudgeMixture, PerceivedDifference
from uncoupled.estimators.ranking.study.verdicts import Verdicts

# The grid of types. No judge is perfect, which keeps every verdict possible.
_POSITIVE_CARES = np.append(np.linspace(0.05, 0.95, 19), [0.98, 0.995, 0.9998])
CARES = np.concatenate([-_POSITIVE_CARES[::-1], [0], _POSITIVE_CARES])
LEANS = np.linspace(-0.9998, 0.9998, 5)
# Verdicts are counted in cells of the z-score of their gap, which makes many judges cheap.
CELL_EDGES = np.linspace(-3.75, 3.75, 16)


class JudgeEstimates(NamedTuple):
    """The posterior mean and sd of each judge's care, and the mean of their lean."""

    care: Floats
    care_sd: Floats
    lean: Floats


@dataclass(frozen=True)
class Panel:
    """A posterior for each judge over a grid of types.

    Attributes
    ----------
    care, lean, prior : (n_types,) numbers
    posterior, log_likelihoods : (n_judges, n_types) numbers
    log_evidence : float
        What averaging over the types adds to the verdicts' own log chances.
    """

    care: Floats
    lean: Floats
    prior: Floats
    posterior: Floats
    log_likelihoods: Floats
    log_evidence: float = 0.0

    @classmethod
    def before(cls, verdicts: Verdicts) -> Self:
        """The panel before any verdict is seen."""
        has_leans = verdicts.side is not None and verdicts.n_judges > 1
        leans = LEANS if has_leans else np.zeros(1)
        lean_prior = np.where(leans == 0, 1 - priors.LEANING_JUDGES, priors.LEANING_JUDGES / 4)
        cares = CARES[-1] == CARES if verdicts.are_lone_rankings else care_prior(verdicts.n_judges)
        prior = np.outer(lean_prior, cares).ravel()
        prior /= prior.sum()
        care = np.tile(CARES, len(leans))
        lean = np.outer(leans, 1 - np.abs(CARES)).ravel()
        posterior = np.tile(prior, (verdicts.n_judges, 1))
        return cls(care, lean, prior, posterior, np.zeros_like(posterior))

    @property
    def types(self) -> JudgeMixture:
        """The types, as columns."""
        care = self.care[:, None]
        return JudgeMixture(np.maximum(care, 0), np.maximum(-care, 0), self.lean[:, None])

    @property
    def estimates(self) -> JudgeEstimates:
        """What is believed of each judge."""
        care = self.posterior @ self.care
        variances = np.maximum(self.posterior @ self.care**2 - care**2, 0)
        return JudgeEstimates(care, np.sqrt(variances), self.posterior @ self.lean)

    @property
    def prefers_reversal(self) -> bool:
        """Whether the judges are likelier with z upside down, and each one's care negated."""
        if not (self.estimates.care < 0).any():
            return False
        by_lean = self.log_likelihoods.reshape(len(self.posterior), -1, len(CARES))
        mirrored = by_lean[:, :, ::-1].reshape(self.log_likelihoods.shape)
        return self._log_chance_of(mirrored) > self._log_chance_of(self.log_likelihoods)

    def _log_chance_of(self, log_likelihoods: Floats) -> float:
        """Of all the judges' records, each given those before it, and the clearest first."""
        likelihoods = softmax(log_likelihoods, axis=1)
        counts = priors.PRIOR_JUDGES * self.prior
        log_chance = 0.0
        for likelihood in likelihoods[np.argsort(-likelihoods.max(axis=1))]:
            joint = likelihood * counts / counts.sum()
            log_chance += np.log(joint.sum())
            counts = counts + joint / joint.sum()
        return float(log_chance)

    def updated(self, perceived: PerceivedDifference, weights: Floats) -> tuple[Self, JudgeMixture]:
        """The new panel, and each verdict's mixture, given its judge's other verdicts."""
        cells, chances = self._chances_by_cell(perceived)
        n_judges = len(self.posterior)
        n_cells = chances.shape[1]
        places = perceived.verdicts.judge * n_cells + cells
        records = np.bincount(places, weights, n_judges * n_cells).reshape(n_judges, n_cells)
        log_likelihoods = records @ np.log(chances).T

        others = np.maximum(self.posterior.sum(axis=0) - self.posterior, 0)
        shares = (others + priors.PRIOR_JUDGES * self.prior) / (n_judges - 1 + priors.PRIOR_JUDGES)
        log_joint = np.log(shares + 1e-300) + log_likelihoods
        peaks = log_joint.max(axis=1, keepdims=True)
        joint = np.exp(np.maximum(log_joint - peaks, -100))
        totals = joint.sum(axis=1, keepdims=True)
        posterior = joint / totals

        # Dividing a verdict out of its judge's posterior keeps it from vouching for itself.
        without_verdict = chances ** -np.minimum(weights, 1).mean()
        norms = posterior @ without_verdict

        def expected(values: Floats | float) -> Floats:
            return posterior @ (without_verdict * values) / norms

        counted_by_verdicts = np.sum(records * np.log(expected(chances)))
        log_evidence = float(np.sum(peaks + np.log(totals)) - counted_by_verdicts)
        mixture = JudgeMixture(
            careful=expected(self.types.careful).take(places),
            backward=expected(self.types.backward).take(places),
            lean=expected(self.types.lean).take(places) if self.lean.any() else 0.0,
        )
        panel = replace(
            self, posterior=posterior, log_likelihoods=log_likelihoods, log_evidence=log_evidence
        )
        return panel, mixture

    def _chances_by_cell(self, perceived: PerceivedDifference) -> tuple[Indices, Floats]:
        """Each verdict's cell, and the chance of a cell's outcome under each type.

        The chances are given that there is a winner: how often a judge calls ties is no sign of
        their type.
        """
        verdicts = perceived.verdicts
        n_levels = len(CELL_EDGES) + 1
        steps = (perceived.z_score - CELL_EDGES[0]) / (CELL_EDGES[1] - CELL_EDGES[0]) + 1
        cells = np.clip(steps, 0, n_levels - 1).astype(np.intp)
        if verdicts.side is not None:
            cells += n_levels * (verdicts.side < 0)
        tie_cell = 2 * n_levels
        cells[verdicts.tied] = tie_cell

        sizes = np.bincount(cells)
        used = np.flatnonzero(sizes)
        ahead = np.bincount(cells, perceived.ahead)[used] / sizes[used]
        behind = np.bincount(cells, perceived.behind)[used] / sizes[used]
        side = np.where(used < n_levels, 1.0, -1.0)
        tie_rate = perceived.noise.tie_rate
        chances = self.types.win_chance(ahead, behind, side, tie_rate)
        chances /= 1 - self.types.tie_chance(ahead, behind, tie_rate)
        chances[:, used == tie_cell] = 1
        return (np.cumsum(sizes > 0) - 1)[cells], chances


def care_prior(n_judges: int) -> Floats:
    """The prior chance of each of `CARES`.

    A lone judge is careful, as nothing could tell their guesses from blur, or show them backward.
    """
    edges = np.concatenate([[-1], (CARES[1:] + CARES[:-1]) / 2, [1]])
    slip_rates = (1 - edges) / 2
    careful = np.diff(np.exp(-slip_rates / priors.MEAN_SLIP_RATE)) * (CARES > 0)
    careful *= 1 - priors.NEVER_SLIPS
    careful[-1] += priors.NEVER_SLIPS
    if n_judges == 1:
        return careful
    kinds = {
        "careful": careful,
        "guessing": CARES == 0,
        "between": np.diff(edges) * (CARES > 0),
        "backward": careful[::-1] + np.diff(edges) * (CARES < 0) / 2,
    }
    return np.sum([priors.JUDGE_KINDS[kind] * cares for kind, cares in kinds.items()], axis=0)
