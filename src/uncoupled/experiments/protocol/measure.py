"""The default measure: it fits each method under each setting, and scores it or says why not."""

import logging
from collections.abc import Iterator
from functools import partial
from typing import Any

from uncoupled.experiments.common import FAILED, TIMEOUT, Record, WorkflowProblem, failure_message
from uncoupled.experiments.protocol.case import Case
from uncoupled.experiments.protocol.fitting import Fit, fit_key, fitted, reason_to_skip
from uncoupled.experiments.protocol.isolation import TimedOut, describe, isolated
from uncoupled.experiments.protocol.metrics import has_copy, score, score_without_copies
from uncoupled.experiments.protocol.trial import Labels, Trial, stream
from uncoupled.experiments.settings.model import Method

log = logging.getLogger(__name__)

LatestFits = dict[str, tuple[object, Fit]]
"""Each method's latest fit with its `fit_key`. A next setting with the same key reuses the fit."""


def measure(case: Case) -> Iterator[Record]:
    """Yield a row of the runs for each setting and method."""
    latest_fits: LatestFits = {}
    for name, trial, labels in case.trials():
        setting = Setting(case, name, trial, labels, latest_fits)
        for label in case.methods:
            row = {"dataset": case.dataset, "method": label, "seed": case.seed, "setting": name}
            log.info("dataset %(dataset)s, method %(method)s, seed %(seed)s, %(setting)s", row)
            try:
                row |= setting.outcome(label)
            except (Exception, SystemExit) as error:
                row["status"] = TIMEOUT if isinstance(error, TimedOut) else FAILED
                row["reason"] = describe(error)
                if case.on_failure == "stop":
                    raise WorkflowProblem(failure_message(row)) from error
                log.exception("This failure is recorded.")
            yield row | setting.description()


class Setting:
    """One setting of a case, in which each method is fitted in turn."""

    def __init__(
        self, case: Case, name: str, trial: Trial, labels: Labels, latest_fits: LatestFits
    ) -> None:
        self.case = case
        self.condition = case.conditions[name]
        self.trial = trial
        self.labels = labels
        self.latest_fits = latest_fits
        can_have_copies = self.condition.scored == "new" and not case.synthetic
        self.is_copy = has_copy(trial.X_test, trial.X) if can_have_copies else None

    def description(self) -> Record:
        """The columns of the runs that describe this setting."""
        condition = self.condition
        return {
            "n_pairs": condition.n_pairs if condition.is_chosen else len(self.trial.pairs),
            "n_targets": len(self.trial.targets),
            "n_known": len(self.trial.known),
            "flip": condition.flip,
            "per_item": condition.per_item,
            # Generated test rows never overlap.
            "test_share": 0 if self.case.synthetic else condition.test_share,
        }

    def outcome(self, label: str) -> Record:
        """A method's scores, or the `reason` why it cannot take part."""
        method = self.case.methods[label].varied(self.condition.params)
        if self.condition.has_exact_judges and not self.case.is_survey:
            method = method.with_exact_judges()
        random_state = int(stream(self.case.seed, "fit").integers(2**31))
        model = method(random_state=random_state)
        reason = reason_to_skip(method, model, self.trial, self.condition)
        if reason:
            return {"reason": reason}
        fit_and_score = partial(self._fit_and_score, label, method, model)
        # Only another process can be stopped in time, or crash without ending the job.
        if method.timeout or self.case.on_failure == "record":
            return isolated(fit_and_score, method.timeout)
        return fit_and_score()

    def _fit_and_score(self, label: str, method: Method, model: Any) -> Record:
        fit = self._fit_or_reuse(label, method, model)
        scores, predictions = score(
            fit.model,
            self.trial,
            self.labels,
            self.condition,
            self.case.metrics,
            is_synthetic=self.case.synthetic is not None,
        )
        scores["seconds"] = round(fit.seconds + scores["seconds"], 5)
        scores["converged"] = fit.converged
        if self.is_copy is not None:
            scores |= score_without_copies(predictions, self.is_copy)
        if self.case.save_predictions and self.labels.test_rows is not None:
            dataset_rows = self.labels.test_rows[predictions.rows]
            scores["predictions"] = predictions._replace(rows=dataset_rows)
        return scores

    def _fit_or_reuse(self, label: str, method: Method, model: Any) -> Fit:
        key = fit_key(method, model, self.trial, self.condition)
        if label in self.latest_fits:
            latest_key, latest_fit = self.latest_fits[label]
            if latest_key == key:
                return latest_fit
        fit = fitted(method, model, self.trial, self.labels, self.condition, self.case.seed)
        self.latest_fits[label] = (key, fit)
        return fit
