"""The replication itself, and a sample of the published fits."""

import numpy as np
import pandas as pd
import pytest
from project import ROOT
from steps import USUAL, prepare, run

from uncoupled.experiments import paper

# The paper's Table 2: training rows and features.
TABLE2 = {
    "housing": (404, 13),
    "diabetes": (353, 10),
    "airfoil": (1202, 5),
    "concrete": (824, 8),
    "powerplant": (7654, 4),
    "mpg": (313, 7),
    "redwine": (1279, 11),
    "whitewine": (3918, 11),
    "abalone": (3341, 10),
}
# Items, features and pairs. Two households that stand twice in one ranking are left out of it.
SURVEYS = {
    "households": (5004, 45, 99_284),
    "maths": (750, 1, 3607),
    "chemistry": (154, 4, 1550),
    "cost_of_living": (36, 0, 5880),
    "populations": (48, 0, 5880),
    "dots": (30, 0, 8700),
}
# The default run tries these two. CI adds the others, which take longer.
QUICK = ("housing", "mpg")
DATASETS = [
    pytest.param(dataset, marks=() if dataset in QUICK else pytest.mark.slow)
    for dataset in paper.DATASETS
]

pytestmark = pytest.mark.filterwarnings("ignore:.*far outside")


def prepare_or_skip(dataset):
    """Only a survey can be missing."""
    status = prepare(dataset)
    if "missing" in status:
        pytest.skip(f"{dataset} is neither in data/raw nor in a folder of UNCOUPLED_MIRROR")
    return status


def printed_mean(dataset, method):
    mean, _ = paper.cell(dataset, method)
    return mean


@pytest.mark.parametrize("dataset", DATASETS)
def test_the_methods_as_described_are_near_the_printed_table(dataset):
    means = run("table1", dataset, only_methods=["LR", "RA", "TT"]).groupby("method")["mse"].mean()
    lr, ra, tt = (printed_mean(dataset, method) for method in ("LR", "RA", "TT"))
    _, _, decimals = lr.partition(".")
    assert round(means["LR"], len(decimals)) == float(lr)
    assert means["TT"] == pytest.approx(float(tt), rel=0.05)
    # On abalone the authors' least-squares line is worth 7.7%, as the ladder shows.
    assert means["RA"] == pytest.approx(float(ra), rel=0.08 if dataset == "abalone" else 0.05)
    split = np.load("splits.npz")
    assert split["features"][split["0/protocol/rows"]].shape == TABLE2[dataset]


@pytest.mark.parametrize("survey", SURVEYS)
def test_a_survey_is_whole_and_its_judges_beat_chance(survey):
    status = prepare_or_skip(survey)
    pairs = np.load("survey.npz")["pairs"]
    assert (status["rows"], status["d"], len(pairs)) == SURVEYS[survey]
    winners, losers = pd.read_csv("table.csv").iloc[:, -1].to_numpy()[pairs.T]
    assert 0.6 < np.mean(winners > losers) < 0.9


@pytest.mark.parametrize("dataset", DATASETS)
def test_a_fit_of_our_own_method_is_as_published(dataset):
    assert_as_published("beyond", dataset, ["CR", "CR-linear"])


@pytest.mark.parametrize(
    ("experiment", "dataset", "methods"),
    [
        ("beyond", "mpg", ["Logistic", "Rank-trees", "Ensemble"]),
        ("surveys", "chemistry", ["RA", "CR", "Bradley-Terry", "Ridge-known"]),
        ("surveys", "dots", ["CR", "Bradley-Terry"]),
        pytest.param("surveys", "households", ["TT"], marks=pytest.mark.slow),
    ],
)
def test_a_sample_of_the_other_fits_is_as_published(experiment, dataset, methods):
    assert_as_published(experiment, dataset, methods)


def assert_as_published(experiment, dataset, methods):
    """`verify` leaves these fits to `verify_full`, which takes too long for CI."""
    prepare_or_skip(dataset)
    keys = ["dataset", "method", "setting", "seed"]
    measures = ["mse", "coverage", "width", "leak"]
    seed = list(USUAL.datasets).index(dataset) % 10
    ours = run(experiment, dataset, only_methods=methods, seeds=[seed]).set_index(keys)[measures]
    published = pd.read_csv(ROOT / f"results/published/runs/{experiment}.csv", index_col=keys)
    assert ours["mse"].count() >= len(methods)
    expected = published.loc[ours.index, measures]
    np.testing.assert_allclose(ours, expected, rtol=USUAL.verify_tolerance)
