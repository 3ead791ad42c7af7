"""A fit becomes the files that `uncoupled estimate` writes."""

from functools import partial

from uncoupled.cli.fitting import Fit
from uncoupled.cli.inputs import Inputs
from uncoupled.cli.outputs import Staging, write_tables
from uncoupled.cli.questions import Answers, Questions, Sampler, answer
from uncoupled.cli.reporting import Written, answer_tables
from uncoupled.cli.terminal import Progress
from uncoupled.estimators.ranking.saved.contents import Contents
from uncoupled.estimators.ranking.saved.storage import write_model
from uncoupled.files.errors import InputError, counted


def answer_for_fit(inputs: Inputs, fit: Fit, progress: Progress) -> Answers:
    """The estimates by id, with the answers to --below, --with-ranks and --by."""
    estimates = fit.estimates.copy()
    estimates.insert(0, "id", inputs.new_items.ids if inputs.new_items else inputs.ids)
    if fit.model is None:
        return Answers(estimates)
    sample: Sampler = fit.model.sample_items
    if inputs.new_items:
        sample = partial(fit.model.sample_y, inputs.new_items.X)
    questions = Questions.of(inputs.options, inputs.by)
    return answer(estimates, sample, questions, inputs.options.seed, progress)


def write_results(inputs: Inputs, fit: Fit, answers: Answers, progress: Progress) -> Written:
    """Write every file that was asked for, or none of them."""
    options = inputs.options
    tables, lines = answer_tables(options, answers, fit.coverage)
    if options.judges_out and fit.model:
        judges = fit.model.judges_
        tables[options.judges_out] = judges
        lines.append(f"{options.judges_out}: {counted(len(judges), 'judge')}")
    with Staging() as staging:
        if options.save_model and fit.model:
            try:
                contents = Contents.of(fit.model, inputs.encoders)
            except ValueError as error:
                raise InputError(f"{options.save_model} cannot be written. {error}") from error
            write_model(contents, staging.scratch_for(options.save_model))
            features = counted(len(inputs.encoders), "feature")
            lines.append(f"{options.save_model}: a model of {features}, for uncoupled predict")
        if options.plot:
            from uncoupled.cli.plot import draw

            progress(0, "drawing")
            draw(inputs, fit, answers, staging.scratch_for(options.plot))
            lines.append(options.plot)
        progress(0.5, "writing")
        write_tables(tables, staging)
    return Written(tables, lines)
