"""A fit becomes the files that `uncoupled estimate` writes."""

import warnings
from functools import partial
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.special import ndtri

from uncoupled.cli.fitting import Fit
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.outputs import Staging, write_tables
from uncoupled.cli.questions import Answers, Questions, Sampler, answer
from uncoupled.cli.terminal import Progress
from uncoupled.files.errors import counted


class Written(NamedTuple):
    """The tables that a command wrote, by the names of their files, and the summary's lines."""

    tables: dict[str, pd.DataFrame]
    lines: list[str]


def answer_for_fit(inputs: Inputs, fit: Fit, progress: Progress) -> Answers:
    """The estimates by id, with the answers to --below, --with-ranks and --by."""
    options = inputs.options
    estimates = fit.estimates.copy()
    estimates.insert(0, "id", inputs.new_items.ids if inputs.new_items else inputs.ids)
    if fit.model is None:
        return Answers(estimates)
    sample: Sampler = fit.model.sample_items
    if inputs.new_items:
        sample = partial(fit.model.sample_y, inputs.new_items.X)
    questions = Questions(sorted(set(options.below)), options.with_ranks, inputs.by, fit.coverage)
    missed_variance = _missed_variance(inputs, fit)
    return answer(estimates, sample, questions, options.seed, progress, missed_variance)


def write_results(inputs: Inputs, fit: Fit, answers: Answers, progress: Progress) -> Written:
    """Write every file that was asked for, or none of them."""
    options = inputs.options
    tables = {options.out: answers.items}
    intervals = f" with {100 * fit.coverage:g}% intervals" if fit.model else ""
    lines = [f"{options.out}: {counted(len(answers.items), 'estimate')}{intervals}"]
    if answers.groups is not None:
        tables[options.groups_out] = answers.groups
        lines.append(f"{options.groups_out}: {counted(len(answers.groups), 'group')}")
    if options.judges_out and fit.model:
        judges = fit.model.judges_
        tables[options.judges_out] = judges
        lines.append(f"{options.judges_out}: {counted(len(judges), 'judge')}")
    with Staging() as staging:
        if options.plot:
            from uncoupled.cli.plot import draw

            progress(0, "drawing")
            draw(inputs, fit, answers, staging.scratch_for(options.plot))
            lines.append(options.plot)
        progress(0.5, "writing")
        write_tables(tables, staging)
    return Written(tables, lines)


def _missed_variance(inputs: Inputs, fit: Fit) -> float:
    """The variance of an error that a group's items share, but that the draws lack.

    If groups differ in a way that the features do not show, comparisons move each estimate only
    part of the way there. An analysis of variance of those moves finds that part, and so the rest.
    """
    if inputs.by is None or inputs.new_items:
        return 0.0
    codes = inputs.by.codes
    sizes = np.bincount(codes)
    n = len(codes)
    if not 1 < len(sizes) < n:
        return 0.0
    with warnings.catch_warnings(action="ignore"):
        moves = fit.item_estimates - fit.predict(inputs.X)
    within = np.var(moves - (np.bincount(codes, moves) / sizes)[codes], ddof=len(sizes))
    shared = (n * moves.var() - (n - 1) * within) / (n - sizes @ sizes / n)
    if shared <= 0:
        return 0.0
    widths = fit.estimates["upper"] - fit.estimates["lower"]
    errors = np.mean((widths / (2 * ndtri((1 + fit.coverage) / 2))) ** 2)
    return float(min(shared * (errors / moves.var()) ** 2, errors))
