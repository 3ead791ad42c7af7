"""`estimate` and `predict` report their answers in the same tables, and in the same words."""

from argparse import Namespace
from typing import NamedTuple

import numpy as np
import pandas as pd

from uncoupled.cli.inputs import MIN_ANONYMOUS
from uncoupled.cli.questions import Answers, Share, format_line
from uncoupled.files.errors import counted
from uncoupled.sections import Section

NOTHING_WRITTEN = "nothing: add --out for each item's estimate"
NEW_GROUPS_NOTE = (
    "The new items have no comparisons, so their groups' means and intervals leave out any"
    " difference between groups that the features do not show."
)


class Written(NamedTuple):
    """The tables that a command writes, by the names of their files, and the summary's lines."""

    tables: dict[str, pd.DataFrame]
    lines: list[str]


def answer_tables(options: Namespace, answers: Answers, coverage: float) -> Written:
    """The tables of --out and --groups-out.

    Without --out, no item's estimate is to be known, and a small group's mean would give it away.
    """
    tables = {}
    lines = []
    if options.out:
        tables[options.out] = answers.items
        intervals = f" with {100 * coverage:g}% intervals" if "lower" in answers.items else ""
        lines.append(f"{options.out}: {counted(len(answers.items), 'estimate')}{intervals}")
    if answers.groups is not None:
        groups = answers.groups.copy()
        line = f"{options.groups_out}: {counted(len(groups), 'group')}"
        is_small = groups["items"] < MIN_ANONYMOUS
        if not options.out and is_small.any():
            groups.loc[is_small, "estimate":] = np.nan
            line += f"; those of under {MIN_ANONYMOUS} items ({is_small.sum():,}) are left blank"
        tables[options.groups_out] = groups
        lines.append(line)
    return Written(tables, lines)


def answer_sections(answers: Answers, coverage: float, validity: float) -> list[Section]:
    """The sections of the summary for --below and --with-ranks."""
    interval = f"{100 * coverage:g}% interval"
    below = []
    for share in answers.shares:
        below += _describe_share(share, answers.items, interval)
    ranks = _describe_ranks(answers.items, interval, validity) if "rank" in answers.items else []
    return [("Below", below), ("Ranks", ranks)]


def _describe_share(share: Share, items: pd.DataFrame, interval: str) -> list[str]:
    n_likely = (items[share.column] >= 0.5).sum()
    n_sure = (items[share.column] >= 0.9).sum()
    return [
        f"{share.estimate:.1%} of the items lie under {format_line(share.line)}"
        f" ({interval}: {share.lower:.1%} to {share.upper:.1%})",
        f"that is about {share.estimate * len(items):,.0f} of them; {share.column} is at least 0.5"
        f" for {n_likely:,}, and at least 0.9 for {n_sure:,}",
    ]


def _describe_ranks(items: pd.DataFrame, interval: str, validity: float) -> list[str]:
    span = (items["rank_upper"] - items["rank_lower"]).median() + 1
    lines = [f"the median {interval} spans {span:,.0f} of the {counted(len(items), 'place')}"]
    if validity < 0.99:
        lines.append("it allows for errors that the judges share; a fit with --validity 1 does not")
    return lines
