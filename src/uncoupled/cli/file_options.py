"""These flags name the input files, and say how to read them."""

from argparse import ArgumentParser
from typing import Any

from uncoupled.cli.arguments import CONDITION, LEFT_AND_RIGHT, SEVERAL

_LAYOUTS = """\
The winner of a comparison is the item with the larger target. These headers
are recognised, and need only the flags shown:

  winner, loser
  left, right, winner         the winner's id; or left, right or tie
  i, j, outcome               --outcome-codes 1 -1 0, or --grades -2 2
  a, b, wins_a, wins_b        counts, or a 1 for the winner
  a, b, score_a, score_b      --winning-score higher
  a matrix of wins            --matrix-winner row
  judge, item, rank           --rank-one highest
  judge, oak, elm, ash        --rank-one highest; the cells are ranks
  item, Ana, Ben              --rank-one highest; the cells are ranks
  judge, order                --rank-one highest; a list in one cell
  best, worst, option1, ...

A column may be a path into JSON, such as 'votes[].side' or 'options[0]'."""


def add_input_files(parser: ArgumentParser, *, comparisons_required: bool) -> Any:
    """Add the files that a fit reads. Return their group, for the command's other files."""
    group = parser.add_argument_group("files")
    add = group.add_argument
    add("--items", metavar="FILE", help="a row for each item, with its id and any features")
    add(
        "--comparisons",
        metavar="FILE",
        **SEVERAL,
        required=comparisons_required,
        help="the judges' verdicts on which items are larger than which",
    )
    add(
        "--marginal",
        metavar="FILE",
        help="the target's distribution, as a file or as figures such as p10=12,p50=22,p90=48;"
        " without it, --known sets the scale, or else the estimates are percentiles",
    )
    add("--known", metavar="FILE", help="the ids and the measured targets of a few items")
    return group


def add_reading_options(parser: ArgumentParser) -> None:
    """Add the flags for files whose headers do not show what each column is."""
    _add_item_columns(parser)
    _add_comparison_columns(parser)
    _add_pair_columns(parser)
    _add_ranking_columns(parser)
    _add_marginal_columns(parser)
    group = add_spelling_options(parser)
    group.add_argument(
        "--no-header",
        metavar="KIND",
        nargs="*",
        choices=("comparisons", "items", "marginal", "known", "predict"),
        help="these files have no header, so their columns are called 1, 2 and so on; the kinds"
        " are comparisons (the default), items, marginal, known and predict",
    )


def _add_item_columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns of the items").add_argument
    add("--id", metavar="COLUMN", help="the items' ids; every other column is a feature")
    add("--drop", metavar="COLUMN", **SEVERAL, help="columns that are not features")
    add(
        "--categorical",
        metavar="COLUMN",
        **SEVERAL,
        help="columns whose numbers are codes for categories, not amounts",
    )
    add(
        "--groups",
        metavar="COLUMN",
        help="each item's group, such as its village, which gets a level of its own; groups are"
        " also guessed from who was compared with whom",
    )


def _add_comparison_columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("comparisons", _LAYOUTS).add_argument
    add("--where", **CONDITION, help="use only these rows; COLUMN!=VALUE leaves rows out")
    add("--judge", metavar="COLUMN", **SEVERAL, help="who gave the verdict or the ranking")
    add(
        "--judge-per-file",
        action="store_true",
        help="take each file that names no judge for the verdicts of one judge",
    )
    add("--weight", metavar="COLUMN", help="how many times the row counts")


def _add_pair_columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns of pairs").add_argument
    add("--winner", metavar="COLUMN", help="the item with the larger target")
    add("--loser", metavar="COLUMN", help="the item with the smaller target")
    add("--left", metavar="COLUMN", help="the item that was shown on the left, or first")
    add("--right", metavar="COLUMN", help="the item that was shown on the right, or second")
    add("--outcome", metavar="COLUMN", help="which of the left and the right item is larger")
    add(
        "--outcome-codes",
        metavar="CODE",
        nargs="+",
        default=[],
        help="the outcomes that mean left, right and, optionally, a tie",
    )
    add("--grades", **LEFT_AND_RIGHT, help="the ends of a scale of outcomes whose middle is a tie")
    add("--wins", **LEFT_AND_RIGHT, help="the columns that count each item's wins")
    add(
        "--ties",
        metavar="COLUMN",
        help="how often the two were judged equal; or, with --winner, whether they were",
    )
    add("--scores", **LEFT_AND_RIGHT, help="the columns that hold each item's score")
    add(
        "--winning-score",
        choices=("higher", "lower"),
        help="which score goes with the larger target",
    )
    add(
        "--matrix-winner",
        choices=("row", "column"),
        help="whether a cell of a matrix counts the wins of its row or of its column",
    )


def _add_ranking_columns(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("columns of rankings").add_argument
    add(
        "--rank-one",
        choices=("highest", "lowest"),
        help="whether the item ranked first has the highest or the lowest target",
    )
    add("--item", metavar="COLUMN", help="the item that is ranked")
    add("--rank", metavar="COLUMN", help="the item's rank; equal ranks are ties")
    add(
        "--ranks",
        metavar="COLUMN",
        **SEVERAL,
        help="a column of ranks for each item or, with --item, for each judge",
    )
    add(
        "--order",
        metavar="COLUMN",
        **SEVERAL,
        help="one column that lists ids in order, or a column of ids for each place",
    )
    add(
        "--unranked",
        metavar="CODE",
        **SEVERAL,
        help="ranks that mean 'not ranked', such as 0; the word 'nothing' says that none does",
    )
    add(
        "--ranked-within",
        metavar="COLUMN",
        **SEVERAL,
        help="the columns that tell one judge's rankings apart",
    )
    add("--best", metavar="COLUMN", help="the largest of the items that were shown together")
    add("--worst", metavar="COLUMN", help="the smallest of the items that were shown together")
    add("--options", metavar="COLUMN", **SEVERAL, help="the items that were shown together")


def _add_marginal_columns(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("columns of the marginal")
    add_form = group.add_mutually_exclusive_group().add_argument
    add_form("--sample", metavar="COLUMN", help="a sample of targets, in any order")
    add_form(
        "--brackets",
        metavar="COLUMN",
        nargs="+",
        default=[],
        help="the columns of a table of brackets: LABEL COUNT, or LOWER UPPER COUNT",
    )
    add_form(
        "--percentiles",
        metavar=("LEVEL", "VALUE"),
        nargs=2,
        default=[],
        help="the column of percentiles, and the column of the target at each",
    )
    add = group.add_argument
    add("--marginal-where", **CONDITION, help="use only these rows of the marginal")
    add(
        "--sample-weight",
        metavar="COLUMN",
        help="the sample's weights; the word 'nothing' says that it has none",
    )
    add(
        "--census",
        action="store_true",
        help="the sample holds these very items' targets, in any order",
    )


def add_spelling_options(parser: ArgumentParser) -> Any:
    """Add the flags that say how files write their text and numbers. Return their group."""
    group = parser.add_argument_group("where a file is ambiguous")
    add = group.add_argument
    add(
        "--decimal",
        choices=(".", ","),
        metavar="MARK",
        help="the decimal mark (. or ,) of the columns that do not show theirs",
    )
    add(
        "--missing",
        metavar="CODE",
        **SEVERAL,
        help="amounts that mean no answer, such as -99; the word 'nothing' says that none does",
    )
    add(
        "--encoding",
        metavar="NAME",
        help="the encoding of the files that are not Unicode, such as cp1251",
    )
    return group
