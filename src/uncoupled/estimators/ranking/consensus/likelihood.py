"""The chance of a verdict, with its derivatives. Both forms of propagation use this likelihood.

A judge perceives d = z₁ − z₂ + b·side + τ·noise. A careful verdict names the item that is ahead by
more than the margin δ, and otherwise calls a tie (Thurstone's model, with Glenn and David's
margin). A backward verdict names the other item, and a guess ignores the items.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr

from uncoupled.arrays import Floats
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.study.verdicts import Verdicts

MAX_Z_SCORE = 12  # Nothing changes further out, but exp is slow to underflow.


@dataclass(frozen=True)
class Noise:
    """What all judges have in common.

    Attributes
    ----------
    blur_variance : float
        τ², in the units in which z has variance 1.
    side_bias, tie_margin : float
        b and δ, in sds of the difference that is perceived in a random pair.
    tie_proneness : (n_items,) numbers or None
        A pair's margin is δ times the exponential of the sum of its items' terms.
    tie_proneness_variance : float
        The variance of those terms.
    tie_rate : float
        The share of guesses that are ties, which is taken to be that of all verdicts.
    """

    blur_variance: float
    side_bias: float = 0.0
    tie_margin: float = 0.0
    tie_proneness: Floats | None = None
    tie_proneness_variance: float = priors.TIE_PRONENESS_SD**2
    tie_rate: float = 0.0

    @property
    def unit(self) -> float:
        """The sd of the difference that is perceived in a random pair."""
        return float(np.sqrt(2 + self.blur_variance))

    def for_items(self, n_items: int) -> "Noise":
        """For other items, whose proneness to ties is not known."""
        return replace(self, tie_proneness=np.zeros(n_items)) if self.tie_margin else self


class JudgeMixture(NamedTuple):
    """The chances that a verdict is careful and that it is backward. The rest are guesses.

    `lean` is the chance of a guess for the left, less that of a guess for the right.
    """

    careful: Floats | float
    backward: Floats | float = 0.0
    lean: Floats | float = 0.0

    @property
    def guess(self) -> Floats | float:
        """The chance that a verdict is a guess."""
        return 1 - self.careful - self.backward

    def with_tastes(self, careful_share: float, noise: Noise) -> "JudgeMixture":
        """A seeming guess may follow the judge's own taste, which is a part of the consensus.

        That is the likelier, the more that the careful judges differ among themselves.
        """
        taste = careful_share * noise.blur_variance / noise.unit**2
        return self._replace(careful=self.careful + taste * (self.guess - np.abs(self.lean)))

    def win_chance(
        self, ahead: Floats, behind: Floats, side: Floats | None, tie_rate: float
    ) -> Floats:
        """The chance that the first item is named, given the chances that each seems ahead."""
        guess_for_first = self.guess if side is None else self.guess + side * self.lean
        lucky = guess_for_first * ((1 - tie_rate) / 2)
        return self.careful * ahead + self.backward * behind + lucky

    def tie_chance(self, ahead: Floats, behind: Floats, tie_rate: float) -> Floats:
        """The chance that neither item is named."""
        return (1 - self.guess) * (1 - ahead - behind) + self.guess * tie_rate


class PerceivedDifference:
    """What a judge perceives of each pair, if z₁ − z₂ ~ N(`gaps`, `variances`).

    `ahead` is the chance that the first item seems the larger by more than the margin, and
    `behind` that the second does. They are Φ of `z_ahead` and `z_behind`.
    """

    def __init__(
        self, verdicts: Verdicts, gaps: Floats, variances: Floats | float, noise: Noise
    ) -> None:
        self.verdicts = verdicts
        self.noise = noise
        self.gap_variances = variances
        self.sd = np.sqrt(variances + noise.blur_variance)
        if verdicts.side is not None:
            gaps = gaps + noise.unit * noise.side_bias * verdicts.side
        self.z_score = gaps / self.sd
        self.z_margin: Floats | float = 0.0
        if noise.tie_proneness is not None:
            widths = np.exp(noise.tie_proneness[verdicts.ends].sum(axis=0))
            self.z_margin = noise.unit * noise.tie_margin * widths / self.sd
        self.z_ahead = self._bounded(self.z_score - self.z_margin)
        self.z_behind = self._bounded(-self.z_score - self.z_margin)
        self.ahead = ndtr(self.z_ahead)
        self.behind = ndtr(self.z_behind) if noise.tie_margin else 1 - self.ahead

    @staticmethod
    def _bounded(z_scores: Floats) -> Floats:
        return np.clip(z_scores, -MAX_Z_SCORE, MAX_Z_SCORE)

    @property
    def closeness(self) -> Floats:
        """From 1 for a verdict that could go either way, to 0 for one that is not in doubt."""
        return np.exp(-0.5 * self._bounded(self.z_score) ** 2)


class Likelihood:
    """Each verdict's `chance`, and the `slope` and downward `curvature` of its log in the gap."""

    def __init__(self, perceived: PerceivedDifference, mixture: JudgeMixture) -> None:
        self.perceived = perceived
        verdicts = perceived.verdicts
        tie_rate = perceived.noise.tie_rate
        self.chance = mixture.win_chance(perceived.ahead, perceived.behind, verdicts.side, tie_rate)
        # The derivatives of the chance in `ahead` and in `behind`.
        by_ahead = mixture.careful
        by_behind = mixture.backward
        density_ahead = density_behind = _normal_density(perceived.z_ahead)
        if perceived.noise.tie_margin:
            tie_chance = mixture.tie_chance(perceived.ahead, perceived.behind, tie_rate)
            self.chance = np.where(verdicts.tied, tie_chance, self.chance)
            by_ahead = np.where(verdicts.tied, mixture.guess - 1, by_ahead)
            by_behind = np.where(verdicts.tied, mixture.guess - 1, by_behind)
            density_behind = _normal_density(perceived.z_behind)

        # The derivatives of the log chance in `z_ahead` and in `z_behind`.
        self._up = by_ahead * density_ahead / self.chance
        self._down = by_behind * density_behind / self.chance
        self.slope = (self._up - self._down) / perceived.sd
        self.curvature = self.slope**2 - 2 * self.by_variance

    @cached_property
    def by_variance(self) -> Floats:
        """The derivative of each log chance in the variance of the perceived difference."""
        perceived = self.perceived
        by_log_sd = -self._up * perceived.z_ahead - self._down * perceived.z_behind
        return by_log_sd / (2 * perceived.sd**2)

    @property
    def by_side_bias(self) -> Floats:
        """The derivative of each log chance in b."""
        side = self.perceived.verdicts.side
        assert side is not None
        return self.perceived.noise.unit * side * self.slope

    @property
    def by_log_margin(self) -> Floats:
        """The derivative of each log chance in the log of its tie margin."""
        return -(self._up + self._down) * self.perceived.z_margin


def _normal_density(z_scores: Floats) -> Floats:
    return np.exp(-0.5 * z_scores**2) / np.sqrt(2 * np.pi)
