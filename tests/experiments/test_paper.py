"""The replication itself, on each dataset that is present: the workflow's steps, called directly."""

import os
from contextlib import chdir
from pathlib import Path

import pandas as pd
import pytest
from project import ROOT

from uncoupled.experiments import fit, paper, plan, split
from uncoupled.experiments.datasets import download, preprocess
from uncoupled.experiments.datasets.raw import RAW_DIR
from uncoupled.experiments.settings import load_settings

SETTINGS = load_settings(ROOT, {}, ["."])
TABLE2 = {
    **{"housing": (404, 13), "diabetes": (353, 10), "airfoil": (1202, 5), "concrete": (824, 8)},
    **{"powerplant": (7654, 4), "mpg": (313, 7), "redwine": (1279, 11), "whitewine": (3918, 11)},
    "abalone": (3341, 10),
}


class Replication:
    def __init__(self, name, folder):
        self.name, self.folder = name, folder
        self.design = {"seeds": SETTINGS["seeds"], "conditions": plan.conditions_of(SETTINGS, "protocol")}
        self.design |= {"dataset": name, "splits": folder / "splits.npz", "labels": folder / "labels.npz"}
        dataset, status, table = SETTINGS["datasets"][name], folder / "status.json", folder / "table.csv"
        mirror = Path(os.environ.get("UNCOUPLED_MIRROR") or ROOT / RAW_DIR).resolve()
        with pytest.MonkeyPatch.context() as patch, chdir(folder):
            patch.setenv("UNCOUPLED_OFFLINE", "1")
            patch.setenv("UNCOUPLED_MIRROR", str(mirror))
            download.run(name=name, dataset=dataset, download=SETTINGS["download"], out=status)
            if '"missing"' in status.read_text():
                pytest.skip(f"{name} is neither in data/raw nor in the folder UNCOUPLED_MIRROR")
            preprocess.run(name=name, dataset=dataset, status=status, out=table)
        split.run(
            test_share=SETTINGS["test_share"], bandwidths=SETTINGS["bandwidths"], table=table, **self.design
        )

    def beside_printed(self, label):
        out = self.folder / "fits.csv"
        fit.run(label=label, method=SETTINGS["methods"][label], coverage=None, out=out, **self.design)
        return pd.read_csv(out)["mse"].mean(), paper.printed(self.name, label)[0]


@pytest.fixture(scope="module", params=paper.DATASETS)
def replication(request, tmp_path_factory):
    return Replication(request.param, tmp_path_factory.mktemp(request.param))


def test_table2_is_the_papers(replication):
    _, trial, _ = next(
        split.stored_trials(replication.design["splits"], replication.design["labels"], [0], ["protocol"])
    )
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
