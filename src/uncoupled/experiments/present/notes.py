"""Word the footnotes that several tables share, so that they say the same thing the same way."""

import pandas as pd

from uncoupled.experiments.common import listed
from uncoupled.experiments.present.outputs import percent
from uncoupled.experiments.present.results import Results

TUNED_NOTE = (
    "§ marks a method whose constants were partly chosen on this data, so the result may flatter"
    " it."
)


def name_of_test(results: Results, runs: pd.DataFrame) -> str:
    """Name the test that compares the methods of these runs, and its level."""
    splits_overlap = runs["test_share"].max()
    test = "Nadeau and Bengio's corrected t-test" if splits_overlap else "a paired t-test"
    name = f"{test} over the seeds, at {percent(results.settings.significance)}"
    if runs["seed"].nunique() == 1:
        return f"{name}; with one seed it finds no difference"
    return name


def bold_note(results: Results, runs: pd.DataFrame) -> str:
    """Explain the bold type of `scores.method_grid`."""
    return (
        "Bold marks the best method without labels, and those that follow it until one is"
        f" significantly worse ({name_of_test(results, runs)})."
    )


def supervised_note(results: Results, runs: pd.DataFrame) -> str:
    """Name the methods that are fitted with labels. Empty if there are none."""
    supervised = results.supervised_in(runs)
    if not supervised:
        return ""
    verb = "is" if len(supervised) == 1 else "are"
    return f"{listed(supervised)} {verb} fitted with labels."


def confidence(results: Results) -> str:
    """The level of the intervals that go with the run's tests, such as "95%"."""
    return percent(1 - results.settings.significance)
