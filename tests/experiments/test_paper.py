"""The replication itself, on each dataset that is present: the workflow's steps, called directly."""

import os
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from project import ROOT

from uncoupled.experiments import paper
from uncoupled.experiments.config.design import conditions_of
from uncoupled.experiments.config.settings import load_settings
from uncoupled.experiments.datasets.download import download
from uncoupled.experiments.datasets.preprocess import preprocess
from uncoupled.experiments.datasets.raw import RAW_DIR
from uncoupled.experiments.protocol.fit import fit
from uncoupled.experiments.protocol.split import split, stored_trials

SETTINGS = load_settings(ROOT, {}, ["."])
TABLE2 = {
    **{"housing": (404, 13), "diabetes": (353, 10), "airfoil": (1202, 5), "concrete": (824, 8)},
    **{"powerplant": (7654, 4), "mpg": (313, 7), "redwine": (1279, 11), "whitewine": (3918, 11)},
    "abalone": (3341, 10),
}


CONDITIONS = conditions_of(SETTINGS, "protocol")


class Replication:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.files = {"splits": folder / "splits.npz", "labels": folder / "labels.npz"}
        dataset, status, table = SETTINGS["datasets"][name], folder / "status.json", folder / "table.csv"
        mirror = Path(os.environ.get("UNCOUPLED_MIRROR") or ROOT / RAW_DIR).resolve()
        with pytest.MonkeyPatch.context() as patch, chdir(folder):
            patch.setenv("UNCOUPLED_OFFLINE", "1")
            patch.setenv("UNCOUPLED_MIRROR", str(mirror))
            downloaded = download(name, dataset, SETTINGS["download"])
            preprocess(name=name, dataset=dataset, downloaded=downloaded, table=table, status=status)
        if '"missing"' in status.read_text():
            pytest.skip(f"{name} is neither in data/raw nor in the folder UNCOUPLED_MIRROR")
        split(seeds=SETTINGS["seeds"], conditions=CONDITIONS, built_in=True, table=table, **self.files)

    def trials(self, seeds):
        return stored_trials(**self.files, seeds=seeds, settings=CONDITIONS)

    def runs(self, label, seeds=SETTINGS["seeds"]):
        methods, out = {label: SETTINGS["methods"][label]}, self.folder / "fits.csv"
        fit(
            self.trials(seeds), dataset=self.name, methods=methods, conditions=CONDITIONS, metrics=[], out=out
        )
        return pd.read_csv(out)

    def beside_printed(self, label):
        return self.runs(label)["mse"].mean(), paper.printed(self.name, label)[0]


@pytest.fixture(scope="module", params=paper.DATASETS)
def replication(request, tmp_path_factory):
    return Replication(request.param, tmp_path_factory.mktemp(request.param))


def test_table2_is_the_papers(replication):
    _, trial, _ = next(replication.trials([0]))
    assert trial.X.shape == TABLE2[replication.name]


def test_lr_equals_the_printed_mean_to_its_last_digit(replication):
    ours, printed = replication.beside_printed("LR")
    assert round(ours, len(printed.partition(".")[2])) == float(printed)


def test_tt_is_within_five_percent(replication):
    ours, printed = replication.beside_printed("TT")
    assert ours == pytest.approx(float(printed), rel=0.05)


def test_ra_is_within_five_percent(replication):
    released = replication.name in ("redwine", "whitewine", "abalone")
    ours, printed = replication.beside_printed("RA-released" if released else "RA")
    assert ours == pytest.approx(float(printed), rel=0.05)


def test_a_sample_of_crs_fits_is_as_published(replication):
    """`verify` leaves CR to `verify_full`, which takes too long for CI."""
    seeds, measures = (
        [paper.DATASETS.index(replication.name)],
        ["mse", "coverage", "width", "leak", "accuracy"],
    )
    published = pd.read_csv(ROOT / "results/published/runs/beyond.csv").set_index(
        ["dataset", "method", "seed"]
    )
    for label in ("CR", "CR-linear"):
        ours = replication.runs(label, seeds).loc[0, measures]
        theirs = published.loc[(replication.name, label, *seeds), measures]
        assert dict(ours) == pytest.approx(dict(theirs), rel=SETTINGS["verify_tolerance"])
