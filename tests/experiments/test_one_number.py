"""docs/workflow.md follows one number of Table 1, and its code must give that number."""

import re
from pathlib import Path

import pandas as pd
import pytest
from project import ROOT
from steps import run


def test_the_manuals_code_repeats_the_published_fit():
    run("table1", "mpg", seeds=1, only_methods=["RA"])
    folder = Path("results/splits/protocol")
    folder.mkdir(parents=True)
    Path("splits.npz").rename(folder / "mpg.npz")
    Path("labels.npz").rename(folder / "mpg.labels.npz")
    page = (ROOT / "docs/workflow.md").read_text(encoding="utf-8")
    (code,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    variables = {}
    exec(code, variables)
    published = pd.read_csv(ROOT / "results/published/runs/table1.csv")
    (expected,) = published.query("dataset == 'mpg' and method == 'RA' and seed == 0")["mse"]
    assert variables["mse"] == pytest.approx(expected, rel=1e-5)
    assert f"{expected:.2f}" in code
