"""Every command and flag, with its help."""

import argparse
from collections.abc import Callable
from importlib.metadata import version
from pathlib import Path
from typing import Any

METHODS = ("CR", "CR-linear", "RA", "TT", "SVMRank")

_EXAMPLES = """\
examples:
  uncoupled example demo
  uncoupled estimate --items demo/items.csv --comparisons demo/comparisons.csv \\
      --marginal demo/marginal.csv --out demo/estimates.csv
"""
_ESTIMATE = """\
Estimate each item's target from comparisons between items and, optionally,
their features and the target's distribution.

Input files are CSV, TSV or Excel; book.xlsx#name picks a sheet. Columns are
recognised from the header, and the flags below name those that are not.
"""
_LAYOUTS = """\
winner, loser          the winner has the larger target
left, right, winner    the winner's id; or left, right or tie
i, j, outcome          needs --outcome-codes
a, b, wins_a, wins_b   how often each won
judge, item, rank      needs --rank-one"""


def build_parser() -> argparse.ArgumentParser:
    style: dict[str, Any] = {"formatter_class": argparse.RawDescriptionHelpFormatter, "allow_abbrev": False}
    parser = argparse.ArgumentParser(
        prog="uncoupled",
        description="Regression without labels, from comparisons and the target's distribution.",
        epilog=_EXAMPLES,
        **style,
    )
    parser.add_argument("--version", action="version", version=f"uncoupled {version('uncoupled')}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    summary = "estimate each item's target from your comparisons"
    _add_estimate(
        commands.add_parser("estimate", help=summary, description=_ESTIMATE, epilog=_EXAMPLES, **style)
    )
    summary = "write a small set of files to try, made from the diabetes data"
    example = commands.add_parser("example", help=summary, description=summary, **style)
    example.add_argument("folder", metavar="DIR", type=Path, help="where to write them")
    summary = "run the packaged replication workflow in the current folder; arguments go to Snakemake"
    commands.add_parser("replicate", help=summary)
    return parser


def _add_estimate(parser: argparse.ArgumentParser) -> None:
    parser.usage = (
        "%(prog)s [--items FILE] --comparisons FILE [--marginal FILE]\n"
        "                          [--predict FILE] [--method METHOD] --out FILE [options]"
    )
    add = parser.add_argument_group("files").add_argument
    add("--items", metavar="FILE", help="a row for each item: its id and any features")
    add("--comparisons", metavar="FILE", required=True, help="which items were judged larger than which")
    add("--marginal", metavar="FILE", help="the target's distribution; without it, estimates are percentiles")
    add("--predict", metavar="FILE", help="write estimates for these new items instead, from their features")
    add(
        "--out",
        metavar="FILE",
        required=True,
        help="the CSV to write: id, estimate, lower, upper; - is stdout",
    )
    add("--plot", metavar="FILE", help="draw diagnostics to a .png, .pdf or .svg file")

    add = parser.add_argument_group("model").add_argument
    add(
        "--method",
        type=_method,
        choices=METHODS,
        default="CR",
        metavar="METHOD",
        help="CR (default); CR-linear, which is faster; or RA, TT or SVMRank, which have no intervals",
    )
    add(
        "--validity",
        metavar="R",
        type=_number(float, lambda r: 0 < r <= 1, "above 0 and at most 1"),
        help="how well the judges' consensus correlates with the truth (default: 1, optimistic for people)",
    )
    add(
        "--coverage",
        metavar="P",
        type=_number(float, lambda p: 0 < p < 1, "between 0 and 1, such as 0.9"),
        help="the probability that an interval holds the target (default: 0.9)",
    )
    seed = _number(int, lambda n: 0 <= n < 2**32, "from 0 to 4294967295")
    add(
        "--seed",
        metavar="N",
        type=seed,
        default=0,
        help="the same seed gives the same estimates (default: 0)",
    )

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


def _method(text: str) -> str:
    return next((method for method in METHODS if method.lower() == text.lower()), text)


def _number(kind: type, allowed: Callable[[Any], bool], words: str) -> Callable[[str], Any]:
    def number(text: str) -> Any:
        if not allowed(value := kind(text)):
            raise argparse.ArgumentTypeError(f"must be {words}, not {text}")
        return value

    return number
