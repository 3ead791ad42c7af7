"""Every command and its own flags are declared here, with their help.

The flags that describe input files are in `file_options`.
"""

from argparse import ArgumentParser, RawDescriptionHelpFormatter
from pathlib import Path
from typing import Any

from uncoupled import __version__
from uncoupled.cli import arguments
from uncoupled.cli.arguments import SEVERAL
from uncoupled.cli.file_options import add_input_files, add_reading_options, add_spelling_options

DEFAULT_COVERAGE = 0.9

_STYLE: dict[str, Any] = {"formatter_class": RawDescriptionHelpFormatter, "allow_abbrev": False}
_ABOUT = """\
Estimate a quantity that is hard to measure (the target) for each of a set of
items, from judges' verdicts on which of two items has more of it.
"""
_EXAMPLES = """\
examples:
  uncoupled example demo
  uncoupled estimate --items demo/items.csv --comparisons demo/comparisons.csv \\
      --marginal demo/marginal.csv --out demo/estimates.csv
  uncoupled suggest --items demo/items.csv --comparisons demo/comparisons.csv \\
      --n-pairs 200 --out demo/next.csv
  uncoupled estimate --items demo/items.csv --comparisons demo/comparisons.csv \\
      --marginal demo/marginal.csv --save-model demo/model.json
  uncoupled predict --model demo/model.json --items demo/items.csv --reasons \\
      --out demo/predictions.csv
"""
_ESTIMATE = """\
Estimate each item's target, with an interval, from comparisons between items.
The items' features, the target's distribution (the marginal) and the measured
targets of a few items (known values) are optional, and each of them helps.

Input files are CSV, Excel, JSON or Parquet; book.xlsx#name picks a sheet.
Columns are recognised from the header, and the flags below name the others.
"""
_SUGGEST = """\
Write the pairs that are most worth asking next, as a sheet to fill in. With no
comparisons yet, write a first batch that links the items.

In the winner column, put the id of the larger item, or left, right or tie.
Then add the sheet to --comparisons, here or in uncoupled estimate.
"""
_PREDICT = """\
Estimate new items' targets from their features, with a model that
uncoupled estimate --save-model wrote. No comparisons are needed.
"""
_OUT = (
    "write each item's id, estimate and interval to this CSV; - is standard output; without it,"
    " no item's estimate is written, and groups of under five items are left blank"
)
_EXAMPLE = "Write a small set of files to try, made from the diabetes data."


def build_parser() -> ArgumentParser:
    """The parser of the whole command line."""
    parser = ArgumentParser(prog="uncoupled", description=_ABOUT, epilog=_EXAMPLES, **_STYLE)
    parser.add_argument("--version", action="version", version=f"uncoupled {__version__}")
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    _add_estimate(commands)
    _add_suggest(commands)
    _add_predict(commands)
    _add_example(commands)
    commands.add_parser(
        "replicate",
        help="run the paper's replication in the current folder; the arguments go to Snakemake",
    )
    return parser


def _add_estimate(commands: Any) -> None:
    parser = commands.add_parser(
        "estimate",
        help="estimate each item's target from your comparisons",
        usage="%(prog)s [--items FILE] --comparisons FILE ... [--marginal FILE]\n"
        "                          [--known FILE] [--out FILE] [--save-model FILE] [options]",
        description=_ESTIMATE,
        epilog=_EXAMPLES,
        **_STYLE,
    )
    add = add_input_files(parser, comparisons_required=True).add_argument
    add(
        "--predict",
        metavar="FILE",
        help="write estimates for these new items instead, from their features",
    )
    add("--out", metavar="FILE", help=_OUT)
    add(
        "--save-model",
        metavar="FILE",
        help="write a model for uncoupled predict to this JSON file; it holds no verdict, id, judge"
        " or value, and makes CR-linear the default method",
    )
    add("--plot", metavar="FILE", help="draw the estimates and checks in a .png, .pdf or .svg file")
    add("--judges-out", metavar="FILE", help="write each judge's care and side bias to this CSV")
    _add_questions(parser)
    _add_model(
        parser,
        arguments.METHODS,
        "CR (the default) chooses among linear and nonlinear models of the features, and"
        " CR-linear is faster; the paper's RA, TT and SVMRank need features and give no intervals",
    )
    add_reading_options(parser)


def _add_predict(commands: Any) -> None:
    parser = commands.add_parser(
        "predict",
        help="estimate new items' targets with a saved model",
        usage="%(prog)s --model FILE --items FILE [--out FILE] [options]",
        description=_PREDICT,
        epilog=_EXAMPLES,
        **_STYLE,
    )
    add = parser.add_argument_group("files").add_argument
    add("--model", metavar="FILE", required=True, help="the saved model")
    add(
        "--items",
        metavar="FILE",
        required=True,
        help="a row for each new item, with its id and the features that the model was fitted to",
    )
    add("--id", metavar="COLUMN", help="the items' ids")
    add("--out", metavar="FILE", help=_OUT)
    questions = _add_questions(parser)
    questions.add_argument(
        "--reasons",
        action="store_true",
        help="add the three features that move each item's estimate most, and by how much",
    )
    _add_coverage_and_seed(questions)
    add_spelling_options(parser).add_argument(
        "--no-header",
        action="store_true",
        help="the items' file has no header, so its columns are called 1, 2 and so on",
    )


def _add_questions(parser: ArgumentParser) -> Any:
    group = parser.add_argument_group("questions")
    add = group.add_argument
    add(
        "--below",
        metavar="VALUE",
        type=arguments.target_value,
        **SEVERAL,
        help="add the probability that each item's target is under this value; with several"
        " values, also add its most likely grade",
    )
    add(
        "--with-ranks",
        action="store_true",
        help="add each item's rank, with an interval; 1 is the largest",
    )
    add(
        "--by",
        metavar="COLUMN",
        help="the column of the items whose groups --groups-out describes; in a fit, it is also"
        " the default for --groups",
    )
    add(
        "--groups-out",
        metavar="FILE",
        help="write the mean of each group of --by, and its share under any --below, to this CSV",
    )
    return group


def _add_suggest(commands: Any) -> None:
    parser = commands.add_parser(
        "suggest",
        help="write the pairs to ask next, as a sheet to fill in",
        usage="%(prog)s [--items FILE] [--comparisons FILE ...] --n-pairs N --out FILE [options]",
        description=_SUGGEST,
        epilog=_EXAMPLES,
        **_STYLE,
    )
    # `suggest` reads and fits as `estimate` does without these flags.
    parser.set_defaults(predict=None, by=None, save_model=None, method="CR")
    add_input_files(parser, comparisons_required=False).add_argument(
        "--out",
        metavar="FILE",
        required=True,
        help="the sheet to write, with the columns left, right and winner; - is standard output",
    )
    _add_sheets(parser)
    _add_pairs(parser)
    _add_model(parser, arguments.CR_METHODS, "CR (the default), or CR-linear, which is faster")
    add_reading_options(parser)


def _add_sheets(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("sheets").add_argument
    add(
        "--show",
        metavar="COLUMN",
        **SEVERAL,
        help="add these columns of --items for both items, such as left_name and right_name",
    )
    add(
        "--split-among",
        metavar="NAME",
        **SEVERAL,
        help="share the pairs among these judges, with a sheet for each",
    )


def _add_pairs(parser: ArgumentParser) -> None:
    add = parser.add_argument_group("pairs").add_argument
    add(
        "--n-pairs",
        metavar="N",
        type=arguments.batch_size,
        required=True,
        help=f"how many pairs to suggest, on all the sheets, up to {arguments.MAX_PAIRS:,}",
    )
    add("--only", metavar="FILE", help="ask only about the items whose ids this file lists")
    add(
        "--within",
        metavar="COLUMN",
        help="pair only items with the same value in this column of --items, in any letter case",
    )
    add(
        "--max-per-item",
        metavar="N",
        type=arguments.count,
        help="give no item more than this many comparisons, counting the earlier ones",
    )
    add(
        "--ask-again",
        action="store_true",
        help="let answered pairs compete with new ones, which suits few items and noisy judges;"
        " otherwise they come back only when no new pair is left",
    )


def _add_example(commands: Any) -> None:
    parser = commands.add_parser(
        "example", help="write a small set of files to try", description=_EXAMPLE, **_STYLE
    )
    parser.add_argument("folder", metavar="DIR", type=Path, help="the folder of the example")
    parser.add_argument(
        "--answer",
        metavar="SHEET",
        nargs="+",
        help="write no files, but let a simulated judge fill in these blank sheets",
    )


def _add_model(parser: ArgumentParser, methods: tuple[str, ...], method_help: str) -> None:
    group = parser.add_argument_group("model")
    add = group.add_argument
    add(
        "--method",
        type=arguments.method,
        choices=methods,
        metavar="METHOD",
        help=method_help,
    )
    add(
        "--validity",
        metavar="R",
        type=arguments.validity,
        help="the correlation of the judges' consensus with the target, up to 1; a lower one"
        " shrinks the estimates and widens the intervals; auto infers it from how far the judges"
        " disagree, or is 1 for percentiles (default: auto)",
    )
    add(
        "--reverse",
        action="store_true",
        help="the winners have the smaller target, as when judges were asked who is poorer",
    )
    _add_coverage_and_seed(group)


def _add_coverage_and_seed(group: Any) -> None:
    add = group.add_argument
    add(
        "--coverage",
        metavar="P",
        type=arguments.coverage,
        help=f"the probability that an interval holds the target (default: {DEFAULT_COVERAGE})",
    )
    add(
        "--seed",
        metavar="N",
        type=arguments.seed,
        default=0,
        help="the same seed and files give the same output (default: 0)",
    )
