"""`uncoupled estimate`: from an analyst's files to a file of estimates."""

import io
import sys
from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

from uncoupled.atomic import replacing
from uncoupled.cli.checks import check_options
from uncoupled.cli.inputs import read_inputs
from uncoupled.cli.terminal import progress_bar, say
from uncoupled.files.estimates import write_estimates


def estimate(options: Namespace) -> None:
    check_options(options)
    with progress_bar() as progress, ExitStack() as outputs:
        progress(0, "reading")
        inputs = read_inputs(options)
        # Only now: bad input is refused without the wait for scikit-learn.
        from uncoupled.cli.fitting import fit
        from uncoupled.cli.summary import cautions, summary

        result = fit(inputs, options, lambda fraction, stage: progress(0.1 + 0.8 * fraction, stage))
        # Both files take their places as the block ends, so a failure in either leaves neither.
        if options.plot:
            from uncoupled.cli.plot import draw

            progress(0.9, "drawing")
            draw(inputs, result, options, outputs.enter_context(replacing(Path(options.plot).resolve())))
        progress(0.95, "writing")
        ids = inputs.ids if inputs.new_ids is None else inputs.new_ids
        if options.out != "-":
            path = outputs.enter_context(replacing(Path(options.out).resolve()))
            with path.open("w", encoding="utf-8", newline="") as stream:
                write_estimates(stream, ids, result.values, "\t" if path.suffix.lower() == ".tsv" else ",")
    if options.out == "-":
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(encoding="utf-8")
        write_estimates(sys.stdout, ids, result.values)
        sys.stdout.flush()
    say(summary(inputs, result, options), sys.stderr if options.out == "-" else sys.stdout)
    for caution in cautions(inputs, result):
        say(f"warning: {caution}", sys.stderr)
