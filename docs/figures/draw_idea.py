"""Draw the picture of docs/idea.md, from the page's own example.

Run `./run python docs/figures/draw_idea.py` after changing that example.
"""

import doctest
import re
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
from matplotlib.axes import Axes

HERE = Path(__file__).parent
BLUE = "#0072B2"
ORANGE = "#D55E00"
GREY = "#666666"


def run_example() -> dict[str, Any]:
    """Run the page's code, and return its variables."""
    page = (HERE.parent / "idea.md").read_text(encoding="utf-8")
    session = "\n".join(re.findall(r"```pycon\n(.*?)```", page, re.DOTALL))
    variables: dict[str, Any] = {}
    exec(doctest.script_from_examples(session), variables)
    return variables


def draw_comparisons(axes: Axes, table: pd.DataFrame, pairs: pd.DataFrame) -> None:
    """Put the flats on a circle, with an arrow from each loser to its winner."""
    angles = np.pi - np.linspace(0, 2 * np.pi, len(table), endpoint=False)
    places = {flat: (np.cos(a), np.sin(a)) for flat, a in zip(table.index, angles, strict=True)}
    for flat, place in places.items():
        axes.scatter(*place, s=620, color=BLUE)
        axes.text(*place, flat, color="white", weight="bold", ha="center", va="center")
    arrow = {"arrowstyle": "-|>", "color": GREY, "shrinkA": 14, "shrinkB": 14}
    for winner, loser in pairs.to_numpy():
        axes.annotate("", places[winner], places[loser], arrowprops=arrow)
    axes.set(title="Ten comparisons", xlim=(-1.25, 1.25), ylim=(-1.15, 1.15), xticks=[], yticks=[])
    axes.set_xlabel("Each arrow points to the dearer flat")
    axes.spines[:].set_visible(False)


def draw_counts(axes: Axes, table: pd.DataFrame) -> None:
    """Draw a bar for each flat's wins less its losses."""
    bars = axes.bar(table.index, table["wins"] - table["losses"], color=BLUE)
    axes.bar_label(bars, padding=2)
    axes.axhline(0, color=GREY, linewidth=0.8)
    axes.set(title="Wins less losses", xlabel="Flat", ylim=(-5, 4), yticks=[])
    axes.spines["left"].set_visible(False)


def draw_lines(axes: Axes, example: dict[str, Any]) -> None:
    """Draw RA's line through the pseudo-targets, and the line through the true rents."""
    table = example["table"]
    ends = np.array([25, 95])
    axes.scatter(table["size"], table["pseudo_target"], color=BLUE, label="Pseudo-targets")
    fitted = example["model"].predict(pd.DataFrame({"size": ends}))
    axes.plot(ends, fitted, color=BLUE, label="RA's line")
    axes.scatter(table["size"], example["rents"], color=ORANGE, marker="x", label="True rents")
    true_line = example["true_line"]
    supervised = true_line.intercept + true_line.slope * ends
    axes.plot(ends, supervised, "--", color=ORANGE, label="Their line")
    axes.set_xticks(table["size"], [f"{size}\n{flat}" for flat, size in table["size"].items()])
    axes.set(title="The fitted line", xlabel="Size", ylabel="Rent")
    axes.legend(frameon=False, loc="lower right")


def main() -> None:
    """Write idea.png beside this script."""
    example = run_example()
    plt.rcParams.update({"font.size": 11, "axes.spines.top": False, "axes.spines.right": False})
    figure, (left, middle, right) = plt.subplots(
        1,
        3,
        figsize=(10, 3.8),
        width_ratios=[3, 2.2, 4.4],
        layout="constrained",
        gridspec_kw={"wspace": 0.08},
    )
    draw_comparisons(left, example["table"], example["pairs"])
    draw_counts(middle, example["table"])
    draw_lines(right, example)
    figure.savefig(HERE / "idea.png", dpi=150)


if __name__ == "__main__":
    main()
