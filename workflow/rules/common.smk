# The functions that give the rules their inputs and params, and that speak at the end of a run.

import sys
from pathlib import Path

from uncoupled.experiments.common import read_json
from uncoupled.experiments.datasets.download import dropped_note, missing_note
from uncoupled.experiments.jobs import Bundle
from uncoupled.experiments.predictions import SUFFIX as PREDICTIONS_SUFFIX
from uncoupled.experiments.settings.consistency import reasons_not_to_publish


def run_sources(wildcards):
    """The files that a job watches, if it may depend on any code of the run."""
    return PLAN.run_sources()


def datasets_of_fit(wildcards):
    """The slugs of the datasets that share a fit job."""
    return tuple(wildcards.datasets.split("+"))


def split_files(pattern):
    """An input function for a fit job's splits or labels. Generated data has neither."""

    def files(wildcards):
        design = PLAN.split_of(wildcards.design)
        if design is None:
            return []
        return expand(pattern, design=design, dataset=datasets_of_fit(wildcards))

    return files


def fit_bundle(wildcards):
    """What a fit job measures."""
    design = wildcards.design
    batch = wildcards.batch
    datasets = datasets_of_fit(wildcards)
    # A cluster's job reads the config and the code again, and they may have changed.
    if wildcards.digest != PLAN.fit_digest(design, datasets, batch):
        sys.exit(
            "Error: the settings, code or data of a fit have changed since it was planned."
            " Run the command again."
        )
    return Bundle([PLAN.job(design, dataset, batch, wildcards.block) for dataset in datasets])


def fit_sources(wildcards):
    """The files that a fit job watches. They are the same for each of its datasets."""
    first_dataset, *_ = datasets_of_fit(wildcards)
    return PLAN.fit_sources(wildcards.design, first_dataset, wildcards.batch)


def fit_files(wildcards):
    """The scores of all the fit jobs of an experiment."""
    files_by_dataset = PLAN.fits(wildcards.experiment)
    return sorted({file for files in files_by_dataset.values() for file in files})


def fit_prediction_files(wildcards):
    """The predictions of those same jobs."""
    return [file.removesuffix(".csv") + PREDICTIONS_SUFFIX for file in fit_files(wildcards)]


def file_rows(wildcards):
    """For each dataset of an experiment, the file of its rows' positions in the original."""
    datasets = PLAN.datasets_of(wildcards.experiment)
    return {name: FILE_ROWS.format(dataset=slug) for slug, name in datasets.items()}


def methods_to_keep(wildcards):
    """The methods whose rows an experiment takes from its fit jobs. None stands for all rows."""
    experiment = SETTINGS.experiments[wildcards.experiment]
    return experiment.methods if experiment.has_default_measure else None


def runs_of(names):
    """The runs of those of the experiments that measure anything."""
    return [f"{RESULTS}/runs/{name}.csv" for name in names if SETTINGS.experiments[name].measure]


def predictions_of(names):
    """The predictions of those of the experiments that save them."""
    saving = [name for name in names if SETTINGS.saves_predictions(name)]
    return [f"{RESULTS}/predictions/{name}.parquet" for name in saving]


def results_of(names):
    """All the files of these experiments. The rules in present.smk must have been defined."""
    return [file for name in names for file in RESULTS_OF_EXPERIMENT[name]]


def full_report_if_publishable(wildcards):
    """The input of `publish`. As an input function, it can refuse before any fit is made."""
    reasons = reasons_not_to_publish(SETTINGS, DEFAULT_SETTINGS)
    if reasons:
        sys.exit(f"Error: publish needs a complete run, but {'; '.join(reasons)}.")
    return rules.extend_report.output


def print_summary():
    """Print the report's summary, if this run has written it."""
    summary = Path(RESULTS, "summary.txt")
    if summary.exists() and summary.stat().st_mtime > STARTED:
        print(summary.read_text(encoding="utf-8"), end="", flush=True)


def print_gaps_in_the_data():
    """Say which datasets are missing, and how many rows the user's own have lost."""
    statuses = {
        name: read_json(STATUS.format(dataset=slug)) for slug, name in PLAN.datasets.items()
    }
    own = {name: statuses[name] for name in statuses if name not in DEFAULT_SETTINGS.datasets}
    for note in (dropped_note(own), missing_note(statuses)):
        if note:
            print(f"\n{note}", file=sys.stderr)
