"""The figure step: one figure as PNG and PDF."""

import io

import matplotlib
from PIL import Image

from uncoupled.atomic import replacing
from uncoupled.experiments.figures.style import RC, panels, plain
from uncoupled.experiments.results import Results

DPI = 140


def write_figure(name: str, manifest: str, *, png: str, pdf: str) -> None:
    results, pixels = Results(manifest), io.BytesIO()
    with matplotlib.rc_context(RC):
        figure = results.make(results.catalog.figures[name]) or panels([])[0]
        if banner := results.settings["banner"]:
            figure.text(0.5, 1, plain(banner), ha="center", va="bottom", color="#D55E00", weight="bold")
        figure.savefig(pixels, format="png", dpi=DPI, bbox_inches="tight")
        figure.set_layout_engine("none")  # The layout is settled, and takes most of the time.
        with replacing(pdf) as scratch:
            figure.savefig(scratch, bbox_inches="tight", metadata={"CreationDate": None})
    with replacing(png) as scratch:
        # A palette makes the file a third of the size, which keeps the report and the published folder small.
        Image.open(pixels).convert("RGB").quantize(256, method=Image.Quantize.MAXCOVERAGE).save(scratch)
