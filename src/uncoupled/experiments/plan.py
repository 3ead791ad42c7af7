"""The plan of a run: which jobs each experiment needs, and what each job is given.

The path of a fit job's output, `fits/DESIGN/DATASETS/BATCH.DIGEST.BLOCK.csv`, has these parts:

design
    Experiments that share their splits and fits. Those that change nothing of the protocol share
    the design `protocol`. Any other experiment is a design of its own name.
datasets
    One dataset, or a bundle of the paper's datasets that are quick enough to share a job.
batch
    The methods that share the job.
digest
    A hash of the job's settings, data and code, so that a change to any of them asks for a new job.
block
    The job's share of the seeds, such as `2of5`.

In paths and in the arguments of `Plan`, a dataset or a batch goes by its slug: see `slugs`.
"""

import math
import re
from collections.abc import Iterable
from functools import cache
from pathlib import Path
from typing import Any

from uncoupled.experiments import paper
from uncoupled.experiments.common import digest
from uncoupled.experiments.jobs import Job
from uncoupled.experiments.settings.consistency import FIT_KEYS
from uncoupled.experiments.settings.model import (
    MEASURE,
    PROTOCOL,
    Condition,
    Dataset,
    Experiment,
    Method,
    Settings,
)
from uncoupled.experiments.settings.values import is_built_in
from uncoupled.experiments.sources import (
    NO_PART_IN_FITS,
    Sources,
    data_files,
    imported_by,
    our_code,
)

# Guesses at a dataset's size, which only decide how its seeds are cut into blocks.
BYTES_PER_ROW = 50
MIN_ROWS = 100
ROWS_AT_A_URL = 5000
ROWS_PER_COST = 1000  # A `cost` is the seconds that a fit to this many rows takes.

# The methods of `Plan` that many jobs call with the same arguments.
CACHED_METHODS = (
    "batches",
    "conditions",
    "data_sources",
    "data_digest",
    "split_sources",
    "split_digest",
    "fit_sources",
    "fit_digest",
    "run_sources",
    "run_digest",
)


def slugs(names: Iterable[str]) -> dict[str, str]:
    """Map a slug, which is safe as part of a path, to each name.

    A safe name is its own slug. No two slugs differ in case alone, as many disks ignore it.
    """
    names_by_slug: dict[str, str] = {}
    for name in names:
        slug = re.sub(r"[^A-Za-z0-9_-]+", "-", name)
        is_taken = any(name.lower() == other.lower() for other in names_by_slug)
        if slug != name or is_taken:
            slug = f"{slug.strip('-') or 'x'}-{digest(name)[:6]}"
        names_by_slug[slug] = name
    return names_by_slug


def parse_block(block: str) -> tuple[int, int]:
    """The number of a block, from 1, and the count of blocks: (2, 5) for `2of5`."""
    number, count = block.split("of")
    return int(number), int(count)


class Plan:
    """The jobs that some settings call for. It is made before anything is downloaded."""

    def __init__(self, settings: Settings, search_dirs: Iterable[str] = ()) -> None:
        self.settings = settings
        self.search_dirs = tuple(search_dirs)
        self.datasets = slugs(settings.datasets)
        self.designs: dict[str, list[str]] = {}  # The experiments of each design.
        for name in settings.experiments:
            self.designs.setdefault(self.design_of(name), []).append(name)
        for method in CACHED_METHODS:
            setattr(self, method, cache(getattr(self, method)))

    # What an experiment needs.

    def scope(self, full: bool) -> list[str]:
        """The experiments of the default target, or of the target `full`."""
        experiments = self.settings.experiments
        chosen = {name for name, experiment in experiments.items() if full or experiment.default}
        if self.settings.ranks.experiment in chosen:
            chosen.add("ranks")
        return [name for name in experiments if name in chosen]

    def design_of(self, name: str) -> str:
        """The design whose fits an experiment uses."""
        experiment = self.settings.experiments[name]
        fits_like_table1 = experiment.has_default_measure and experiment.data == "datasets"
        return PROTOCOL if fits_like_table1 and _keeps_protocol(experiment) else name

    def datasets_of(self, name: str) -> dict[str, str]:
        """An experiment's datasets, by slug."""
        wanted = set(self.settings.datasets_of(name))
        return {slug: dataset for slug, dataset in self.datasets.items() if dataset in wanted}

    def cases_of(self, name: str) -> dict[str, str]:
        """An experiment's datasets, or the generated problems that stand in for them, by slug."""
        return self.datasets_of(name) or slugs(self.settings.cases_of(name))

    def fits(self, name: str) -> dict[str, list[str]]:
        """The files of an experiment's fit jobs, by dataset. Several datasets may share a file."""
        design = self.design_of(name)
        cases = self.cases_of(name)
        wanted = set(self.settings.experiments[name].methods or ())
        files: dict[str, list[str]] = {dataset: [] for dataset in cases.values()}
        for batch, labels in self.batches(design).items():
            if labels and wanted.isdisjoint(labels):
                continue  # Only other experiments of this design use it.
            for bundle in self.bundles(design, batch, list(cases)):
                folder = f"{self.settings.results_dir}/fits/{design}/{'+'.join(bundle)}"
                stem = f"{folder}/{batch}.{self.fit_digest(design, bundle, batch)}"
                for slug in bundle:
                    blocks = self.blocks(design, slug, batch)
                    files[cases[slug]] += [f"{stem}.{block}.csv" for block in blocks]
        return files

    # What the jobs of a design are given.

    def dataset(self, slug: str) -> Dataset:
        """The config's entry for a dataset."""
        return self.settings.datasets[self.datasets[slug]]

    def split_of(self, design: str) -> str | None:
        """The design whose splits this one reads, or None if it generates its data."""
        if design == PROTOCOL:
            return PROTOCOL
        if not self.datasets_of(design):
            return None
        experiment = self.settings.experiments[design]
        return PROTOCOL if _keeps_protocol(experiment) and experiment.data != "surveys" else design

    def conditions(self, design: str) -> dict[str, Condition]:
        """The protocol of each of a design's settings."""
        return self.settings.conditions_of(self._representative(design))

    def seeds(self, design: str) -> list[int]:
        """The seeds of all of a design's blocks."""
        return self.settings.seeds_of(self._representative(design))

    def batches(self, design: str) -> dict[str, list[str]]:
        """The labels of the methods in each batch. Only the default measure has several batches."""
        experiments = [self.settings.experiments[name] for name in self.designs[design]]
        wanted = {label for experiment in experiments for label in experiment.methods or ()}
        labels = [label for label in self.settings.methods if label in wanted]
        experiment = self._experiment(design)
        if not experiment.has_default_measure:
            has_nothing_to_fit = experiment.data == "paper" and not labels
            return {} if has_nothing_to_fit else {"all": labels}
        batches: dict[str, list[str]] = {}
        for label in labels:
            batches.setdefault(self._batch_name(label), []).append(label)
        return {slug: batches[name] for slug, name in slugs(batches).items()}

    def job(self, design: str, dataset: str, batch: str, block: str = "1of1") -> Job:
        """What a fit job measures on one of its datasets."""
        experiment = self._experiment(design)
        split = self.split_of(design)
        name = self.datasets[dataset] if split else self.cases_of(design)[dataset]
        is_theorem = experiment.data == "theorems"
        return Job(
            measure=experiment.measure or MEASURE,
            dataset=name,
            seeds=_seeds_in_block(self.seeds(design), block),
            methods=self._methods(design, batch),
            conditions=self.conditions(design),
            metrics=self.settings.own_metrics,
            params=self.settings.theorems[name] if is_theorem else experiment.params,
            synthetic=self.settings.synthetic if experiment.data == "synthetic" else None,
            save_predictions=self._saves_predictions(design, batch),
            split_digest=self.split_digest(split, dataset) if split else None,
        )

    def _representative(self, design: str) -> str:
        """The name of an experiment that has the design's protocol and seeds."""
        if design in self.designs:
            return self.designs[design][0]
        # No experiment fits under `protocol`, but others read its splits. Table 2 changes no key.
        return "table2"

    def _experiment(self, design: str) -> Experiment:
        return self.settings.experiments[self._representative(design)]

    def _methods(self, design: str, batch: str) -> dict[str, Method]:
        return {label: self.settings.methods[label] for label in self.batches(design)[batch]}

    def _batch_name(self, label: str) -> str:
        """A method that names no batch is alone in one, even if a batch is called like it."""
        methods = self.settings.methods
        is_taken = any(method.batch == label for method in methods.values())
        return methods[label].batch or (f"{label} alone" if is_taken else label)

    def _saves_predictions(self, design: str, batch: str) -> bool:
        """Whether one of the experiments that use this batch's fits asks for their predictions."""
        labels = set(self.batches(design)[batch])
        return any(
            self.settings.saves_predictions(name)
            for name in self.designs[design]
            if labels.intersection(self.settings.experiments[name].methods or ())
        )

    # How the work is cut into jobs. None of this changes a result.

    def rows(self, design: str, dataset: str) -> int:
        """Roughly how many rows a job works on, as far as can be told before any download."""
        if not self.split_of(design):
            is_synthetic = self.settings.experiments[design].data == "synthetic"
            return self.settings.synthetic.n_unlabeled if is_synthetic else ROWS_PER_COST
        declared = self.dataset(dataset)
        if declared.rows:
            return declared.rows
        if declared.path:
            return max(Path(declared.path).stat().st_size // BYTES_PER_ROW, MIN_ROWS)
        return ROWS_AT_A_URL

    def seconds(self, design: str, batch: str, n_rows: int) -> float:
        """A rough time for all of a batch's fits to a dataset."""
        cost_per_seed = self._experiment(design).cost or self._cost_of_methods(design, batch)
        # The time grows like the root of the rows up to 10⁵ of them, and in proportion after that.
        size_factor = max(math.sqrt(n_rows / ROWS_PER_COST), n_rows / 10_000)
        return len(self.seeds(design)) * cost_per_seed * size_factor

    def blocks(self, design: str, dataset: str, batch: str) -> list[str]:
        """The names of enough blocks of seeds for each to take about `blocks.seconds`."""
        limits = self.settings.blocks
        seconds = self.seconds(design, batch, self.rows(design, dataset))
        needed = max(math.ceil(seconds / limits.seconds), 1)
        count = min(needed, limits.max, len(self.seeds(design)))
        return [f"{number}of{count}" for number in range(1, count + 1)]

    def bundles(self, design: str, batch: str, datasets: list[str]) -> list[tuple[str, ...]]:
        """The datasets that share each job.

        A job's imports take a second or two. So where all nine of the paper's datasets are fitted
        quickly, they share jobs of up to `blocks.seconds`. Any other dataset has its own, so that
        adding it redoes no fit.
        """
        has_all_nine = set(paper.DATASETS) <= set(datasets)
        shared = paper.DATASETS if has_all_nine and self._may_share_jobs(design, batch) else ()
        bundles: list[tuple[str, ...]] = []
        seconds_left = 0.0
        for dataset in shared:
            seconds = self.seconds(design, batch, self.rows(design, dataset))
            if seconds > seconds_left:
                bundles.append(())
                seconds_left = self.settings.blocks.seconds
            bundles[-1] += (dataset,)
            seconds_left -= seconds
        return bundles + [(dataset,) for dataset in datasets if dataset not in shared]

    def _may_share_jobs(self, design: str, batch: str) -> bool:
        """Whether the time of these fits is known well enough to put several datasets in a job."""
        experiment = self._experiment(design)
        if experiment.has_default_measure:
            # By naming a batch, a method says that it is quick.
            return all(method.batch for method in self._methods(design, batch).values())
        return is_built_in(experiment.measure or "")  # We have measured its `cost`.

    def _cost_of_methods(self, design: str, batch: str) -> float:
        """A supervised method is fitted once for a seed, and another once for each set of pairs."""
        n_fits = sum(
            condition.batches if condition.is_chosen else 1
            for condition in self.conditions(design).values()
        )
        return sum(
            method.cost if method.supervised else method.cost * n_fits
            for method in self._methods(design, batch).values()
        )

    # What each step depends on. Its sources are files, and its digest adds the settings to them.

    def data_sources(self, dataset: str) -> Sources:
        """The user's files of a dataset, and the code that reads it."""
        declared = self.dataset(dataset)
        paths = [declared.path] if declared.path else []
        if declared.comparisons:
            paths += declared.comparisons["path"]
        return data_files(paths) | self._code_for({"import": declared.reader})

    def data_digest(self, dataset: str) -> str:
        """The digest of a prepared dataset. Where its file comes from plays no part."""
        irrelevant = {"urls", "carried", "rows", "source", "credit"}
        described = self.dataset(dataset).model_dump(exclude=irrelevant)
        return digest(self.datasets[dataset], described, self.data_sources(dataset).digest)

    def split_sources(self, design: str) -> Sources:
        """The code that splits, with the user's own judge or pairing."""
        return self._code_for(self.conditions(design))

    def split_digest(self, design: str, dataset: str) -> str:
        """The digest of a dataset's splits, which covers the dataset's own."""
        return digest(
            self.data_digest(dataset),
            self.seeds(design),
            self.conditions(design),
            self.split_sources(design).digest,
        )

    def fit_sources(self, design: str, dataset: str, batch: str) -> Sources:
        """The code that fits, with the user's own methods, metrics or measure."""
        job = self.job(design, dataset, batch)
        return self._code_for([vars(job), {"import": job.measure}])

    def fit_digest(self, design: str, datasets: tuple[str, ...], batch: str) -> str:
        """The digest in the name of a fit job's files, which covers those of its splits."""
        relevant = FIT_KEYS | {"timeout"}
        parts: list[Any] = []
        for dataset in datasets:
            job = self.job(design, dataset, batch)
            methods = {
                label: method.model_dump(include=relevant) for label, method in job.methods.items()
            }
            parts.append(vars(job) | {"methods": methods})
            parts.append(self.fit_sources(design, dataset, batch).digest)
        return digest(parts)

    def user_code(self) -> Sources:
        """All the code outside this package that the config names, except datasets' readers."""
        functions = [
            {"import": path}
            for experiment in self.settings.experiments.values()
            for path in (experiment.measure, experiment.present)
        ]
        declared = self.settings.model_dump(exclude={"datasets"})
        return imported_by([declared, functions], self.search_dirs)

    def run_sources(self) -> Sources:
        """All the code of the run, including that of the tables and the report."""
        return our_code() | self.user_code()

    def run_digest(self) -> str:
        """The digest of everything. The tables, figures and report are quick to make again."""
        data_digests = [self.data_digest(dataset) for dataset in self.datasets]
        return digest(self.settings, data_digests, self.run_sources().digest)

    def _code_for(self, settings: Any) -> Sources:
        """Our code that can affect a score, and the code that these settings name."""
        return our_code(without=NO_PART_IN_FITS) | imported_by(settings, self.search_dirs)


def _keeps_protocol(experiment: Experiment) -> bool:
    """Whether it has the run's own protocol and seeds."""
    return not (experiment.varied or experiment.settings or experiment.max_seeds)


def _seeds_in_block(seeds: list[int], block: str) -> list[int]:
    number, count = parse_block(block)
    start = (number - 1) * len(seeds) // count
    stop = number * len(seeds) // count
    return seeds[start:stop]
