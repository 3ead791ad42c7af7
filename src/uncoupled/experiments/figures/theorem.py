"""A theorem's figure, which its own module draws."""

from importlib import import_module

from matplotlib.figure import Figure

from uncoupled.experiments.figures.style import WIDTH
from uncoupled.experiments.results import Results


def theorem(results: Results, name: str) -> Figure:
    figure = Figure(figsize=(WIDTH, 3.6), layout="constrained")
    import_module(f"uncoupled.experiments.theorems.{name}").draw(results.measurements(name), figure)
    return figure
