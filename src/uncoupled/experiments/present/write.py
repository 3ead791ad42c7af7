"""The workflow's present step, which saves an experiment's table, figures and report section."""

import io
from collections.abc import Sequence
from itertools import chain, repeat
from pathlib import Path
from typing import TYPE_CHECKING

from uncoupled.atomic import replacing, write_text
from uncoupled.experiments.common import OK
from uncoupled.experiments.datasets.download import dropped_note, missing_note
from uncoupled.experiments.present.markup import (
    join_paragraphs,
    markdown_text,
    to_latex,
    to_markdown,
)
from uncoupled.experiments.present.notes import TUNED_NOTE
from uncoupled.experiments.present.outputs import TUNED, Outputs, Plot
from uncoupled.experiments.present.results import Results
from uncoupled.experiments.present.style import RC_PARAMS, empty_figure, escape_math
from uncoupled.experiments.settings.values import resolve

if TYPE_CHECKING:
    from matplotlib.figure import Figure

DPI = 130
MAX_OPEN_ROWS = 20  # Under a figure, the report folds a longer table away.
EMPTY_PLOT = Plot("", empty_figure)


def write(
    manifest: str, name: str, *, csv: str, md: str, tex: str, section: str, png: Sequence[str] = ()
) -> None:
    """Present the experiment `name`, and write these files. Each PNG gets a PDF beside it."""
    results = Results(manifest)
    experiment = results.settings.experiments[name]
    outputs = outputs_of(results, name)
    title = experiment.title or name
    heading = markdown_text(title)
    caption = markdown_text(experiment.caption)
    table = to_markdown(outputs)

    write_text(csv, outputs.data.to_csv(index=False, float_format="%.10g"))
    write_text(md, join_paragraphs(f"# {heading}", caption, table))
    # LaTeX numbers its tables itself.
    unnumbered = title.removeprefix("Table 1: ").removeprefix("Table 2: ")
    write_text(tex, to_latex(outputs, f"{unnumbered}. {experiment.caption}", name))

    figures = []
    # The workflow expects every figure, even one that this run has no data for.
    plots = chain(outputs.plots, repeat(EMPTY_PLOT))
    for path, plot in zip(map(Path, png), plots, strict=False):
        _save_figure(plot, path, results.settings.banner)
        figures += [f"![{heading}](figures/{path.name})", markdown_text(plot.caption)]
    n_rows = sum(len(grid.rows) for grid in outputs.grids)
    if figures and n_rows > MAX_OPEN_ROWS:
        table = f"<details><summary>The numbers</summary>\n\n{table}\n</details>"
    links = f"[CSV](tables/{name}.csv), [LaTeX](tables/{name}.tex)"
    text = join_paragraphs(f"### {heading}", caption, *figures, table.rstrip(), links)
    write_text(section, text + "\n")


def outputs_of(results: Results, name: str) -> Outputs:
    """Call the experiment's presenter, drop its empty tables, and add the notes that all need."""
    experiment = results.settings.experiments[name]
    presenter = resolve(experiment.present)
    outputs = presenter(results, name)
    grids = [grid for grid in outputs.grids if grid.rows]
    if grids:
        notes = [_seeds_note(results, name), *outputs.notes]
    else:
        notes = ["No method or dataset of this run takes part in this table."]
    if any(cell.endswith(TUNED) for grid in grids for row in grid.rows for cell in row):
        notes.append(TUNED_NOTE)
    statuses = results.statuses(name)
    notes += [
        _failure_note(results, name),
        dropped_note(statuses),
        missing_note(statuses),
        results.settings.banner,
    ]
    return outputs._replace(grids=grids, notes=[note for note in notes if note])


def _seeds_note(results: Results, name: str) -> str:
    experiment = results.settings.experiments[name]
    if not experiment.measure or experiment.data == "theorems":
        return ""
    n_seeds = len(results.settings.seeds_of(name))
    return (
        "The results are of 1 seed."
        if n_seeds == 1
        else f"The means are over {n_seeds} seeds, and so is any sd, which divides by that number."
    )


def _failure_note(results: Results, name: str) -> str:
    """Quote the first error among the runs that the experiment shows. Empty if there is none."""
    experiments = results.settings.experiments
    for source in (name, *experiments[name].needs):
        if not experiments[source].measure:
            continue
        runs = results.runs(source)
        failed = runs[runs["status"] != OK]
        if not failed.empty:
            fit = failed.iloc[0]
            return (
                "Where a fit failed or ran out of time, the other seeds are not averaged. The first"
                f" error in runs/{source}.csv is that of {fit['method']} on {fit['dataset']}, with"
                f" seed {fit['seed']}: {str(fit['reason']).rstrip('.')}."
            )
    return ""


def _save_figure(plot: Plot, png: Path, banner: str) -> None:
    import matplotlib
    from PIL import Image

    pixels = io.BytesIO()
    bounds = "tight" if banner else None  # The picture grows to hold the banner.
    with matplotlib.rc_context(RC_PARAMS):
        figure = plot.draw()
        if banner:
            _add_banner(figure, banner)
        figure.savefig(pixels, format="png", dpi=DPI, bbox_inches=bounds)
        figure.set_layout_engine("none")  # The layout is settled, and takes most of the time.
        with replacing(png.with_suffix(".pdf")) as scratch:
            figure.savefig(scratch, bbox_inches=bounds, metadata={"CreationDate": None})
    # A palette cuts the file to a third, which keeps the report and the published folder small.
    image = Image.open(pixels).convert("RGB").quantize(256, method=Image.Quantize.FASTOCTREE)
    with replacing(png) as scratch:
        image.save(scratch)


def _add_banner(figure: "Figure", banner: str) -> None:
    # Fix the layout first, or the legend would move up with the picture's edge.
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    for legend in figure.legends:
        legend.set_bbox_to_anchor((0, 0, 1, 1), figure.transFigure)
    text = escape_math(banner)
    figure.text(0.5, 1, text, ha="center", va="bottom", color="#D55E00", weight="bold")
