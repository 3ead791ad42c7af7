"""A user may ask who is under a line, what each item's rank is, and how groups compare.

The answers come from joint draws of all the targets, each of which is one way that the items could
be. The estimates cannot give them: they are means, so too few of them lie under a low line.
"""

import warnings
from argparse import Namespace
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.sparse import csr_array

from uncoupled.arrays import Floats
from uncoupled.cli.inputs import NO_GROUP, Groups
from uncoupled.cli.options import DEFAULT_COVERAGE
from uncoupled.cli.terminal import Progress

MIN_DRAWS = 100
MAX_DRAWS = 1000
TOTAL_VALUES = 10_000_000  # The values that are drawn in all, unless that makes too few draws.
BATCH_VALUES = 5_000_000  # The values that are held at once.

Sampler = Callable[[int, int], Floats]
"""A function from a number of draws and a seed to an (n_items, n_draws) array of targets."""


@dataclass(frozen=True)
class Questions:
    """What the user asked, beyond each item's estimate."""

    lines: list[float]  # The values of --below, in rising order.
    with_ranks: bool
    groups: Groups | None
    coverage: float

    @classmethod
    def of(cls, options: Namespace, groups: Groups | None) -> "Questions":
        """From a command's flags, and the groups that --by names."""
        lines = sorted(set(options.below))
        return cls(lines, options.with_ranks, groups, options.coverage or DEFAULT_COVERAGE)

    def __bool__(self) -> bool:
        return bool(self.lines or self.with_ranks or self.groups)


class Share(NamedTuple):
    """The share of all the items that lie under a line, with its interval."""

    line: float
    column: str  # The column with each item's probability of lying under it.
    estimate: float
    lower: float
    upper: float


@dataclass(frozen=True)
class Answers:
    """The rows of --out and of --groups-out, and the shares that the summary gives."""

    items: pd.DataFrame
    groups: pd.DataFrame | None = None
    shares: list[Share] = field(default_factory=list)


class _Tally:
    """What is kept of each draw. The draws themselves would take too much memory."""

    def __init__(self, questions: Questions, n_items: int, n_draws: int) -> None:
        self.questions = questions
        self.n_draws = n_draws
        self.groups = questions.groups or Groups(np.zeros(n_items, np.intp), [NO_GROUP])
        codes = self.groups.codes
        self.sizes = np.bincount(codes)
        # Its product with a value for each item is the mean in each group.
        self.averaging = csr_array((1 / self.sizes[codes], (codes, np.arange(n_items))))

        n_lines = len(questions.lines)
        self.times_below = np.zeros((n_lines, n_items))
        self.group_means = np.empty((n_draws, len(self.sizes)))
        self.group_shares = np.empty((n_draws, n_lines, len(self.sizes)))
        self.ranks = np.empty((n_draws if questions.with_ranks else 0, n_items), np.int32)

    def add(self, number: int, targets: Floats) -> None:
        """Record one draw."""
        is_below = targets < np.array(self.questions.lines)[:, None]
        self.times_below += is_below
        self.group_means[number] = self.averaging @ targets
        self.group_shares[number] = (self.averaging @ is_below.T).T
        if self.questions.with_ranks:
            self.ranks[number] = _ranks(targets)

    @property
    def p_below(self) -> Floats:
        """For each line and each item, the probability that the item lies under the line."""
        return self.times_below / self.n_draws

    def with_bounds(self, estimates: NDArray, draws: NDArray) -> Floats:
        """Three columns: the estimates, and bounds from the draws that hold them.

        The draws are sorted in place, to save memory.
        """
        draws.sort(axis=0)
        n_tail = max(round((1 - self.questions.coverage) / 2 * (self.n_draws + 1)), 1)
        lower = np.minimum(draws[n_tail - 1], estimates)
        upper = np.maximum(draws[-n_tail], estimates)
        return np.column_stack([estimates, lower, upper])


def answer(
    estimates: pd.DataFrame,
    sample: Sampler,
    questions: Questions,
    seed: int,
    progress: Progress,
) -> Answers:
    """Answer the questions about the items whose `id` and `estimate` are given."""
    if not questions:
        return Answers(estimates)
    n_items = len(estimates)
    n_draws = _count_draws(n_items, questions.coverage)
    tally = _Tally(questions, n_items, n_draws)
    for number, targets in enumerate(_draws(sample, n_items, n_draws, seed, progress)):
        tally.add(number, targets)

    shares = _overall_shares(tally)  # This comes first, while the groups' draws are not sorted.
    items = _items_table(estimates, tally)
    groups = _groups_table(estimates, tally) if questions.groups else None
    return Answers(items, groups, shares)


def format_line(line: float) -> str:
    """A value of --below, as columns' names and the summary write it."""
    return f"{line:.15g}"


def _count_draws(n_items: int, coverage: float) -> int:
    affordable = int(np.clip(TOTAL_VALUES // n_items, MIN_DRAWS, MAX_DRAWS))
    one_in_each_tail = round(2 / (1 - coverage))
    return max(affordable, one_in_each_tail)


def _draws(
    sample: Sampler, n_items: int, n_draws: int, seed: int, progress: Progress
) -> Iterator[Floats]:
    rng = np.random.default_rng(seed)
    batch_size = max(BATCH_VALUES // n_items, 1)
    for done in range(0, n_draws, batch_size):
        progress(done / n_draws, "joint draws")
        with warnings.catch_warnings(action="ignore"):  # The estimates have given them.
            batch = sample(min(batch_size, n_draws - done), int(rng.integers(2**31)))
        yield from np.ascontiguousarray(batch.T)


def _suffixes(lines: list[float]) -> list[str]:
    """What tells each line's columns from the others'. A single line needs nothing."""
    if len(lines) == 1:
        return [""]
    return [f"_{format_line(line)}" for line in lines]


def _overall_shares(tally: _Tally) -> list[Share]:
    lines = tally.questions.lines
    drawn_shares = tally.group_shares @ (tally.sizes / tally.sizes.sum())
    rows = tally.with_bounds(tally.p_below.mean(axis=1), drawn_shares)
    return [
        Share(line, f"p_below{suffix}", *row)
        for line, suffix, row in zip(lines, _suffixes(lines), rows, strict=True)
    ]


def _items_table(estimates: pd.DataFrame, tally: _Tally) -> pd.DataFrame:
    items = estimates.copy()
    lines = tally.questions.lines
    for suffix, p_below in zip(_suffixes(lines), tally.p_below, strict=True):
        items[f"p_below{suffix}"] = p_below
    if len(lines) > 1:
        p_grades = np.diff(tally.p_below, axis=0, prepend=0, append=1)
        items["grade"] = _grade_names(lines)[p_grades.argmax(axis=0)]
        items["p_grade"] = p_grades.max(axis=0)
    if tally.questions.with_ranks:
        ranks = _ranks(estimates["estimate"].to_numpy())
        items[["rank", "rank_lower", "rank_upper"]] = tally.with_bounds(ranks, tally.ranks)
    return items


def _groups_table(estimates: pd.DataFrame, tally: _Tally) -> pd.DataFrame:
    groups = pd.DataFrame({"group": tally.groups.names, "items": tally.sizes})
    means = tally.averaging @ estimates["estimate"].to_numpy()
    groups[["estimate", "lower", "upper"]] = tally.with_bounds(means, tally.group_means)
    for k, suffix in enumerate(_suffixes(tally.questions.lines)):
        shares = tally.averaging @ tally.p_below[k]
        columns = [f"share_below{suffix}", f"share_lower{suffix}", f"share_upper{suffix}"]
        groups[columns] = tally.with_bounds(shares, tally.group_shares[:, k])
    return groups


def _grade_names(lines: list[float]) -> NDArray[np.object_]:
    """The bands that the lines make, the lowest first."""
    edges = [format_line(line) for line in lines]
    between = [f"from {low} to under {high}" for low, high in pairwise(edges)]
    return np.array([f"under {edges[0]}", *between, f"from {edges[-1]}"], dtype=object)


def _ranks(values: Floats) -> NDArray[np.int32]:
    """One more than the number of larger values. SciPy's `rankdata` takes several times as long."""
    order = np.argsort(-values)
    is_new_value = np.diff(values[order], prepend=np.inf) < 0
    places = np.arange(1, len(values) + 1)
    ranks = np.empty(len(values), np.int32)
    ranks[order] = np.maximum.accumulate(np.where(is_new_value, places, 0))
    return ranks
