"""What a fit tells its user about the judges, and when it warns."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.special import ndtr

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.consensus import Consensus
from uncoupled.estimators.ranking.consensus.averaging import Average
from uncoupled.estimators.ranking.study import Study
from uncoupled.scoring import accuracy

MIN_CHECKS = 10  # A figure about the judges that rests on fewer verdicts is not reported.
MIN_VERDICTS_FOR_KIND = 5  # A judge who guesses gets four right one time in 16.
CLEARLY_LOWER = 0.05  # In care, beyond two sds.
DOUBTFUL = 0.25  # The fit warns of anything that it finds this likely.
LINKED_SHARE = 0.8  # Without features, a smaller largest linked set cannot place the others.
N_NAMED = 3


def held_out_accuracy(consensus: Consensus) -> tuple[float, float]:
    """The share of held-out verdicts with a winner that are predicted, and their number."""
    verdicts, gaps = consensus.held_out
    counts = verdicts.counts * ~verdicts.tied
    can_be_predicted = consensus.has_features or verdicts.n_checks >= MIN_CHECKS
    if counts.sum() < MIN_CHECKS or not can_be_predicted:
        return np.nan, 0.0
    return accuracy(gaps, counts), float(counts.sum())


def mean_over_verdicts(consensus: Consensus, by_judge: Floats) -> float:
    """The mean of a figure of the judges, in which each counts by their verdicts."""
    verdicts = consensus.held_out.verdicts
    return float(np.average(by_judge[verdicts.judge], weights=verdicts.weights()))


def median_blur(posterior: Average) -> float:
    """The posterior median of τ, whose mean would be infinite."""
    order = np.argsort(posterior.blurs)
    chances = posterior.blur_chances[order]
    levels = np.cumsum(chances) - chances / 2
    return float(np.exp(np.interp(0.5, levels, np.log(posterior.blurs[order]))))


def error_rates(consensus: Consensus) -> Floats:
    """At each τ of the grid, the share of random pairs that the judges get the wrong way round."""
    by_blur = np.arctan(consensus.fitted.blurs / np.sqrt(2)) / np.pi
    care = mean_over_verdicts(consensus, consensus.fitted.judges.care)
    return care * by_blur + (1 - care) / 2


def side_biases(posterior: Average, study: Study) -> Floats:
    """Each judge's P(left wins) − P(right wins), between items that the verdicts leave level."""
    judges = posterior.judges
    if study.verdicts.side is None:
        return np.full(len(judges.care), np.nan)
    noise = posterior.likeliest.noise
    sd = np.sqrt(noise.blur_variance + 2 * posterior.residuals.variances.mean())
    return judges.care * (2 * ndtr(noise.side_bias * noise.unit / sd) - 1) + judges.lean


def reliability(consensus: Consensus) -> float:
    """The share of the variance of the compared items' z that the fit has pinned down."""
    rows = consensus.study.verdicts.rows
    spread = consensus.items.means[rows].var()
    return float(spread / (spread + consensus.items.variances[rows].mean()))


def judges_table(consensus: Consensus, comparisons: Comparisons) -> pd.DataFrame:
    """A row for each named judge."""
    names = consensus.study.verdicts.judge_names
    care = sds = biases = counts = np.empty(0)
    if comparisons.judges is not None:
        care, sds, _ = consensus.posterior.judges
        biases = side_biases(consensus.posterior, consensus.study)
        weights = comparisons.weights * (comparisons.pairs[:, 0] != comparisons.pairs[:, 1])
        judges = pd.factorize(comparisons.judges[weights > 0], sort=True)[0]
        counts = np.asarray(np.bincount(judges, weights[weights > 0]), dtype=float)
    # Where all verdicts may be coin flips, care cannot be told from blur.
    is_unclear = (counts < MIN_VERDICTS_FOR_KIND) | _may_be_chance(consensus)
    return pd.DataFrame(
        {
            "judge": names,
            "comparisons": counts if (counts % 1).any() else counts.astype(int),
            "reliability": care,
            "reliability_sd": sds,
            "side_bias": biases,
            "kind": _kinds(care, sds, biases, is_unclear),
        }
    )


def _kinds(care: Floats, sds: Floats, biases: Floats, is_unclear: np.ndarray) -> np.ndarray:
    """The first kind that applies to each judge."""
    is_careful = care > 0.5
    typical = np.median(care[is_careful]) if is_careful.any() else 1.0
    is_clearly_lower = care + 2 * sds < typical - CLEARLY_LOWER
    kinds = {
        "unclear": is_unclear,
        "always left": biases > 0.7,
        "always right": biases < -0.7,
        "backward": care + 2 * sds < 0,
        "careless": is_clearly_lower & (care - 2 * sds > 0),
        "guessing": is_clearly_lower & ~is_careful,
        "careful": is_careful,
    }
    return np.select(list(kinds.values()), list(kinds), "unclear")


def unlinked_groups(consensus: Consensus) -> Indices | None:
    """Each compared row's linked set, the largest first, if sets that are unlinked matter.

    Sparse random pairs also leave the graph in pieces, but the features can place those.
    """
    study = consensus.study
    sets = study.verdicts.linked_sets
    sizes = np.bincount(sets)
    cannot_be_placed = not consensus.has_features and sizes.max() < LINKED_SHARE * len(sets)
    if not (cannot_be_placed or study.has_unlinked_groups):
        return None
    groups = np.full(study.n_rows, -1)
    groups[study.verdicts.rows] = np.argsort(np.argsort(-sizes, kind="stable"))[sets]
    return groups


def cautions(consensus: Consensus, ids: NDArray[Any] | None) -> Iterator[str]:
    """The warnings about what the comparisons cannot show."""
    share, _ = held_out_accuracy(consensus)
    score = "" if np.isnan(share) else f"The model gets {share:.0%} of held-out comparisons right. "
    if _may_be_chance(consensus):
        yield (
            f"{score}Allowing for luck, the verdicts agree no better than chance. They may be too"
            " few or too noisy: the estimates are held near the mean, and you should not rely on"
            " them."
        )
    elif consensus.has_features and score and 1 - consensus.features.chance_related > DOUBTFUL:
        yield (
            f"{score}Allowing for luck, the features predict no better than chance. The comparisons"
            " may be too few or too noisy, or the features unrelated to them: predictions from the"
            " features are held near the mean, and you should not rely on them."
        )
    groups = unlinked_groups(consensus)
    if groups is not None:
        yield _about_unlinked(groups, ids)


def _may_be_chance(consensus: Consensus) -> bool:
    """Whether the verdicts favour coin flips, or named judges who do little but guess."""
    chances = consensus.fitted.blur_chances
    if chances[0] > 1.5 * priors.COIN_FLIPS:
        return True
    is_near_chance = abs(chances @ error_rates(consensus) - 0.5) < 0.1
    return bool(is_near_chance and reliability(consensus) < 0.5)


def _about_unlinked(groups: Indices, ids: NDArray[Any] | None) -> str:
    sizes = np.bincount(groups[groups >= 0])
    members = []
    for group, size in enumerate(sizes[:N_NAMED]):
        row = np.argmax(groups == group)
        name = f"row {row}" if ids is None else repr(str(ids[row]))
        members.append(f"{size:,} items with {name}")
    if len(sizes) > N_NAMED:
        members.append("and others")
    return (
        f"The comparisons fall into {len(sizes):,} groups that are never compared with each other:"
        f" {'; '.join(members)}. They cannot show how these unlinked groups differ, so the"
        " intervals are wide. Add comparisons between the groups."
    )
