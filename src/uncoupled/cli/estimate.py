"""`uncoupled estimate`: from an analyst's files to a file of estimates."""

from argparse import Namespace
from contextlib import ExitStack
from pathlib import Path

import pandas as pd

from uncoupled.atomic import replacing
from uncoupled.cli.checks import check_estimate
from uncoupled.cli.inputs import read_inputs
from uncoupled.cli.outputs import stage
from uncoupled.cli.terminal import progress_bar
from uncoupled.files.errors import InputError, counted
from uncoupled.files.output import write_csv


def estimate(options: Namespace) -> None:
    check_estimate(options)
    with progress_bar() as progress, ExitStack() as outputs:
        progress(0, "reading")
        inputs = read_inputs(options)
        if options.judges_out and inputs.comparisons and inputs.comparisons.judges is None:
            raise InputError(
                "--judges-out needs to know who gave each verdict. Name that column of the comparisons with "
                "--judge, or leave out --judges-out."
            )
        # Only now: bad input is refused without the wait for scikit-learn.
        from uncoupled.cli import summary
        from uncoupled.cli.fitting import fit

        result = fit(inputs, options, lambda fraction, stage: progress(0.1 + 0.8 * fraction, stage))
        ids = inputs.ids if inputs.new_ids is None else inputs.new_ids
        columns = dict(zip(("estimate", "lower", "upper"), result.values.T, strict=False))
        tables = {options.out: pd.DataFrame({"id": ids, **columns})}
        intervals = f" with {100 * result.coverage:g}% intervals" if result.model else ""
        wrote = [f"{options.out}: {counted(len(ids), 'estimate')}{intervals}"]
        if options.judges_out:
            tables[options.judges_out] = result.judges
            wrote.append(f"{options.judges_out}: {counted(len(result.judges), 'judge')}")

        if options.plot:
            from uncoupled.cli.plot import draw

            progress(0.9, "drawing")
            draw(inputs, result, options, outputs.enter_context(replacing(Path(options.plot).resolve())))
            wrote.append(options.plot)
        progress(0.95, "writing")
        stage(tables, outputs)
    if "-" in tables:
        write_csv(tables["-"], "-")
    sections = [*inputs.read, *summary.of_fit(inputs, result, options), ("Wrote", wrote)]
    sections.append(("Next", summary.next_steps(inputs, result, options)))
    notes = inputs.notes + summary.gaps(inputs, result) + summary.cautions(result) + summary.escaped(ids)
    summary.tell(sections, notes, beside_table="-" in tables)
