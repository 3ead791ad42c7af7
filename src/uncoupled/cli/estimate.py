"""`uncoupled estimate` goes from an analyst's files to a file of estimates.

The modules that need scikit-learn are imported only after the inputs have been read, so that bad
input is refused without the wait for it.
"""

from argparse import Namespace

from uncoupled.cli.checks import check_estimate
from uncoupled.cli.inputs import Inputs, read_inputs
from uncoupled.cli.outputs import formula_notes, print_results
from uncoupled.cli.terminal import part_of, progress_bar
from uncoupled.files.cures import Cure
from uncoupled.files.errors import InputError


def estimate(options: Namespace) -> None:
    """Read the inputs, fit a method, write its outputs, and print the summary."""
    if options.method is None:
        options.method = "CR-linear" if options.save_model else "CR"
    check_estimate(options)
    with progress_bar() as progress:
        progress(0, "reading")
        inputs = read_inputs(options)
        if options.judges_out:
            _check_judges_are_named(inputs, options)

        from uncoupled.cli import reporting, results, summary
        from uncoupled.cli.fitting import fit_method

        fit = fit_method(inputs, options, part_of(progress, 0.1, 0.8))
        answers = results.answer_for_fit(inputs, fit, part_of(progress, 0.8, 0.9))
        written = results.write_results(inputs, fit, answers, part_of(progress, 0.9, 1))

    sections = [
        *inputs.read,
        *summary.fit_sections(inputs, fit),
        *reporting.answer_sections(answers, fit.coverage, fit.model.validity_ if fit.model else 1),
        ("Wrote", written.lines or [reporting.NOTHING_WRITTEN]),
        ("Next", summary.next_steps(inputs, fit)),
    ]
    notes = [*inputs.notes, *summary.blind_spots(inputs, fit), *summary.fit_notes(fit)]
    if options.out:
        notes += formula_notes(answers.items["id"].to_numpy())
    print_results(written.tables, sections, notes)


def _check_judges_are_named(inputs: Inputs, options: Namespace) -> None:
    assert inputs.comparisons is not None
    if inputs.comparisons.judges is not None:
        return
    cures = []
    if len(options.comparisons) > 1:
        cures.append(Cure("If each file holds one judge's verdicts", {"judge_per_file": True}))
    raise InputError(
        "--judges-out needs to know who gave each verdict. Name that column of the comparisons"
        " with --judge, or leave out --judges-out.",
        cures,
    )
