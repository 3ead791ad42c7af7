"""Simulated surveys: items with a known truth, and the verdicts of judges on them."""

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons

WILD_VALUE = 99999
CLOSE_RANKS = 0.15
RANKING_LENGTH = 6
# The chance that each of twelve judges follows their own reading. None always names the left item.
MIXED_JUDGES = (1, 1, 1, 1, 1, 1, 0.5, 0.5, 0, 0, None, None)


@dataclass(frozen=True)
class World:
    """How a survey comes about. The defaults are clean: a linear truth, random pairs and careful judges."""

    n_features: int = 6
    wide: bool = False
    """More features than items, of which only the first `n_features` matter."""
    shows_features: bool = True
    signal: float = 0.8
    """The share of the target's variance that the features explain."""
    long_tails: bool = False
    wild_cell: bool = False
    repeats: int = 1
    zeros: float = 0
    n_groups: int = 1
    """Items are compared only within groups, whose offsets are most of what the features leave out."""
    close_pairs: bool = False
    rankings: bool = False
    comparisons_per_item: float = 10
    judge_noise: float = 0.25
    """The sd of a judge's error in reading one item, in sds of the target."""
    ties: float = 0
    mixed_judges: bool = False
    validity: float = 1
    """The correlation of the judges' consensus with the target."""


class Items(NamedTuple):
    X: Floats
    y: Floats
    consensus: Floats
    groups: Indices


class Population:
    """A world's own weights and group offsets, which its fitted and its fresh items share."""

    def __init__(self, world: World, n_items: int, rng: np.random.Generator) -> None:
        self.world = world
        self.n_columns = n_items * 4 // 3 if world.wide else world.n_features
        # Orthogonal directions: the true weights, and the judges' mistaken ones.
        self.weights, self.prejudice = np.linalg.qr(rng.normal(size=(world.n_features, 2)))[0].T
        self.offsets = rng.normal(size=world.n_groups)

    def items(self, n: int, rng: np.random.Generator) -> Items:
        world = self.world
        X = rng.normal(size=(n, self.n_columns))
        if world.long_tails:
            X = (np.exp(X) - np.exp(0.5)) / np.sqrt(np.e * (np.e - 1))  # Log-normal, with mean 0 and sd 1.
        relevant, groups = X[:, : world.n_features], rng.integers(world.n_groups, size=n)
        residual, misreading = rng.normal(size=(2, n))
        if world.n_groups > 1:
            residual = _mix(self.offsets[groups], residual, 0.8)
        y = _mix(relevant @ self.weights, residual, world.signal)
        consensus = _mix(y, _mix(relevant @ self.prejudice, misreading, 0.5), world.validity**2)
        if world.zeros:
            y = consensus = np.maximum(y - ndtri(world.zeros), 0)
        rows = np.arange(n) // world.repeats
        return Items(X[rows] if world.shows_features else X[:, :0], y[rows], consensus[rows], groups[rows])


def judge(world: World, items: Items, rng: np.random.Generator) -> Comparisons:
    n_pairs = round(world.comparisons_per_item * len(items.y) / 2)
    if world.rankings:
        return _rankings(world, items, n_pairs, rng)
    shown = _pairs(world, items, n_pairs, rng)
    left, right = (items.consensus[shown] + world.judge_noise * rng.normal(size=shown.shape)).T
    gaps = np.abs(left - right)
    left_won = left > right
    details: dict[str, Any] = {"ties": (gaps < np.quantile(gaps, world.ties)) | (gaps == 0)}
    left_won[gaps == 0] = rng.random(np.sum(gaps == 0)) < 0.5
    if world.mixed_judges:
        judges = rng.integers(len(MIXED_JUDGES), size=n_pairs)
        follows = np.array(MIXED_JUDGES, dtype=float)[judges]
        left_won = np.isnan(follows) | (left_won == (rng.random(n_pairs) < follows))
        details |= {"judges": judges, "left_won": left_won}
    return Comparisons(np.where(left_won[:, None], shown, shown[:, ::-1]), **details)


def _pairs(world: World, items: Items, n_pairs: int, rng: np.random.Generator) -> Indices:
    """Left and right items, each pair from one group."""
    n = len(items.y)
    if world.close_pairs:
        apart = rng.integers(1, round(CLOSE_RANKS * n) + 1, size=n_pairs)
        lower = rng.integers(n - apart)
        return rng.permuted(np.argsort(items.y)[np.column_stack([lower, lower + apart])], axis=1)
    order = np.argsort(items.groups, kind="stable")
    sizes = np.bincount(items.groups)
    groups = rng.choice(items.groups[sizes[items.groups] > 1], n_pairs)
    start, size = (np.cumsum(sizes) - sizes)[groups], sizes[groups]
    first = rng.integers(size)
    return order[start[:, None] + np.column_stack([first, (first + rng.integers(1, size)) % size])]


def _rankings(world: World, items: Items, n_pairs: int, rng: np.random.Generator) -> Comparisons:
    """Each judge reads a few items once, and ranks them. A ranking is worth about a pair for each item."""
    n_rankings = max(n_pairs // RANKING_LENGTH, 1)
    chosen = np.array([rng.choice(len(items.y), RANKING_LENGTH, replace=False) for _ in range(n_rankings)])
    readings = items.consensus[chosen] + world.judge_noise * rng.normal(size=chosen.shape)
    return from_rankings(np.take_along_axis(chosen, np.argsort(-readings), axis=1))


def from_rankings(orders: Indices, judges: Indices | None = None) -> Comparisons:
    """All pairs of each row of `orders`, which lists items from the largest down."""
    places = np.column_stack(np.triu_indices(orders.shape[1], 1))
    rankings = np.repeat(np.arange(len(orders)), len(places))
    return Comparisons(
        orders[:, places].reshape(-1, 2),
        rankings=rankings,
        judges=None if judges is None else judges[rankings],
    )


def _mix(first: Floats, second: Floats, share: float) -> Floats:
    """Of two independent standard variables, one in which `first` has `share` of the variance."""
    return np.sqrt(share) * first + np.sqrt(1 - share) * second
