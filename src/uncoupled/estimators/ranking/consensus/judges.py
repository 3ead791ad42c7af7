"""Each judge's type: how often they are careful, backward or guessing, and which side they guess.

A type is a confusion matrix, as in Dawid and Skene's model. Its *care* is the chance of a careful
verdict less that of a backward one, which is Youden's index. The types' shares have a Dirichlet
prior, so a judge with few verdicts is taken to be like the others.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy.special import softmax

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus.likelihood import (
    JudgeMixture,
    Noise,
    PerceivedDifference,
)
from uncoupled.estimators.ranking.study.verdicts import Verdicts

# The grid of types. No judge is perfect, which keeps every verdict possible.
MAX_CARE = 0.9998
_POSITIVE_CARES = np.append(np.linspace(0.05, 0.95, 19), [0.98, 0.995, MAX_CARE])
CARES = np.concatenate([-_POSITIVE_CARES[::-1], [0], _POSITIVE_CARES])
# A lone judge has all the verdicts, which pin the care down more finely.
LONE_CARES = np.append(np.linspace(0.005, 0.995, 199), MAX_CARE)
LEANS = np.linspace(-MAX_CARE, MAX_CARE, 5)
# Verdicts are counted in cells of the z-score of their gap, which makes many judges cheap.
N_LEVELS = 17
MAX_CELL_Z_SCORE = 4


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
        cares, care_prior = _cares_and_prior(verdicts)
        prior = np.outer(lean_prior, care_prior).ravel()
        prior /= prior.sum()
        care = np.tile(cares, len(leans))
        lean = np.outer(leans, 1 - np.abs(cares)).ravel()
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
        cell_of_verdict, cells = _cells(perceived)
        chances = cells.chances(self.types)
        shape = len(self.posterior), chances.shape[1]
        places = perceived.verdicts.judge * shape[1] + cell_of_verdict
        records = np.bincount(places, weights, np.prod(shape)).reshape(shape)
        log_likelihoods: Floats = np.dot(records, np.log(chances).T)
        posterior, log_evidence = self._posterior(log_likelihoods)

        # Dividing a verdict out of its judge's posterior keeps it from vouching for itself.
        without_verdict = chances ** -np.minimum(weights, 1).mean()
        norms = posterior @ without_verdict
        by_cell = JudgeMixture(
            *(posterior @ (without_verdict * each) / norms for each in self.types)
        )
        if len(posterior) > 1:
            by_cell = by_cell.with_tastes(np.average(by_cell.careful, weights=records), cells.noise)
        log_evidence -= np.sum(records * np.log(cells.chances(by_cell)))

        panel = replace(
            self, posterior=posterior, log_likelihoods=log_likelihoods, log_evidence=log_evidence
        )
        return panel, JudgeMixture(*(np.take(each, places) for each in by_cell))

    def _posterior(self, log_likelihoods: Floats) -> tuple[Floats, float]:
        """With the other judges as each one's prior. Also gives the log chance of the records."""
        others = np.maximum(self.posterior.sum(axis=0) - self.posterior, 0)
        counts = others + priors.PRIOR_JUDGES * self.prior
        shares = counts / (len(counts) - 1 + priors.PRIOR_JUDGES)
        with np.errstate(divide="ignore"):
            log_joint = np.log(shares) + log_likelihoods
        peaks = log_joint.max(axis=1, keepdims=True)
        joint = np.exp(np.maximum(log_joint - peaks, -100))  # exp is slow to underflow.
        totals = joint.sum(axis=1, keepdims=True)
        return joint / totals, float(np.sum(peaks + np.log(totals)))


class _Cells(NamedTuple):
    """For each cell, the mean chances that its winners seem ahead and behind, and their side."""

    ahead: Floats
    behind: Floats
    side: Floats
    is_tie: NDArray[np.bool_]
    noise: Noise

    def chances(self, mixture: JudgeMixture) -> Floats:
        """Given that there is a winner: how often a judge calls ties is no sign of their type."""
        tie_rate = self.noise.tie_rate
        wins = mixture.win_chance(self.ahead, self.behind, self.side, tie_rate)
        ties = mixture.tie_chance(self.ahead, self.behind, tie_rate)
        return np.where(self.is_tie, 1, wins / (1 - ties))


def _cells(perceived: PerceivedDifference) -> tuple[Indices, _Cells]:
    """Each verdict's cell, and the cells that are used."""
    verdicts = perceived.verdicts
    steps = (perceived.z_score / MAX_CELL_Z_SCORE + 1) * ((N_LEVELS - 1) / 2)
    cells = np.rint(np.clip(steps, 0, N_LEVELS - 1)).astype(np.intp)
    if verdicts.side is not None:
        cells += N_LEVELS * (verdicts.side + 1).astype(np.intp)
    tie_cell = 3 * N_LEVELS
    cells[verdicts.tied] = tie_cell

    sizes = np.bincount(cells)
    used = np.flatnonzero(sizes)
    summary = _Cells(
        ahead=np.bincount(cells, perceived.ahead)[used] / sizes[used],
        behind=np.bincount(cells, perceived.behind)[used] / sizes[used],
        side=(used // N_LEVELS - 1).astype(float),
        is_tie=used == tie_cell,
        noise=perceived.noise,
    )
    return (np.cumsum(sizes > 0) - 1)[cells], summary


def _cares_and_prior(verdicts: Verdicts) -> tuple[Floats, Floats]:
    """The grid of cares, and the prior chance of each.

    A lone judge is careful, as nothing could tell their guesses from blur, or show them backward.
    """
    if verdicts.are_lone_rankings:
        return np.array([MAX_CARE]), np.ones(1)
    cares = LONE_CARES if verdicts.n_judges == 1 else CARES
    edges = np.concatenate([cares[:1], (cares[1:] + cares[:-1]) / 2, [1]])
    slip_rates = (1 - edges) / 2
    careful = np.diff(np.exp(-slip_rates / priors.MEAN_SLIP_RATE)) * (cares > 0)
    careful *= 1 - priors.NEVER_SLIPS
    careful[-1] += priors.NEVER_SLIPS
    if verdicts.n_judges == 1:
        return cares, careful
    between = np.diff(edges) * (cares > 0)
    kinds = {
        "careful": careful,
        "guessing": cares == 0,
        "between": between,
        "backward": np.flip(careful + between) / 2,
    }
    return cares, np.sum([priors.JUDGE_KINDS[kind] * kinds[kind] for kind in kinds], axis=0)
