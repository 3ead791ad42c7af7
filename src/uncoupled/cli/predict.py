"""`uncoupled predict` scores new items with a saved model."""

from argparse import Namespace

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from uncoupled.arrays import Floats
from uncoupled.cli import reporting
from uncoupled.cli.checks import check_percentiles, check_predict
from uncoupled.cli.inputs import Groups, describe_new_items
from uncoupled.cli.outputs import Staging, formula_notes, print_results, write_tables
from uncoupled.cli.questions import Answers, Questions, answer
from uncoupled.cli.sources import spelling_options
from uncoupled.cli.terminal import Progress, part_of, progress_bar
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.estimators.ranking.saved.reasons import find_reasons
from uncoupled.estimators.ranking.saved.storage import read_model
from uncoupled.files.errors import InputError, collected_warnings, listed, read_each
from uncoupled.files.items import Items, read_items
from uncoupled.files.tables import read_table


def predict(options: Namespace) -> None:
    """Read the model and the items, write their estimates, and print the summary."""
    check_predict(options)
    with progress_bar() as progress:
        progress(0, "reading")
        model = read_model(options.model)
        if model.in_percentiles:
            check_percentiles(options.below, f"{options.model} was fitted with no marginal.")
        with collected_warnings() as notes:
            items = _read_items(options, model)
            X = model.encode(items.table)
        groups = Groups.read(items.table, options.by) if options.by else None
        questions = Questions.of(options, groups)
        with threadpool_limits(1):  # As in a fit, so that the results are the same.
            answers = _answer(model, items, X, questions, options, part_of(progress, 0.2, 0.9))
        progress(0.9, "writing")
        written = reporting.answer_tables(options, answers, questions.coverage)
        with Staging() as staging:
            write_tables(written.tables, staging)

    sections = [
        ("Model", _describe_model(model, options.model)),
        ("Items", describe_new_items(items, model.encoders, options.by)),
        *reporting.answer_sections(answers, questions.coverage, model.predictor.validity),
        ("Wrote", written.lines or [reporting.NOTHING_WRITTEN]),
    ]
    if groups:
        notes.append(reporting.NEW_GROUPS_NOTE)
    if options.out:
        notes += formula_notes(items.ids)
    print_results(written.tables, sections, notes)


def _read_items(options: Namespace, model: Contents) -> Items:
    """The new items. If just one of their columns is not a feature, it holds the ids."""
    named = [encoder.column for encoder in model.encoders]
    table = read_table(
        options.items,
        header=False if options.no_header else None,
        named=[options.id, *named] if options.id else named,
        **spelling_options(options),
    )
    features = read_each(table.find, named)
    if options.id:
        return read_items(table, options.id)
    others = [column for column in table.columns if column not in features]
    if not others:
        raise table.error("every column is a feature of the model. Add a column of ids.")
    return read_items(table, others[0] if len(others) == 1 else None)


def _answer(
    model: Contents,
    items: Items,
    X: Floats,
    questions: Questions,
    options: Namespace,
    progress: Progress,
) -> Answers:
    predictor = model.predictor
    with np.errstate(all="ignore"):
        means = predictor.means(X)
        lower, upper = predictor.intervals(X, questions.coverage).T
    if not np.isfinite([means, lower, upper]).all():
        raise InputError(
            f"{options.model} gave estimates that are not finite. Look for extreme values in"
            f" {options.items}. If there are none, the model is damaged."
        )
    estimates = pd.DataFrame({"id": items.ids, "estimate": means, "lower": lower, "upper": upper})

    def sample(n_draws: int, seed: int) -> Floats:
        return predictor.draws(X, n_draws, np.random.default_rng(seed))

    answers = answer(estimates, sample, questions, options.seed, progress)
    if options.reasons:
        reasons = find_reasons(model, items.table, X)
        answers.items[reasons.columns] = reasons
    return answers


def _describe_model(model: Contents, name: str) -> list[str]:
    lines = [f"{name}: linear in {listed([encoder.column for encoder in model.encoders])}"]
    if model.in_percentiles:
        lines.append("its estimates are percentiles among the items that it was fitted to")
    return [*lines, "it takes the new items to come from the population that it was fitted to"]
