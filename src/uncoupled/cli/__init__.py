"""The `uncoupled` command starts here.

`main` parses the arguments, runs a subcommand, and turns its errors into messages and exit codes.
A subcommand is imported only when it runs, so that `--help` does not wait for NumPy.
"""

import os
import sys
from argparse import Namespace
from collections.abc import Sequence

from uncoupled.cli.options import build_parser
from uncoupled.cli.terminal import say
from uncoupled.files.errors import InputError

__all__ = ["main"]

# A shell reports 128 plus the number of the signal that ended a program.
EXIT_INTERRUPTED = 130
EXIT_BROKEN_PIPE = 141


def main(argv: Sequence[str] | None = None) -> int:
    """Run the `uncoupled` command.

    Parameters
    ----------
    argv : list of str, optional
        The words after `uncoupled`. By default they are those of the running program.

    Returns
    -------
    int
        The exit code: 0 for success, 1 for a failure, 2 for wrong usage, or 130 if interrupted.
    """
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        return _dispatch(arguments)
    except InputError as error:
        commands = [cure.as_command(arguments) for cure in error.cures]
        problem = "\n".join([error.problem, *commands])
    except BrokenPipeError:
        # The reader has gone, as `head` does. Python would complain again when it flushes on exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return EXIT_BROKEN_PIPE
    except OSError as error:
        file = error.filename or "The output"
        problem = f"{file}: {error.strerror or error}. Check the path and the disk."
    except MemoryError:
        problem = "out of memory. Try --method CR-linear, fewer rows, or fewer features (--drop)."
    except KeyboardInterrupt:
        say("uncoupled: interrupted", sys.stderr)
        return EXIT_INTERRUPTED
    say(f"uncoupled: error: {problem}", sys.stderr)
    return 1


def _dispatch(arguments: list[str]) -> int:
    # Snakemake's arguments bypass our parser, which would take --help and others for its own.
    if arguments[:1] == ["replicate"]:
        from uncoupled.cli.replicate import replicate

        return replicate(arguments[1:])
    try:
        options = build_parser().parse_args(arguments)
    except SystemExit as stop:
        return int(stop.code or 0)
    _run(options)
    return 0


def _run(options: Namespace) -> None:
    if options.command == "example":
        from uncoupled.cli.example import example

        example(options)
    elif options.command == "suggest":
        from uncoupled.cli.suggest import suggest

        suggest(options)
    elif options.command == "predict":
        from uncoupled.cli.predict import predict

        predict(options)
    else:
        from uncoupled.cli.estimate import estimate

        estimate(options)
