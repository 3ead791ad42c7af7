"""The flags that name the input files, and say how to read them."""

import argparse
from typing import Any

_LAYOUTS = """\
winner, loser          the winner has the larger target
left, right, winner    the winner's id; or left, right or tie
i, j, outcome          needs --outcome-codes
a, b, wins_a, wins_b   how often each won
judge, item, rank      needs --rank-one"""


def add_input_files(parser: argparse.ArgumentParser, *, comparisons_required: bool) -> Any:
    """Return the group of flags, to which a command adds its other files."""
    group = parser.add_argument_group("files")
    add = group.add_argument
    add("--items", metavar="FILE", help="a row for each item: its id and any features")
    add(
        "--comparisons",
        metavar="FILE",
        required=comparisons_required,
        help="which items were judged larger than which",
    )
    add("--marginal", metavar="FILE", help="the target's distribution; without it, estimates are percentiles")
    return group


def add_reading_options(parser: argparse.ArgumentParser) -> None:
    several: dict[str, Any] = {"metavar": "COLUMN", "nargs": "+", "action": "extend", "default": []}
    add = parser.add_argument_group("columns of the items").add_argument
    add("--id", metavar="COLUMN", help="the ids; every other column is a feature")
    add("--drop", **several, help="columns that are not features")
    add("--categorical", **several, help="columns whose numbers are codes, not amounts")

    add = parser.add_argument_group("columns of the comparisons", _LAYOUTS).add_argument
    add("--winner", metavar="COLUMN", help="the item with the larger target")
    add("--loser", metavar="COLUMN", help="the item with the smaller target")
    add("--left", metavar="COLUMN", help="one item of the pair")
    add("--right", metavar="COLUMN", help="the other")
    add("--outcome", metavar="COLUMN", help="which of the two is larger")
    add(
        "--outcome-codes",
        metavar="CODE",
        nargs="+",
        default=[],
        help="the outcomes that mean left is larger, right is larger and, optionally, a tie: 1 -1 0",
    )
    add("--wins", metavar=("LEFT", "RIGHT"), nargs=2, default=[], help="how often each of the two was larger")
    add("--weight", metavar="COLUMN", help="how many times the row counts")
    add("--judge", **several, help="the columns that tell one ranking from another")
    add("--item", metavar="COLUMN", help="the item that is ranked")
    add("--rank", metavar="COLUMN", help="its rank; equal ranks are ties")
    add(
        "--rank-one",
        choices=("highest", "lowest"),
        help="whether rank 1 has the highest or the lowest target",
    )

    group = parser.add_argument_group("columns of the marginal")
    add = group.add_mutually_exclusive_group().add_argument
    add("--sample", metavar="COLUMN", help="a sample of targets, in any order")
    add("--brackets", metavar=("LOWER", "UPPER", "COUNT"), nargs=3, default=[], help="an empty edge is open")
    add(
        "--percentiles", metavar=("LEVEL", "VALUE"), nargs=2, default=[], help="the target at each percentile"
    )
    group.add_argument(
        "--marginal-where", metavar="COLUMN=VALUE", action="append", default=[], help="use only these rows"
    )

    add = parser.add_argument_group("where a file is ambiguous").add_argument
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark (. or ,) of the columns that do not show theirs",
    )
    add("--encoding", metavar="NAME", help="the encoding of the files that are not Unicode, such as cp1251")
