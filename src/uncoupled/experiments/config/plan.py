"""From settings to fit jobs: which ones an experiment needs, what each is given, and where it writes."""

import math
import re
from collections.abc import Iterable
from functools import cache, cached_property
from importlib import metadata
from pathlib import Path

from uncoupled.experiments.common import Config
from uncoupled.experiments.config.design import conditions_of, design_of, protocol_of, seeds_of
from uncoupled.experiments.config.sources import digest, file_digest, imports_in, package_digest, sources

FIT_KEYS = ("import", "params", "supervised", "marginal")  # All of a declaration that a fit depends on.
SCENARIOS = "scenarios"
BYTES_PER_ROW = 50  # A guess, which only sizes the blocks of seeds.


def slugs(names: Iterable[str]) -> dict[str, str]:
    """Each name under a safe part of a path. No two differ in letter case alone, as many disks ignore it."""
    found: dict[str, str] = {}
    for name in names:
        safe = re.sub(r"[^A-Za-z0-9_-]+", "-", name)
        is_free = safe == name and name.lower() not in map(str.lower, found)
        found[name if is_free else f"{safe.strip('-') or 'x'}-{digest(name)[:6]}"] = name
    return found


def seeds_in(block: str, seeds: list[int]) -> list[int]:
    number, count = map(int, block.split("of"))
    return seeds[(number - 1) * len(seeds) // count : number * len(seeds) // count]


class Plan:
    """A fit's path holds a digest of its settings, its code and its data. If the file exists, it is right."""

    def __init__(self, settings: Config, search_dirs: tuple[str, ...] = ()) -> None:
        self.settings, self.search_dirs = settings, search_dirs
        self.datasets = slugs(settings["datasets"])
        self.experiments: dict[str, Config] = settings["experiments"]
        self.own_metrics = [metric for metric in settings["metrics"] if isinstance(metric, dict)]
        for name in ("batches", "dataset_digest", "batch_digest", "design_digest"):
            setattr(self, name, cache(getattr(self, name)))

    def fits(self, experiment: str) -> dict[str, list[str]]:
        """The files of an experiment's fits, for each dataset."""
        design, wanted = design_of(self.settings, experiment), self.experiments[experiment]["methods"]
        return {
            name: [
                self.fit_path(design, dataset, batch, block)
                for batch, labels in self.batches(design).items()
                if set(labels) & set(wanted)
                for block in self.blocks(design, dataset, batch)
            ]
            for dataset, name in self.datasets_of(design).items()
        }

    def fit_path(self, design: str, dataset: str, batch: str, block: str) -> str:
        name = f"{batch}.{self.fit_digest(design, dataset, batch)}.{block}{self.kind(design)}.csv"
        return f"{self.settings['results_dir']}/fits/{design}/{dataset}/{name}"

    def kind(self, design: str) -> str:
        """The part of a fit's name that tells which rule makes it."""
        declared = self.experiments.get(design, {})
        return (
            ".study" if "study" in declared else ".synthetic" if declared.get("data") == "synthetic" else ""
        )

    def datasets_of(self, design: str) -> dict[str, str]:
        data = self.experiments.get(design, {}).get("data")
        if data in ("synthetic", SCENARIOS):
            return slugs(self.settings["synthetic"]["targets"] if data == "synthetic" else [SCENARIOS])
        return {
            slug: name for slug, name in self.datasets.items() if data != "paper" or self.is_built_in(slug)
        }

    def is_built_in(self, dataset: str) -> bool:
        return "layout" in self.declaration(dataset)

    def declaration(self, dataset: str) -> Config:
        """All that preparing a dataset depends on. Its credit is left out: rewording that reruns nothing."""
        declared = self.settings["datasets"][self.datasets[dataset]]
        return {key: value for key, value in declared.items() if key not in ("source", "credit", "rows")}

    def batches(self, design: str) -> dict[str, list[str]]:
        """The methods that share each job. A study has one job for all of its methods."""
        sharing = [e for name, e in self.experiments.items() if design_of(self.settings, name) == design]
        taken = {method.get("batch") for method in self.settings["methods"].values()}
        found: dict[str, list[str]] = {}
        for label, method in self.settings["methods"].items():
            if any(label in experiment["methods"] for experiment in sharing):
                alone = f"{label} alone" if label in taken else label
                batch = "all" if self.kind(design) == ".study" else method.get("batch", alone)
                found.setdefault(batch, []).append(label)
        return {slug: found[batch] for slug, batch in slugs(found).items()}

    def methods(self, design: str, batch: str) -> dict[str, Config]:
        declared = self.settings["methods"]
        return {
            label: {key: declared[label][key] for key in FIT_KEYS} for label in self.batches(design)[batch]
        }

    def job(self, design: str, dataset: str, batch: str, block: str) -> Config:
        """A fit step's arguments."""
        shared = {"dataset": self.datasets_of(design)[dataset], "methods": self.methods(design, batch)}
        return shared | self.procedure(design) | {"seeds": seeds_in(block, seeds_of(self.settings, design))}

    def procedure(self, design: str) -> Config:
        if self.kind(design) == ".study":
            declared, protocol = self.experiments[design], protocol_of(self.settings, design)
            return {"study": declared["study"], "protocol": protocol, "params": declared.get("params", {})}
        procedure = {"conditions": conditions_of(self.settings, design), "metrics": self.own_metrics}
        if self.kind(design) == ".synthetic":
            procedure["sizes"] = {
                k: v for k, v in self.settings["synthetic"].items() if k not in ("targets", "seeds")
            }
        return procedure

    # How long the fits take.

    def rows(self, design: str, dataset: str) -> int:
        """Known before any download, so that every job can be planned from the start."""
        if not self.reads_data(design):
            return self.settings["synthetic"]["n_unlabeled"] if self.kind(design) == ".synthetic" else 1000
        declared = self.settings["datasets"][self.datasets[dataset]]
        guess = Path(declared["path"]).stat().st_size // BYTES_PER_ROW if "path" in declared else 5000
        return declared.get("rows", max(guess, 100))

    def reads_data(self, design: str) -> bool:
        return self.experiments.get(design, {}).get("data") not in ("synthetic", SCENARIOS)

    def seconds(self, design: str, batch: str, n_rows: int) -> float:
        """A rough time for a batch's fits to a dataset. Up to 10⁵ rows, it grows like the rows' root."""
        n_settings = len(self.procedure(design).get("conditions", [None]))
        methods = map(self.settings["methods"].get, self.batches(design)[batch])
        cost = sum(method["cost"] * (1 if method["supervised"] else n_settings) for method in methods)
        cost = self.experiments.get(design, {}).get("cost", cost)
        return len(seeds_of(self.settings, design)) * cost * max(math.sqrt(n_rows / 1000), n_rows / 10_000)

    def blocks(self, design: str, dataset: str, batch: str) -> list[str]:
        """Names such as `2of5`: enough blocks of seeds for each to take about `blocks.seconds`."""
        limits = self.settings["blocks"]
        wanted = math.ceil(self.seconds(design, batch, self.rows(design, dataset)) / limits["seconds"])
        count = min(wanted, limits["max"], len(seeds_of(self.settings, design)))
        return [f"{number}of{count}" for number in range(1, count + 1)]

    # What each result depends on.

    def code(self, *import_paths: str, without: str = "") -> str:
        files = {file for path in import_paths for file in sources(path, self.search_dirs, without)}
        return digest(sorted(map(file_digest, files)), self.versions)

    @cached_property
    def versions(self) -> list[str]:
        return [metadata.version(package) for package in ("numpy", "scipy", "scikit-learn")]

    def dataset_digest(self, dataset: str) -> str:
        declared = self.declaration(dataset)
        content = file_digest(Path(declared.pop("path"))) if "path" in declared else None
        declared.pop("urls", None)  # The checksum tells what the file is, wherever it comes from.
        reader = "uncoupled.experiments.datasets.user_table" * self.is_built_in(dataset)
        code = self.code("uncoupled.experiments.datasets.preprocess.preprocess", without=reader)
        return digest(self.datasets[dataset], declared, content, code)

    def design_digest(self, design: str) -> str:
        procedure = self.procedure(design)
        steps = ["uncoupled.experiments.protocol.fit.fit", *imports_in(procedure)]
        if "sizes" in procedure:
            steps.append("uncoupled.experiments.protocol.synthetic.draw")
        if study := procedure.get("study"):
            steps.append(f"{study}.measure.measure")
        return digest(procedure, seeds_of(self.settings, design), self.code(*steps))

    def batch_digest(self, design: str, batch: str) -> str:
        methods = self.methods(design, batch)
        return digest(methods, self.code(*imports_in(methods)))

    def fit_digest(self, design: str, dataset: str, batch: str) -> str:
        data = self.dataset_digest(dataset) if self.reads_data(design) else dataset
        return digest(self.design_digest(design), self.batch_digest(design, batch), data)

    @cached_property
    def run_digest(self) -> str:
        """Of everything: the tables, the figures and the report are quick to make again."""
        studies = [
            f"{declared['study']}.{part}.{part}"
            for declared in self.experiments.values()
            if "study" in declared
            for part in ("measure", "table", "figure")
        ]
        tables = [declared["table"] for declared in self.experiments.values() if "table" in declared]
        paths = [
            path
            for path in (*imports_in(self.settings), *studies, *tables)
            if not path.startswith("uncoupled.")
        ]
        return digest(
            self.settings, package_digest(), self.code(*paths), list(map(self.dataset_digest, self.datasets))
        )
