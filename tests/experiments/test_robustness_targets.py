"""CR meets the robustness study's targets on a few small surveys of each kind."""

import pandas as pd
import pytest

from uncoupled.experiments.studies.case import Case
from uncoupled.experiments.studies.robustness.measure import measure
from uncoupled.experiments.studies.robustness.scenarios import SCENARIOS
from uncoupled.experiments.studies.robustness.verdicts import verdicts

AUTO = {"CR": {"import": "uncoupled.CalibratedRanking", "params": {}}}
LINEAR = {"CR-linear": {"import": "uncoupled.CalibratedRanking", "params": {"regressor": "linear"}}}
SIZES = {"n_items": 150, "n_fresh": 500}
# Three small surveys measure a share only so well. The study itself allows nothing.
SAMPLING_ERROR = 0.04


@pytest.mark.parametrize(
    "methods",
    [pytest.param(LINEAR, id="linear"), pytest.param(AUTO | LINEAR, id="both", marks=pytest.mark.slow)],
)
@pytest.mark.parametrize("scenario", SCENARIOS)
def test_no_target_is_missed_by_more_than_sampling_error(scenario, methods):
    # Repeated rows keep the study's size. With 30 distinct rows and 20 features, coverage is only 77%.
    sizes = {} if scenario == "repeated rows" else SIZES
    rows = [
        {"dataset": name} | row
        for name in ([scenario, "clean"] if scenario == "one wild cell" else [scenario])
        for seed in range(100, 103)
        for row in measure(Case(name, None, None, seed, methods, {"coverage": 0.9}, sizes))
    ]
    found = verdicts(pd.DataFrame(rows), 0.9)
    assert found["metric"].nunique() >= 3
    near = found["measured"].between(found["low"] - SAMPLING_ERROR, found["high"] + SAMPLING_ERROR)
    assert near[found["verdict"] == "missed"].all(), found[~near].to_string()
    if scenario in ("pure noise", "unlinked groups", "one wild cell"):
        assert all(row["named"] for row in rows if row["dataset"] == scenario)
