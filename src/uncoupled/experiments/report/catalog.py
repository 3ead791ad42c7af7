"""Every table and figure of a run: what makes it, from which experiments, and its caption."""

from collections.abc import Iterable
from typing import NamedTuple

from uncoupled.experiments.common import Config
from uncoupled.experiments.config.design import design_of, seeds_of

THEOREMS = ("lemma1", "theorem1", "lemma2", "theorem2", "theorem3", "theorem4", "theorem5")
BENCHMARK, THEORY, BEYOND, DEVIATIONS = "The benchmark", "The theorems", "Beyond the paper", "Deviations"
METRIC_NAMES = {
    "mse": "test MSE",
    "mae": "test MAE",
    "r2": "test R²",
    "spearman": "test Spearman correlation",
}
METRIC_NAMES |= {"leak": "leak", "own_leak": "own leak"}
HERE = "uncoupled.experiments"


class Entry(NamedTuple):
    section: str
    title: str
    caption: str
    maker: str
    """The import path of a function, which takes the results and `arguments`."""
    needs: tuple[str, ...]
    """Experiments, or theorems."""
    arguments: tuple[str, ...] = ()


def _derived(
    section: str, title: str, caption: str, maker: str, *arguments: str, also: tuple[str, ...] = ()
) -> Entry:
    return Entry(section, title, caption, f"{HERE}.tables.{maker}", (*arguments, *also), arguments)


# The tables that are not one experiment's own.
DERIVED = {
    "table2": _derived(
        BENCHMARK,
        "Table 2: The datasets",
        "Training rows and features after one-hot encoding, and the rows dropped for missing values.",
        "datasets.sizes",
    ),
    "theorems": _derived(
        THEORY,
        "The theorems, measured",
        "Each verdict is computed from the measurements by the stated criterion.",
        "theorems.verdicts",
        *THEOREMS,
    ),
    "ranks": _derived(
        BEYOND,
        "The methods ranked over the datasets",
        "Each method's mean rank, where 1 is best, and how it fares against the reference.",
        "ranks.ranks",
    ),
    "advantage": _derived(
        BEYOND,
        "CR's MSE over each rival's",
        "The ratio of the mean test MSEs, so that CR is better below one. Where a row names the best of "
        "several methods, that one is chosen for each dataset by its test MSE.",
        "beyond.advantage",
        "beyond",
        "stress",
    ),
    "intervals": _derived(
        BEYOND,
        "Intervals, accuracy and leak",
        "Coverage is the share of test targets inside their intervals, and accuracy is the fit's own "
        "label-free figure. The leak is the share of the training targets' variance that the fit recovers. "
        "The own leak is that less the R² on unseen rows: what an item's own comparisons give away beyond "
        "its features.",
        "beyond.intervals",
        "beyond",
    ),
    "explanations": _derived(
        DEVIATIONS,
        "Which printed cells are explained",
        "Where our mean test MSE is not the printed one, the steps from the replay that make the difference.",
        "replication.explanations",
        "deviations",
        also=("replay", "ladder", "table1"),
    ),
}


class Catalog:
    def __init__(self, settings: Config) -> None:
        self.settings = settings
        self.tables: dict[str, Entry] = {}
        self.figures: dict[str, Entry] = {}
        for name, experiment in settings["experiments"].items():
            self._add(name, experiment)
        ranked = (settings["ranks"]["experiment"],)
        for name, entry in (
            DERIVED | {"ranks": DERIVED["ranks"]._replace(needs=ranked, arguments=ranked)}
        ).items():
            self.tables[name] = entry._replace(caption=f"{entry.caption} {self._seeds(entry.needs)}".strip())
        for name in THEOREMS:  # Its own module has its title and caption.
            maker = f"{HERE}.figures.theorem.theorem"
            self.figures[name] = Entry(
                THEORY, name, "The theorems' table has its verdict.", maker, (name,), (name,)
            )

    def scope(self, full: bool) -> dict[str, list[str]]:
        """The names of the tables, figures and experiments of the default target, or of `full`."""
        declared = self.settings["experiments"]
        chosen = [name for name, experiment in declared.items() if full or experiment["default"]]
        reach = {
            *chosen,
            *THEOREMS * full,
            *(need for name in chosen for need in declared[name].get("needs", [])),
        }
        tables, figures = (
            [name for name, entry in entries.items() if reach.issuperset(entry.needs)]
            for entries in (self.tables, self.figures)
        )
        return {
            "tables": tables,
            "figures": figures,
            "experiments": [name for name in declared if name in reach],
        }

    def belonging_to(self, table: str) -> dict[str, list[str]]:
        """The same, of the target that has a table's name."""
        own = self.tables[table].needs[:1] if table not in DERIVED else THEOREMS * (table == "theorems")
        figures = [name for name, entry in self.figures.items() if entry.needs[0] in own]
        return {"tables": [table], "figures": figures, "experiments": [table] * (table not in DERIVED)}

    def _add(self, name: str, experiment: Config) -> None:
        needs, metrics = (name, *experiment.get("needs", [])), metrics_of(self.settings, name)
        measured = f"the {listed([METRIC_NAMES.get(metric, metric) for metric in metrics])}"
        first = f"the {METRIC_NAMES.get(metrics[0], metrics[0])}"
        if study := experiment.get("study"):
            table, figure = (f"{study}.table.table", ""), (f"{study}.figure.figure", "")
        elif experiment.get("vary"):
            table = (
                f"{HERE}.tables.scores.scores",
                f"Mean{'' if is_curve(experiment) else ' (sd)'} of {measured}.",
            )
            figure = (f"{HERE}.figures.curves.curves", f"Mean of {first}, with one standard error each way.")
        else:
            table = (f"{HERE}.tables.scores.scores", f"Mean (sd) of {measured}.")
            figure = (
                f"{HERE}.figures.seeds.per_seed",
                f"A point is {first} of one seed, and a bar is their mean.",
            )
        if "table" in experiment:
            table = (experiment["table"], "")
        title = experiment.get("title", name)
        for entries, key, (maker, lead) in (
            (self.tables, name, table),
            (self.figures, experiment.get("figure", name), figure),
        ):
            caption = " ".join(filter(None, [lead, experiment.get("caption"), self._seeds([name])]))
            arguments = () if study else (name,)
            shown = title if key == name else f"{title.split(': ')[-1]}, seed by seed"
            if key:
                entries[key] = Entry(experiment["section"], shown, caption, maker, needs, arguments)

    def _seeds(self, needs: Iterable[str]) -> str:
        designs = [design_of(self.settings, name) for name in needs if name in self.settings["experiments"]]
        counts = sorted({len(seeds_of(self.settings, design)) for design in designs})
        return f"{' or '.join(map(str, counts))} seed{'s' * (counts != [1])}." if counts else ""


def metrics_of(settings: Config, experiment: str) -> list[str]:
    """The columns of an experiment's runs that its table shows. Its figure shows the first."""
    chosen = settings["experiments"][experiment].get("metrics", settings["metrics"])
    return [metric if isinstance(metric, str) else metric["name"] for metric in chosen]


def is_curve(experiment: Config) -> bool:
    """Whether one thing varies, over numbers."""
    values = list(experiment.get("vary", {}).values())
    return len(values) == 1 and all(type(value) in (int, float) for value in values[0])


def listed(names: list[str]) -> str:
    return " and ".join(filter(None, [", ".join(names[:-1]), names[-1]]))
