"""The fit steps: some methods on one dataset, for a block of seeds. Each writes all its rows, or none."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from importlib import import_module

import numpy as np

from uncoupled.experiments.common import Config, WorkflowProblem
from uncoupled.experiments.protocol.runs import write_rows
from uncoupled.experiments.protocol.scoring import score, varied
from uncoupled.experiments.protocol.split import read_processed
from uncoupled.experiments.protocol.trial import Labels, Trial
from uncoupled.experiments.studies.case import Case

log = logging.getLogger(__name__)


def fit(
    trials: Iterable[tuple[int, Trial, Labels]],
    *,
    dataset: str,
    methods: dict[str, Config],
    conditions: dict[str, Config],
    metrics: list[Config],
    out: str,
) -> None:
    rows: list[Config] = []
    last: dict[str, tuple[object, Config]] = {}
    for seed, trial, labels in trials:
        condition, is_real = conditions[trial.setting], trial.exact_marginal is None
        row = {"dataset": dataset, "setting": trial.setting, "seed": seed, "flip": condition["flip"]}
        row |= {
            "n_pairs": len(trial.pairs),
            "n_targets": len(trial.targets),
            "per_item": condition.get("per_item"),
        }
        row["test_share"] = condition["test_share"] if is_real else 0  # Generated test rows never overlap.
        for label, declared in methods.items():
            method = varied(declared, condition.get("params", {}))
            coverage = condition["coverage"] if is_real else None
            # The comparisons mean nothing to a supervised method, so one fit serves many settings.
            inputs = (seed, method, coverage, len(trial.X), len(trial.X_test))
            if not (method["supervised"] and label in last and last[label][0] == inputs):
                name = f"dataset {dataset}, method {label}, seed {seed}, setting {trial.setting}"
                with _naming_a_failure(name):
                    scores = score(method, trial, labels, seed, coverage, metrics)
                log.info("%s: MSE %.6g, %.4f CPU-seconds", name, scores["mse"], scores.pop("seconds"))
                last[label] = inputs, scores
            rows.append(row | {"method": label} | last[label][1])
    write_rows(out, rows)


def fit_study(
    table: str | None = None, *, study: str, dataset: str, seeds: list[int], out: str, **case: Config
) -> None:
    """Without a `table`, the study generates the data of each of its scenarios."""
    _, X, y = read_processed(table) if table else ([], np.empty((0, 0)), np.empty(0))
    rows: list[Config] = []
    if len(y) or not table:
        module = import_module(f"{study}.measure")
        for name in [dataset] if table else module.SCENARIOS:
            for seed in seeds:
                with _naming_a_failure(f"dataset {name}, seed {seed}"):
                    measured = module.measure(Case(name, X.copy(), y.copy(), seed, **case))
                    rows += ({"dataset": name, "seed": seed} | row for row in measured)
    write_rows(out, rows)


@contextmanager
def _naming_a_failure(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        raise WorkflowProblem(f"The fit failed for {name}: {type(error).__name__}: {error}") from error
