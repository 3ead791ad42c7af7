"""Every key of the config, with its type. config/README.md says what each key means.

`Settings`, at the end, is the whole config. The classes before it are its sections.
"""

import re
from itertools import product
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
)

from uncoupled.experiments.common import sha256
from uncoupled.experiments.settings.values import (
    Checksum,
    Declared,
    FileName,
    Identifier,
    ImportPath,
    Many,
    Name,
    Params,
    Section,
    Seeds,
    Share,
    Url,
    from_text,
    is_built_in,
    last_name,
    matching,
    shown,
)

PROTOCOL = "protocol"
"""The name of the only setting of an experiment that varies nothing."""
MEASURE = "uncoupled.experiments.protocol.measure.measure"
"""The default measure, which fits and scores each method."""
RAW_DIR = Path("data/raw")

FeatureName = Annotated[str, matching(r"(?!-?\d+$).+", "above 0")]  # Any text but an integer.
Palette = Literal["uncoupled", "supervised", "own"]


class Bandwidths(Section):
    """The KDE's candidate bandwidths: `count` evenly spaced values from `low` to `high`."""

    low: PositiveFloat
    high: PositiveFloat
    count: PositiveInt


class Protocol(Section):
    """The keys that say what a method is given. An experiment can set or vary them."""

    # The rows and the marginal.
    test_share: Share
    n_unlabeled: Annotated[int, Field(ge=4)] | None
    n_targets: Annotated[int, Field(ge=2)] | None
    marginal_shift: float
    bandwidths: Bandwidths
    n_known: NonNegativeInt
    coverage: Share

    # Which pairs are compared.
    n_pairs: Annotated[int, Field(ge=1, le=10**7)]
    pairing: Literal["random", "rounds", "close", "groups", "chosen"] | Declared
    per_item: PositiveInt | None
    window: Share
    groups: Annotated[PositiveInt | FeatureName, BeforeValidator(from_text)]
    batches: Annotated[int, Field(ge=2)]

    # How the simulated judges err.
    flip: Annotated[float, Field(ge=0, le=0.5)]
    blur: NonNegativeFloat
    tie_gap: NonNegativeFloat
    shared_error: NonNegativeFloat
    judge: Declared | None


class Condition(Protocol):
    """The values of the keys in one setting of an experiment, such as `n_pairs=20`."""

    params: Params = {}
    """The parameters that this setting changes, in the methods that take them."""
    scored: Literal["new", "compared"] = "new"
    """The rows whose estimates are scored: the held-out ones or, in a survey, the compared ones."""

    @property
    def has_exact_judges(self) -> bool:
        """Whether simulated judges never name the smaller item."""
        return not (self.flip or self.blur or self.shared_error or self.judge)

    @property
    def is_chosen(self) -> bool:
        """Whether the method chooses its own pairs."""
        return self.pairing == "chosen" and not self.per_item

    def replace(self, **changes: Any) -> Self:
        """A copy with some keys changed, whose values are validated."""
        return type(self)(**(dict(self) | changes))

    def varied(self, changes: dict[str, Any]) -> Self:
        """A copy with the changes of a setting, where `params.NAME` is a method's parameter."""
        params = {}
        protocol = {}
        for key, value in changes.items():
            if key.startswith("params."):
                params[key.removeprefix("params.")] = value
            else:
                protocol[key] = value
        return self.replace(params=params, **protocol)


class Method(Declared):
    """An entry of `methods`: an estimator, and what its `fit` is given."""

    supervised: bool = False
    marginal: Literal["sample", "census", "kde"] | Declared = "sample"
    judges: bool | None = None
    if_judges_are_exact: Params = {}
    """Parameters that it gets where simulated judges never err, unless `params` has them."""
    timeout: PositiveFloat | None = None
    batch: str | None = None
    cost: PositiveFloat = 0.01
    experiments: Many[str] | None = None
    tuned_on: Many[str] = []
    """The datasets on which some of its constants were chosen. Tables mark its results on them."""
    look: tuple[Palette, int] = ("own", 0)
    """Its palette in the figures, and its place in that palette. Loading the config sets it."""

    def with_exact_judges(self) -> Self:
        """A copy that is told that the judges never err."""
        return self.model_copy(update={"params": self.if_judges_are_exact | self.params})

    @property
    def gets_judges(self) -> bool:
        """Whether it takes a survey's verdicts as a `Comparisons`, which says who judged."""
        return is_built_in(self.path) if self.judges is None else self.judges


class Metric(Declared):
    """A user's entry of `metrics`: a function of the true targets and the predictions."""

    name: Identifier
    greater_is_better: bool | None = None


def _as_metric(value: Any) -> Any:
    """Let an import path stand for a `Metric`, which is named after its function by default."""
    if isinstance(value, str) and re.search("[.:]", value):
        value = {"import": value}
    if isinstance(value, dict) and "import" in value:
        return {"name": last_name(str(value["import"]))} | value
    return value


class File(Section):
    """A file to download."""

    file: FileName
    sha256: Checksum | None = None
    urls: list[Url] = []
    carried: str | None = None
    """Its path in an installed package, starting with the package's folder."""
    member: str | None = None
    """If it is a zip, the member that we read. That member's checksum identifies it too."""
    member_sha256: Checksum | None = None


class Layout(Section):
    """How to read the file of a built-in table."""

    columns: Many[str] = []
    """Without them, the header names the columns."""
    separator: str | None = None
    """Without one, the file is an Excel workbook."""
    skip: NonNegativeInt = 0
    """The lines above the table, such as a KEEL file's declarations."""
    header: bool = False
    missing: dict[str, Many[float]] = {}
    """For some columns, the numbers that count as missing. In all of them, `?` does."""
    member: str | None = None
    member_sha256: Checksum | None = None


class Package(Declared):
    """A package's function that returns a built-in table, for when its file cannot be had."""

    fingerprint: Checksum
    columns: Many[str] = []
    dropped: Many[NonNegativeInt] = []
    """The rows of the original file that the package has left out."""


class Dataset(Section):
    """An entry of `datasets`: where a table or a survey comes from, and how to read it."""

    # A user's table, or survey.
    path: str | None = None
    url: Url | None = None
    sha256: Checksum | None = None
    target: str | None = None
    drop: Many[str] = []
    one_hot: Many[str] = []
    text_as_categories: bool = False
    decimal: Literal[".", ","] | None = None
    encoding: str | None = None
    sheet: str | None = None
    id: str | None = None
    group: str | None = None
    comparisons: dict[str, Any] | None = None

    # A built-in table.
    suite: Literal["paper", "wide"] = "paper"
    file: FileName | None = None
    urls: list[Url] = []
    carried: str | None = None
    layout: Layout | None = None
    package: Package | None = None

    # A built-in survey.
    files: list[File] = []
    reader: ImportPath | None = None

    # No score depends on these.
    rows: PositiveInt | None = None
    source: str = "Own file"
    credit: str = "Supplied for this run"

    @property
    def is_survey(self) -> bool:
        """Whether it comes with real people's comparisons."""
        return bool(self.comparisons or self.reader)

    @property
    def is_from_paper(self) -> bool:
        """Whether it is one of the paper's datasets."""
        return bool(self.layout) and self.suite == "paper"

    def belongs_to(self, data: str) -> bool:
        """Whether it takes part in an experiment that has this value of `data`."""
        if self.is_survey:
            return data == "surveys"
        if self.suite == "wide":
            return data == "wide"
        return data == "datasets" or (data == "paper" and self.is_from_paper)

    @property
    def downloads(self) -> list[File]:
        """The files that it needs in data/raw."""
        if self.url:
            return [File(file=_file_name_for(self.url), sha256=self.sha256, urls=[self.url])]
        if self.file and self.layout:
            file = File(
                file=self.file,
                sha256=self.sha256,
                urls=self.urls,
                carried=self.carried,
                member=self.layout.member,
                member_sha256=self.layout.member_sha256,
            )
            return [file]
        return self.files


def _file_name_for(url: str) -> str:
    """A hash of the address, with the suffix that tells the file's format."""
    suffix = PurePosixPath(urlsplit(url).path).suffix
    if not re.fullmatch(r"\.\w+", suffix):
        suffix = ".csv"
    return sha256(url.encode())[:12] + suffix


def _false_as_empty(value: Any) -> Any:
    return [] if from_text(value) is False else value


ValueLists = Annotated[
    dict[str, Annotated[Many[Any], Field(min_length=1)]], BeforeValidator(from_text)
]
Data = Literal["datasets", "paper", "wide", "synthetic", "surveys", "theorems", "scenarios"]


class Experiment(Section):
    """An entry of `experiments`.

    `data` names its cases, `measure` turns each case into rows of the runs, and `present` turns
    the runs into a table and figures.
    """

    data: Data = "datasets"
    measure: ImportPath | None = MEASURE
    present: ImportPath = "uncoupled.experiments.present.scores.present"
    needs: Many[str] = []
    params: Params = {}
    cost: PositiveFloat | None = None

    # What is fitted and scored.
    methods: Many[str] | None = None
    settings: Params = {}
    vary: ValueLists = {}
    grid: ValueLists = {}
    max_seeds: PositiveInt | None = None
    metrics: Many[str] = []
    save_predictions: bool = False

    # Its place in the report.
    default: bool = True
    section: str = "Your experiments"
    title: str = ""
    caption: str = ""
    figure: Annotated[Many[Identifier] | None, BeforeValidator(_false_as_empty)] = None

    @property
    def has_default_measure(self) -> bool:
        """Whether it fits and scores its methods with `protocol.measure`."""
        return self.measure == MEASURE

    @property
    def varied(self) -> dict[str, list[Any]]:
        """The values of each key that differs between its settings."""
        return self.vary | self.grid

    @property
    def sweep_key(self) -> str:
        """The key that a message about its varied values names: `grid` or `vary`."""
        return "grid" if self.grid else "vary"

    @property
    def changes(self) -> list[dict[str, Any]]:
        """What each setting changes: one key of `vary`, and every key of `grid`."""
        if not self.varied:
            return []
        singles = [{key: value} for key, values in self.vary.items() for value in values]
        combinations = product(*self.grid.values())
        grid_points = [dict(zip(self.grid, values, strict=True)) for values in combinations]
        return [single | point for single, point in product(singles or [{}], grid_points)]

    @property
    def variations(self) -> dict[str, dict[str, Any]]:
        """The `changes` of each setting, under a name such as `n_pairs=20, flip=0.1`."""
        return {_setting_name(changes): changes for changes in self.changes}


def _setting_name(changes: dict[str, Any]) -> str:
    return ", ".join(f"{key}={shown(value)}" for key, value in changes.items())


class Synthetic(Section):
    """The sizes of the generated problems in `protocol.synthetic`."""

    targets: Annotated[Many[Literal["normal", "uniform", "lognormal"]], Field(min_length=1)]
    seeds: Seeds
    n_unlabeled: Annotated[int, Field(ge=10)]
    n_test: PositiveInt
    d: PositiveInt
    noise: PositiveFloat


class Ranks(Section):
    """The experiment whose methods the table `ranks` ranks, and the method to compare them with."""

    experiment: str
    reference: str


class Limits(Section):
    """How many seconds a download waits for an answer, and how often it asks."""

    timeout: PositiveFloat
    attempts: Annotated[int, Field(ge=1, le=10)]


class Blocks(Section):
    """How the seeds are cut into jobs: at most `max` blocks, each of about `seconds`."""

    seconds: PositiveFloat
    max: PositiveInt


class Settings(Protocol):
    """The whole config. The methods that take a `name` describe the experiment of that name."""

    results_dir: Annotated[str, matching(r"[^{}]+", "a folder whose name has no braces")]
    banner: str
    require_all_data: bool
    on_failure: Literal["stop", "record"]
    save_predictions: bool
    only_datasets: Many[str]
    only_methods: Many[str]
    seeds: Seeds
    metrics: Annotated[
        Many[Annotated[Metric | str, BeforeValidator(_as_metric)]], Field(min_length=1)
    ]
    significance: Share
    ranks: Ranks
    replication_tolerance: PositiveFloat
    verify_tolerance: PositiveFloat
    download: Limits
    blocks: Blocks
    synthetic: Synthetic
    theorems: dict[str, Params]
    experiments: dict[Identifier, Experiment]
    methods: dict[Name, Method]
    datasets: dict[Name, Dataset]

    @property
    def own_metrics(self) -> list[Metric]:
        """The metrics that are the user's own functions."""
        return [metric for metric in self.metrics if isinstance(metric, Metric)]

    @property
    def metric_names(self) -> list[str]:
        """The names of the run's metrics, built in or not."""
        return [metric if isinstance(metric, str) else metric.name for metric in self.metrics]

    def metrics_of(self, name: str) -> list[str]:
        """The metrics that its table shows. Its figure shows the first."""
        return self.experiments[name].metrics or self.metric_names

    def figures_of(self, name: str) -> list[str]:
        """The names of its figures. By default it has one, with its own name."""
        figures = self.experiments[name].figure
        return [name] if figures is None else figures

    def seeds_of(self, name: str) -> list[int]:
        """The seeds that it runs. A theorem takes its seed from its own parameters."""
        experiment = self.experiments[name]
        if experiment.data == "theorems":
            return [0]
        seeds = self.synthetic.seeds if experiment.data == "synthetic" else self.seeds
        return seeds[: experiment.max_seeds]

    def saves_predictions(self, name: str) -> bool:
        """Whether it writes its predictions, which takes the default measure and a dataset."""
        experiment = self.experiments[name]
        is_wanted = self.save_predictions or experiment.save_predictions
        return is_wanted and experiment.has_default_measure and experiment.data != "synthetic"

    def datasets_of(self, name: str) -> list[str]:
        """The names of the datasets that it runs on. There are none if it generates its data."""
        data = self.experiments[name].data
        return [label for label, dataset in self.datasets.items() if dataset.belongs_to(data)]

    def cases_of(self, name: str) -> list[str]:
        """The names of its datasets, or of the generated problems that stand in for them."""
        match self.experiments[name].data:
            case "synthetic":
                return list(self.synthetic.targets)
            case "theorems":
                return list(self.theorems)
            case "scenarios":
                return ["all"]
        return self.datasets_of(name)

    def protocol_of(self, name: str) -> Condition:
        """The run's protocol with the experiment's `settings`, before anything is varied."""
        of_the_run = Condition(**{key: getattr(self, key) for key in Protocol.model_fields})
        return of_the_run.replace(**self.experiments[name].settings)

    def conditions_of(self, name: str) -> dict[str, Condition]:
        """The protocol of each of its settings, by the setting's name."""
        experiment = self.experiments[name]
        base = self.protocol_of(name)
        varied = {label: base.varied(changes) for label, changes in experiment.variations.items()}
        if experiment.data == "surveys":
            return _survey_conditions(varied or {"": base})
        return varied or {PROTOCOL: base}


def _survey_conditions(conditions: dict[str, Condition]) -> dict[str, Condition]:
    """Make two settings of each: one scores the compared items, and the other new items."""
    doubled = {}
    for scored in ("compared", "new"):
        for setting, condition in conditions.items():
            name = f"{scored} items, {setting}" if setting else f"{scored} items"
            # Real people chose and judged these pairs, so nothing is simulated.
            doubled[name] = condition.replace(
                scored=scored, pairing="random", per_item=None, flip=0, n_targets=None
            )
    return doubled
