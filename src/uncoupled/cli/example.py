"""`uncoupled example` writes files to try, and can simulate a judge who fills in sheets.

The items are the patients of scikit-learn's diabetes data.
"""

import shlex
import sys
import zlib
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.datasets import load_diabetes

from uncoupled.arrays import Floats, Indices
from uncoupled.atomic import write_text
from uncoupled.cli.sheet import read_blank_sheet
from uncoupled.cli.terminal import say
from uncoupled.files.errors import InputError, counted, shown
from uncoupled.files.items import read_items
from uncoupled.files.output import write_csv
from uncoupled.files.tables import read_table

N_COMPARISONS = 2000
JUDGE_ERROR = 0.4  # The sd of the judge's error on a difference, in sds of the target.

_ABOUT = f"""\
The patients are real: the diabetes data of Efron, Hastie, Johnstone and Tibshirani (2004).
The comparisons are simulated from their disease progression, by a judge who sometimes errs.

  items.csv        442 patients, with ten measurements each
  comparisons.csv  {N_COMPARISONS:,} simulated verdicts on whose disease progressed further
  marginal.csv     the progression scores, sorted, so that they do not say whose they are
  truth.csv        each patient's score, only for checking the estimates
"""
_FILE_OF_FLAG = {
    "--items": "items.csv",
    "--comparisons": "comparisons.csv",
    "--marginal": "marginal.csv",
    "--out": "estimates.csv",
}


def example(options: Namespace) -> None:
    """Write the example's files or, with --answer, fill in blank sheets."""
    if options.answer:
        for sheet in options.answer:
            _fill_in(sheet, options.folder)
    else:
        _write_files(options.folder)
        say(f"{_ABOUT}\nTry:\n\n  {_first_command(options.folder)}", sys.stdout)


def _write_files(folder: Path) -> None:
    texts = {
        folder / name: table.to_csv(index=False, lineterminator="\n")
        for name, table in _tables().items()
    }
    texts[folder / "README.txt"] = _ABOUT
    for path, text in texts.items():
        is_unchanged = path.is_file() and path.read_text("utf-8", "replace") == text
        if path.exists() and not is_unchanged:
            raise InputError(
                f"{path} exists, and is not the example's. Choose a new or empty folder."
            )
    for path, text in texts.items():
        write_text(path, text)


def _first_command(folder: Path) -> str:
    command = ["uncoupled", "estimate"]
    for flag, name in _FILE_OF_FLAG.items():
        path = str(folder / name)
        if path.startswith("-"):  # It would be taken for a flag.
            path = f"./{path}"
        command += [flag, path]
    return shlex.join(command)


def _tables() -> dict[str, pd.DataFrame]:
    features, progression = load_diabetes(return_X_y=True, as_frame=True, scaled=False)
    target = progression.to_numpy()
    n_items = len(target)
    ids = np.array([f"{row + 1:03d}" for row in range(n_items)])

    rng = np.random.default_rng(0)
    left = rng.integers(n_items, size=N_COMPARISONS)
    right = (left + rng.integers(1, n_items, size=N_COMPARISONS)) % n_items
    left_wins = _simulate_judge(target, left, right, rng)
    winners = np.where(left_wins, left, right)
    losers = np.where(left_wins, right, left)
    return {
        "items.csv": pd.DataFrame({"id": ids, **features}),
        "comparisons.csv": pd.DataFrame({"winner": ids[winners], "loser": ids[losers]}),
        "marginal.csv": pd.DataFrame({"progression": np.sort(target)}),
        "truth.csv": pd.DataFrame({"id": ids, "progression": target}),
    }


def _fill_in(name: str, folder: Path) -> None:
    """Answer a sheet from `uncoupled suggest`, as the judge of the example's comparisons would."""
    truth = read_items(read_table(folder / "truth.csv"))
    sheet = read_blank_sheet(Path(name))
    if sheet is None:
        raise InputError(f"{name} is not a blank sheet. Write one with uncoupled suggest.")
    ids = sheet[["left", "right"]].to_numpy().ravel()
    rows = truth.index.get_indexer(pd.Index(ids))
    strangers = ids[rows < 0]
    if len(strangers):
        raise InputError(f"{name}: {shown(strangers[0])} is not one of the example's patients.")

    rng = np.random.default_rng(zlib.crc32(rows.tobytes()))  # Each sheet has errors of its own.
    left, right = rows.reshape(-1, 2).T
    left_wins = _simulate_judge(truth.table.numbers("progression"), left, right, rng)
    sheet["winner"] = np.where(left_wins, sheet["left"], sheet["right"])
    write_csv(sheet, name)
    say(f"A simulated judge has answered {counted(len(sheet), 'pair')} in {name}.", sys.stdout)


def _simulate_judge(
    target: Floats, left: Indices, right: Indices, rng: np.random.Generator
) -> NDArray[np.bool_]:
    """Whether the judge takes the left item of each pair for the larger."""
    errors = rng.normal(0, JUDGE_ERROR * target.std(), len(left))
    return target[left] - target[right] > errors
