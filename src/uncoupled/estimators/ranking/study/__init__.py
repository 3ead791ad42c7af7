"""The first stage of a fit: what kind of study the comparisons come from.

Everything that is guessed about the study is guessed here, once, and from the set of verdicts, so
that the order of the rows cannot matter.
"""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.ranking.graph import linked_groups
from uncoupled.estimators.ranking.study.groups import Grouping, groupings
from uncoupled.estimators.ranking.study.lists import find_lists, with_lists_as_rankings
from uncoupled.estimators.ranking.study.repeats import downweight_repeats
from uncoupled.estimators.ranking.study.verdicts import Verdicts
from uncoupled.marginals.base import Marginal


@dataclass(frozen=True)
class Study:
    """The verdicts, and what was declared or guessed about how they were collected.

    Attributes
    ----------
    verdicts : Verdicts
        With lists turned into rankings, and duplicate verdicts weighted down.
    n_rows : int
        The number of rows of X, compared or not.
    groupings : tuple of Grouping
        The declared groups, if any, and then the guessed ones, unless they are much the same.
    n_lists : int
        The number of sorted lists that came as pairs, and are read as rankings.
    duplicate_share : float
        The share of a judge's repeats of a pair that are taken for duplicates.
    ties_are_equal_targets : bool
        Whether most items have one value, such as zero, so that ties say little about m.
    """

    verdicts: Verdicts
    n_rows: int
    groupings: tuple[Grouping, ...]
    n_lists: int
    duplicate_share: float
    ties_are_equal_targets: bool

    @property
    def is_compared(self) -> NDArray[np.bool_]:
        """Whether each row is in a verdict."""
        return np.bincount(self.verdicts.rows, minlength=self.n_rows) > 0

    @property
    def groups(self) -> Indices | None:
        """Each row's group in the first grouping, if there is one."""
        return self.groupings[0].labels if self.groupings else None

    @cached_property
    def has_unlinked_groups(self) -> bool:
        """Whether two groups were never compared with each other, even through others."""
        sets = self.verdicts.linked_sets
        for grouping in self.groupings:
            # A group has one level, so it joins the linked sets that its items lie in.
            joins = np.column_stack([sets, sets.max() + 1 + grouping.labels[self.verdicts.rows]])
            if np.ptp(linked_groups(joins, joins.max() + 1)[sets]):
                return True
        return False

    def levels_of_rows(self, levels: Floats) -> Floats:
        """Each row's u, given the levels of all groupings' groups, laid end to end."""
        u = np.zeros(self.n_rows)
        for grouping, own_levels in zip(self.groupings, self.by_grouping(levels), strict=True):
            u += np.where(grouping.labels >= 0, own_levels[grouping.labels], 0)
        return u

    def by_grouping(self, values: Floats) -> list[Floats]:
        """Split the values of all groupings' groups, which are laid end to end."""
        stops = np.cumsum([grouping.n_groups for grouping in self.groupings], dtype=np.intp)
        return np.split(values, stops)[:-1]

    def with_verdicts(self, verdicts: Verdicts) -> "Study":
        """The same study, cut down to some of its verdicts."""
        return replace(self, verdicts=verdicts)

    def describe(self) -> list[str]:
        """A plain line for each thing that was declared or guessed."""
        lines = []
        for grouping in self.groupings:
            source = "as declared" if grouping.is_declared else "found from who was compared"
            lines.append(f"{grouping.n_groups:,} groups, {source}; each has its own level")
        if self.n_lists:
            lists = "1 sorted list" if self.n_lists == 1 else f"{self.n_lists:,} sorted lists"
            lines.append(f"the pairs spell out {lists}, which are read as rankings")
        if self.duplicate_share:
            lines.append(
                "repeats of a pair disagree less than fresh verdicts would, so"
                f" {self.duplicate_share:.0%} of them are taken for duplicates"
            )
        if self.ties_are_equal_targets:
            lines.append("most items have one value, so ties are not used to fit the features")
        return lines


def read_study(
    comparisons: Comparisons, n_rows: int, groups: Indices | None, marginal: Marginal | None
) -> Study:
    """Describe the study. `groups` numbers each row's group from 0, if they are declared."""
    verdicts = Verdicts.of(comparisons, n_rows)
    lists = find_lists(verdicts)
    verdicts = with_lists_as_rankings(verdicts, lists)
    verdicts, duplicate_share = downweight_repeats(verdicts)

    has_some_ties = verdicts.tied.any() and not verdicts.tied.all()
    return Study(
        verdicts=verdicts,
        n_rows=n_rows,
        groupings=groupings(verdicts, n_rows, groups),
        n_lists=len(lists),
        duplicate_share=duplicate_share,
        ties_are_equal_targets=bool(has_some_ties and _is_mostly_one_value(marginal)),
    )


def _is_mostly_one_value(marginal: Marginal | None) -> bool:
    if marginal is None:
        return False
    below, up_to = marginal.cdf(np.nextafter(marginal.ppf(0.5), [-np.inf, np.inf]))
    return bool(up_to - below >= 0.5)
