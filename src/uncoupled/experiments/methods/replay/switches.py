"""Each way in which the printed Table 1 was not computed as the paper describes, as a switch.

Files and commits are those of github.com/liyuan9988/UncoupledRegressionComparison. The authors ran
the datasets in two batches. The second follows commit 5ee9831. No commit holds the code of the
first: which switches are on for it was inferred, by matching about a dozen combinations against the
printed figures.
"""

from collections.abc import Iterable
from typing import NamedTuple


class Switches(NamedTuple):
    """All are off by default. On is what the authors did."""

    authors_draws: bool = False
    """Pairs come from NumPy's legacy generator, and the bandwidth's folds follow the rows' order.
    This is no fault, but the digits depend on it. `DataLoader.py`, and `obtain_optimal_sigma` in
    `utils.py`, 5ee9831."""
    kde_subsample: bool = False
    """With the authors' draws, the KDE of over 2,000 targets is built on 2,000 drawn with
    replacement. `get_CDF_and_dense` in `utils.py`, 5ee9831. That the first batch uses all targets
    is inferred."""
    test_range: bool = False
    """The target's range comes from the training and test labels together, which is a leak.
    `train_one` in `train.py`, 5ee9831."""
    least_squares_line: bool = False
    """RA fits c₁ and c₂ by least squares. `derive_optimal_const` in `OptimizedTaylorCUmodel.py`,
    5ee9831. That the first batch uses the appendix's absolute error is inferred."""
    small_lambda: bool = False
    """RA shrinks λ by n_U / (n_U + 2 n_R). `derive_optimal_const` in `OptimizedTaylorCUmodel.py`,
    5ee9831. That the first batch uses the appendix's λ is inferred."""
    early_stop: bool = False
    """TT runs SciPy's BFGS at its default tolerance on the raw features, which can stop short of
    the minimum. `fit` in `CUmodel.py`, 1d87f41."""
    class_scores: bool = False
    """SVMRank's score is the predicted class, 0 or 1. `predict_score` in `linear_svm.py`, b80a58a.
    That the first batch ran this is inferred."""
    argsort: bool = False
    """SVMRank takes argsort(score) for the ranks. That is their inverse permutation, so a row's
    prediction has nothing to do with its own score. `predict_core` in `linear_svm.py`, b80a58a and
    5ee9831."""
    raw_svm: bool = False
    """The SVM is `LinearSVC(loss="hinge")` on the raw features, where it seldom converges. `fit` in
    `linear_svm.py`, 5ee9831. That the first batch has the same loss is inferred."""


_BOTH = Switches(authors_draws=True, test_range=True, early_stop=True, argsort=True, raw_svm=True)
FIRST_BATCH = _BOTH._replace(class_scores=True)
SECOND_BATCH = _BOTH._replace(kde_subsample=True, least_squares_line=True, small_lambda=True)

# The switches under which each dataset's row was printed.
AS_PRINTED = {
    **dict.fromkeys(("housing", "diabetes", "airfoil", "concrete", "powerplant"), FIRST_BATCH),
    **dict.fromkeys(("mpg", "redwine", "whitewine", "abalone"), SECOND_BATCH),
}


def inferred(datasets: Iterable[str]) -> list[str]:
    """Those of the datasets whose switches were inferred, since no commit holds their code."""
    return [dataset for dataset in dict.fromkeys(datasets) if AS_PRINTED[dataset] == FIRST_BATCH]


class Step(NamedTuple):
    """A step from the replay to our Table 1. It turns switches off, and they stay off."""

    switches: tuple[str, ...]
    meaning: str
    methods: tuple[str, ...] = ("SVMRank", "RA", "TT")  # LR is the same at both ends.


# The ladder, in its order.
STEPS = {
    "draws": Step(
        ("authors_draws", "kde_subsample"), "our random pairs, and a KDE of all training targets"
    ),
    "range": Step(("test_range",), "the target's range from the training labels alone"),
    "line": Step(
        ("least_squares_line",), "RA's line by absolute error, not least squares", ("RA",)
    ),
    "lambda": Step(("small_lambda",), "the appendix's λ for RA, not the smaller one", ("RA",)),
    "early stop": Step(("early_stop",), "TT run to convergence", ("TT",)),
    "class scores": Step(
        ("class_scores",), "SVMRank scores by its margin, not by the class", ("SVMRank",)
    ),
    "argsort": Step(
        ("argsort",), "SVMRank takes the ranks, not their inverse permutation", ("SVMRank",)
    ),
    "solver": Step(
        ("raw_svm",), "a converged SVM, with a squared hinge on whitened features", ("SVMRank",)
    ),
}
