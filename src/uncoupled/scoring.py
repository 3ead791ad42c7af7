"""Score a model by how many comparisons it gets right, which needs no labels."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.ids import among_rows, index_of


def accuracy(gaps: Floats, weights: Floats) -> float:
    """The weighted share of winners that score above their losers, or NaN if there is no weight.

    `gaps` are the winners' scores less the losers'. A gap that rounds to zero at nine decimals
    counts as half right.
    """
    if not weights.any():
        return np.nan
    credit = (1 + np.sign(np.round(gaps, 9))) / 2
    return float(weights @ credit / weights.sum())


def accuracy_of(predictions: Floats, comparisons: Comparisons) -> float:
    """The accuracy of one prediction for each row, in any units.

    Ties, and comparisons of an item with itself, are not counted.
    """
    _, dense_ranks = np.unique(predictions, return_inverse=True)
    ranks = dense_ranks.ravel().astype(float)
    winners, losers = comparisons.pairs.T
    decisive = ~comparisons.ties & (winners != losers)
    return accuracy(ranks[winners] - ranks[losers], comparisons.weights * decisive)


def comparison_scorer(comparisons: Comparisons) -> Callable[..., float]:
    """Make a scikit-learn scorer that uses comparisons in place of labels.

    The score is the weighted share of the comparisons among the held-out rows that a model gets
    right. Ties are left out, and equal predictions count as half right. It depends only on the
    order of the predictions, and cannot see their scale.

    Parameters
    ----------
    comparisons : Comparisons
        They must hold ids, as those from `read_comparisons` or `Comparisons.from_ids` do. The ids
        are looked up in the index of X.

    Returns
    -------
    callable
        A function ``scorer(estimator, X)``, to pass as ``scoring`` to ``GridSearchCV`` or
        ``cross_val_score``.

    Examples
    --------
    >>> import pandas as pd
    >>> from uncoupled import Comparisons, SVMRank, comparison_scorer
    >>> X = pd.DataFrame({"girth": [3.0, 2.0, 1.0]}, index=["oak", "elm", "ash"])
    >>> training = Comparisons.from_ids([["oak", "elm"]])
    >>> model = SVMRank().fit(X, comparisons=training, marginal=[10, 20, 30])
    >>> held_out = Comparisons.from_ids([["oak", "ash"], ["ash", "elm"]])
    >>> comparison_scorer(held_out)(model, X)
    0.5
    """
    if not isinstance(comparisons, Comparisons) or comparisons.ids is None:
        raise ValueError(
            "comparison_scorer needs comparisons that hold ids, since row positions change from"
            " fold to fold. Make them with read_comparisons or Comparisons.from_ids, and give X the"
            " ids as its index."
        )
    return partial(_score, comparisons)


def _score(comparisons: Comparisons, estimator: Any, X: Any, y: object = None) -> float:
    held_out, _ = among_rows(comparisons, index_of(X))
    return accuracy_of(estimator.predict(X), held_out)
