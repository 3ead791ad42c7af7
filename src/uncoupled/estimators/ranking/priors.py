"""The priors of calibrated ranking, in the order of the table in docs/calibrated-ranking.md."""

import numpy as np
from scipy import stats

from uncoupled.arrays import Floats

# The consensus: z = m(x) + u + ε.

RELATED_FEATURES = 0.5
"""The chance that the features say anything about z."""

RESIDUAL_POWER = 1.0
"""The density of m's scale is in proportion to var(ε)/var(m + ε), to this power."""

GROUP_SHARE = stats.beta(1, 1.25)
"""g, the variance of the groups' levels over that of the levels and m + ε together."""

SELECTION = stats.beta(0.6, 0.4)
"""How far the compared items were chosen by their z, and not by their features."""

# The judges.

EXACT_JUDGES = 0.2
COIN_FLIPS = 0.12
BLUR_MEDIAN = 0.5
BLUR_LOG_SD = 1.2
"""τ is 0, or infinite, or else log-normal in sds of ε."""

SIDE_BIAS_SCALE = 0.1
"""b is Cauchy: mostly small, but it can be anything."""

TIE_PRONENESS_SD = 0.25
"""Each item's term in the log of the tie margin is normal."""

JUDGE_KINDS = {"careful": 0.85, "guessing": 0.1, "between": 0.05, "backward": 0.0002}
"""The chance of each kind of judge. It is this that makes the winners the larger items."""

NEVER_SLIPS = 0.6
MEAN_SLIP_RATE = 0.04
"""A careful judge either never slips, or has a share of slips that is exponential."""

LEANING_JUDGES = 0.4
"""The chance that a judge's guesses favour one side."""

PRIOR_JUDGES = 3.0
"""The kinds' shares are Dirichlet, and the chances above count as this many judges."""

# The scale: t = r c + βᵀx + e, and y = F⁻¹(Φ(a + s t)).

SHARED_ERROR = stats.lognorm(1.3, scale=0.6)
"""κ, the variance of the error that all judges share, over τ²."""

MAX_SHARED_ERROR = 1.5
"""In sds of ε. What lies beyond is too far out to be an error of the judges."""

VALIDITY_SD = 0.15
"""Known values may find the Fisher transform of r this far from what was stated or inferred."""

ANY_VALIDITY = 0.02
"""The chance that they find r to be anything at all."""

FEATURE_SHARES = {0.0: 0.7, 0.3: 0.15, 0.65: 0.15}
"""φ, the share of the judges' shared error that follows the features, and the chance of each."""

GROUP_ERROR_SHARE = 0.2
"""The share of the rest of that error that the items of a group have in common."""

REVERSED = 0.001
"""The chance that the comparisons were read the wrong way round."""

SHIFT_SCALE = 0.12
STRETCH_SCALE = 0.04
"""a and log s follow Student's t with two degrees of freedom."""

RANDOM_KNOWN = 0.9
"""The chance that the known items are a random sample of the items."""

CHOSEN_LOG_SD = 0.7
"""If not, their scores have a standard normal mean, and a log sd that varies by this much."""


def quantiles(n: int) -> Floats:
    """The middles of n equal parts of (0, 1), at which a prior is represented."""
    return (np.arange(n) + 0.5) / n
