"""The belief about every fitted row's z, from its features, its group and its own verdicts."""

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, hstack

from uncoupled.arrays import Floats, Indices
from uncoupled.estimators.ranking import priors
from uncoupled.estimators.ranking.belief import Belief, Factor
from uncoupled.estimators.ranking.consensus.averaging import Average
from uncoupled.estimators.ranking.study import Study
from uncoupled.estimators.ranking.study.groups import Grouping

WEAK_FEATURES = 0.1  # An m with less variance says little of how the items were chosen.
MAX_OFFSET = 2  # In sds of z. Even the top twentieth of the rows lies no further out.


def item_belief(
    study: Study,
    prior: Belief,
    own_share: float,
    posterior: Average,
    chance_related: float,
    selection: tuple[float, float],
) -> Belief:
    """Join the `prior` of all rows, from their features, with the compared items' `posterior`.

    A compared item's mean is m + u + ε + the selection's offset. Its verdicts leave a share
    var(ε | verdicts)/v of it to m, and that share is shrunk as the trend of new rows is. Any other
    row keeps its prior, plus its group's u. `own_share` is the share of the prior's own variance
    that is ε's, and not u's.
    """
    rows = study.verdicts.rows
    parameters = posterior.likeliest
    epsilon_variances = posterior.residuals.variances[: len(rows)]
    # The share of an item's estimate that its verdicts leave to its features.
    prior_share = np.minimum(epsilon_variances / parameters.variance, 1)
    trend = posterior.slope * (parameters.scores - parameters.scores.mean())
    means = prior.means.copy()
    means[rows] = trend + posterior.residuals.means[: len(rows)]
    means[rows] -= (1 - chance_related) * prior_share * trend

    means += study.levels_of_rows(posterior.residuals.means[len(rows) :])
    knows_all_groups = all(grouping.is_declared for grouping in study.groupings)
    own_variances = prior.own_variances * (own_share if knows_all_groups else 1)
    if posterior.covariance is None:
        own_variances[rows] = epsilon_variances
        level_variances = study.by_grouping(posterior.residuals.variances[len(rows) :])
        factors = tuple(map(_group_factor, level_variances, study.groupings))
    else:
        own_variances[rows] = 0
        factors = (_exact_factor(posterior.covariance, study),)
    belief = Belief(means, own_variances, factors)
    for error in prior.factors:
        belief = _with_feature_error(belief, error, rows, prior_share)
    offset, offset_sd = selection
    is_compared = study.is_compared
    belief = belief.rescaled(belief.means + offset * is_compared, 1.0)
    return belief.plus(Factor.common(np.where(is_compared, offset_sd, 0.0)))


def _group_factor(variances: Floats, grouping: Grouping) -> Factor:
    """The error in each group's level, measured from the mean level of all rows."""
    groups = grouping.labels
    shares = np.bincount(groups[groups >= 0]) / len(groups)
    from_mean = (1 - 2 * shares) * variances + shares**2 @ variances
    return Factor.of_groups(np.sqrt(from_mean)[groups], groups)


def _exact_factor(covariance: Floats, study: Study) -> Factor:
    """The joint error in each row's ε + u, measured from the mean of all rows."""
    n_rows = study.n_rows
    rows = study.verdicts.rows
    blocks = [_indicators(rows, np.arange(len(rows)), (n_rows, len(rows)))]
    for grouping in study.groupings:
        grouped = np.flatnonzero(grouping.labels >= 0)
        blocks.append(_indicators(grouped, grouping.labels[grouped], (n_rows, grouping.n_groups)))
    terms = csr_array(hstack(blocks))

    # With an upper triangle the groups' rows are short, which matters if many rows are uncompared.
    root = _upper_root(covariance)
    mean_error = csr_array((terms.mean(axis=0) @ root)[None])
    is_compared = _indicators(rows, np.zeros_like(rows), (n_rows, 1))
    return Factor.of_sparse(terms @ csr_array(root) - is_compared @ mean_error)


def _indicators(rows: Indices, columns: Indices, shape: tuple[int, int]) -> csr_array:
    return csr_array((np.ones(len(rows)), (rows, columns)), shape=shape)


def _upper_root(covariance: Floats) -> Floats:
    """The upper triangle U with U Uᵀ = covariance, which is Cholesky's in the reverse order."""
    jitter = 1e-12 * np.eye(len(covariance))
    return np.flip(np.linalg.cholesky(np.flip(covariance) + jitter))


def _with_feature_error(
    belief: Belief, error: Factor, rows: Indices, prior_share: Floats
) -> Belief:
    """For a compared item, the error in m is a part of what its verdicts leave open."""
    variances = belief.variances[rows]
    sds = error.sds.copy()
    sds[rows] = np.minimum(prior_share * sds[rows], np.sqrt(variances / 2))
    ratios = np.ones(len(sds))
    ratios[rows] = np.sqrt(1 - sds[rows] ** 2 / variances)
    return belief.rescaled(belief.means, ratios).plus(error._replace(sds=sds))


def selection_offset(
    X: Floats, prior: Belief, is_compared: NDArray[np.bool_], chance_related: float
) -> tuple[float, float]:
    """The mean and sd of an offset that the compared items share, if their features stand out.

    They may have been chosen by their z, so that their ε stands out too, by v/var(m) times as much
    as their m does. And features that seem unrelated to z among them may be related among all rows.
    """
    lead = prior.means[is_compared].mean() - prior.means.mean()
    if_chosen_by_z = lead * prior.variances.mean() / max(prior.means.var(), WEAK_FEATURES)
    if_chosen_by_z = np.clip(if_chosen_by_z, -MAX_OFFSET, MAX_OFFSET)
    variance = priors.SELECTION.var() * if_chosen_by_z**2
    if chance_related < 1:
        variance += (1 - chance_related) * _squared_distance(X, is_compared) / 2
    # The rows have variance 1 in all, which bounds how far a share of them can lie from the mean.
    farthest = min(np.sqrt(1 / is_compared.mean() - 1), MAX_OFFSET)
    return float(priors.SELECTION.mean() * if_chosen_by_z), float(min(np.sqrt(variance), farthest))


def _squared_distance(X: Floats, is_compared: NDArray[np.bool_]) -> float:
    """Of the compared rows' mean from that of all rows, in sds, and beyond what luck would give."""
    X = X[:, np.ptp(X, axis=0) > 0]
    distances = (X[is_compared].mean(axis=0) - X.mean(axis=0)) / X.std(axis=0)
    by_luck = 1 / is_compared.sum() - 1 / len(X)
    return float(np.maximum(distances**2 - 4 * by_luck, 0).sum())
