"""The `Case`, which is what an experiment's `measure` is given: one dataset and one seed."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from uncoupled.arrays import Floats, Indices
from uncoupled.experiments.protocol.judges import judged_pairs
from uncoupled.experiments.protocol.trial import Labels, Trial, known_rows, stream, tie_details
from uncoupled.experiments.settings.model import Condition, Method, Metric, Synthetic

Arrays = dict[str, np.ndarray]


@dataclass
class Case:
    """One dataset and one seed of an experiment.

    Parameters
    ----------
    dataset : str
        The name of the dataset, or of the generated problem.
    seed : int
        The seed of the split, and of every other random draw.
    methods : dict of str to Method
        The methods to measure, by label. Calling one builds its estimator.
    conditions : dict of str to Condition
        The values of the protocol's keys in each of the experiment's settings, by name.
    metrics : list of Metric
        The user's own metrics.
    params : dict
        The experiment's `params`.
    X : ndarray of shape (n_rows, n_features)
        The features of all rows, in the file's order. It is empty where the data is generated.
    y : ndarray of shape (n_rows,)
        The targets of those rows.
    splits : mapping of str to ndarray
        The arrays of the split step, which `trials` reads.
    synthetic : Synthetic or None
        The sizes of the problem, where the data is generated.
    on_failure : {"stop", "record"}
        What the config asks for when a fit fails.
    save_predictions : bool
        Whether the config asks for the predictions.
    """

    dataset: str
    seed: int
    methods: dict[str, Method]
    conditions: dict[str, Condition]
    metrics: list[Metric] = field(default_factory=list)
    params: dict[str, Any] = field(default_factory=dict)
    X: Floats = field(default_factory=lambda: np.empty((0, 0)))
    y: Floats = field(default_factory=lambda: np.empty(0))
    splits: Mapping[str, np.ndarray] = field(default_factory=dict)
    synthetic: Synthetic | None = None
    on_failure: str = "stop"
    save_predictions: bool = False

    @property
    def is_survey(self) -> bool:
        """Whether the verdicts are real people's."""
        return "survey/pairs" in self.splits

    @property
    def protocol(self) -> Condition:
        """The first of the `conditions`, which is the only one unless the experiment varies."""
        return next(iter(self.conditions.values()))

    def trials(self) -> Iterator[tuple[str, Trial, Labels]]:
        """Go through the settings, leaving out any for which the dataset is too small.

        Yields
        ------
        setting : str
            The setting's name.
        trial : Trial
            All that an uncoupled method may see.
        labels : Labels
            The true targets of the training and test rows.
        """
        if self.synthetic:
            return self._generated_trials(self.synthetic)
        return self._stored_trials()

    def _stored_trials(self) -> Iterator[tuple[str, Trial, Labels]]:
        for setting, condition in self.conditions.items():
            split = self._arrays_under(f"{self.seed}/{setting}/")
            if split:
                test_rows = split["test_rows"]
                labels = Labels(self.y[split["rows"]], self.y[test_rows], test_rows)
                yield setting, self._stored_trial(split, condition), labels

    def _stored_trial(self, split: Arrays, condition: Condition) -> Trial:
        rows = split["rows"]
        survey = self._arrays_under("survey/")
        if survey:
            pairs, details = _verdicts_among(rows, survey, n_items=len(self.y))
        else:
            pairs = split["pairs"]
            details = {"ties": split["ties"]} if "ties" in split else {}
        targets = split["targets"]
        has_other_targets = condition.n_targets or condition.marginal_shift
        return Trial(
            X=self.X[rows],
            pairs=pairs,
            details=details,
            targets=targets,
            is_census=not has_other_targets and len(targets) == len(rows),
            known=dict(zip(split["known"].tolist(), split["known_values"].tolist(), strict=True)),
            X_test=self.X[split["test_rows"]],
            bandwidth=float(split["bandwidth"]),
        )

    def _arrays_under(self, prefix: str) -> Arrays:
        keys = [key for key in self.splits if key.startswith(prefix)]
        return {key.removeprefix(prefix): self.splits[key] for key in keys}

    def _generated_trials(self, sizes: Synthetic) -> Iterator[tuple[str, Trial, Labels]]:
        """Generated data is quicker to draw again than to store."""
        from uncoupled.experiments.protocol.synthetic import draw  # It loads SciPy's distributions.

        n_train = sizes.n_unlabeled
        rng = stream(self.seed, "data")
        X, y, exact = draw(self.dataset, n_train + sizes.n_test, sizes.d, sizes.noise, rng)
        # A method that takes a sample gets the exact marginal too, as evenly spaced quantiles.
        quantiles = exact.ppf((np.arange(n_train) + 0.5) / n_train)
        for setting, condition in self.conditions.items():
            n_rows = condition.n_unlabeled or n_train
            if n_rows > n_train or 2 * condition.n_known > n_rows:
                continue
            pairs, ties = judged_pairs(y[:n_rows], condition, self.seed)
            known = known_rows(n_rows, condition.n_known, self.seed)
            shift = condition.marginal_shift * exact.std()
            trial = Trial(
                X=X[:n_rows],
                pairs=pairs,
                details=tie_details(ties),
                targets=quantiles + shift,
                is_census=False,
                known={int(row): float(y[row]) for row in known},
                X_test=X[n_train:],
                exact_marginal=exact.dist(*exact.args, **exact.kwds, loc=shift) if shift else exact,
            )
            yield setting, trial, Labels(y[:n_rows], y[n_train:])


def _verdicts_among(rows: Indices, survey: Arrays, n_items: int) -> tuple[Indices, Arrays]:
    """A survey's pairs as positions in `rows`, and their details.

    Every verdict on an item that is not among the rows is withheld.
    """
    position_of_item = np.full(n_items, -1)
    position_of_item[rows] = np.arange(len(rows))
    pairs = position_of_item[survey["pairs"]]
    is_kept = (pairs >= 0).all(axis=1)
    details = {
        name: values[is_kept] for name, values in survey.items() if name not in ("pairs", "groups")
    }
    return pairs[is_kept], details
