"""Check Theorem 4, by which TT's bias is at most σP/p.

It assumes that σ bounds the noise, and that the target's density lies between p > 0 and P.
"""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from uncoupled.arrays import Floats
from uncoupled.experiments.present.style import LEGEND, series_style
from uncoupled.experiments.theorems.findings import Finding, largest, log_log_slopes, named_values
from uncoupled.marginals.empirical import EmpiricalMarginal

TITLE = "Theorem 4: the bias of TT"
CAPTION = (
    "With unlimited data and a free choice of h, TT predicts F⁻¹(E[F(Y) | x]) in place of E[Y | x]."
    " Here x is uniform and the noise is ±σ. Left: the difference for the straight E[Y | x], which"
    " arises where the target's density changes. Right: its largest size stays under the bound"
    " σP/p, and shrinks with σ."
)

# E[Y | x] = (1 − b) x + b x² on [0, 1], for each bend b.
BENDS = {"straight": 0.0, "curved": 0.5}
MIN_SLOPE = 0.9


def run(*, seed: int, n_population: int, n_grid: int, sigmas: Sequence[float]) -> pd.DataFrame:
    """The bias at each x of a grid, and the theorem's bound."""
    if not 0 < min(sigmas) <= max(sigmas) < 0.5:
        raise ValueError(
            "Each sigma must be between 0 and 0.5, or the target's density has a gap and p = 0."
        )
    rng = np.random.default_rng(seed)
    # With one x from each of n equal strata, F is exact to 1/n. So even the least bias stands out
    # from the sampling error.
    population = (np.arange(n_population) + rng.random(n_population)) / n_population
    x = np.linspace(0, 1, n_grid)
    frames = []
    for shape, bend in BENDS.items():
        means = _regression(population, bend)
        for sigma in sigmas:
            marginal = EmpiricalMarginal(np.concatenate([means - sigma, means + sigma]))
            bias = _bias(marginal, _regression(x, bend), sigma)
            bound = _bound(marginal.sample, bend, sigma)
            columns = {"shape": shape, "sigma": sigma, "x": x, "bias": bias, "bound": bound}
            frames.append(pd.DataFrame(columns))
    return pd.concat(frames, ignore_index=True)


def _regression(x: Floats, bend: float) -> Floats:
    return (1 - bend) * x + bend * x**2


def _bias(marginal: EmpiricalMarginal, truth: Floats, sigma: float) -> Floats:
    """F⁻¹(E[F(Y) | x]) − E[Y | x], where Y is the `truth` plus or minus σ."""
    mean_rank = (marginal.cdf(truth - sigma) + marginal.cdf(truth + sigma)) / 2
    return marginal.ppf(mean_rank) - truth


def _bound(targets: Floats, bend: float, sigma: float) -> float:
    """σP/p, from the exact density at these targets."""
    density = (_density(targets - sigma, bend) + _density(targets + sigma, bend)) / 2
    # Rounding can put a target at the very edge just outside the support.
    return sigma * density.max() / density[density > 0].min()


def _density(values: Floats, bend: float) -> Floats:
    """The density of E[Y | X] for a uniform X, which is one over the curve's slope."""
    slopes = np.sqrt((1 - bend) ** 2 + 4 * bend * np.clip(values, 0, 1))
    return np.where((values >= 0) & (values <= 1), 1 / slopes, 0)


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check that the bias is under the bound, and that it shrinks in step with σ."""
    worst = _largest_bias(frame)
    shares = (worst["bias"] / worst["bound"]).groupby(worst["shape"], sort=False).max()
    slopes = log_log_slopes(worst, "sigma", "bias", by="shape")
    share = largest(shares)
    slope = float(slopes.min(skipna=False))
    return [
        Finding(
            "Theorem 4: TT's bias is at most σP/p",
            "the bias is at most the bound, at every x and σ",
            f"largest bias as a share of the bound: {named_values(shares, '.2f')}",
            share,
            share <= 1,
        ),
        Finding(
            "Theorem 4: TT's bias vanishes in proportion to the noise",
            f"the largest bias has a log-log slope in σ of at least {MIN_SLOPE:g}",
            f"slopes: {named_values(slopes, '.2f')}",
            slope,
            slope >= MIN_SLOPE,
        ),
    ]


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot the bias against x for the three largest σ, and its largest size against σ."""
    by_x, by_sigma = figure.subplots(1, 2)
    straight = frame[frame["shape"] == "straight"]
    sigmas = sorted(straight["sigma"].unique())[-3:]
    # The first colours are those of the shapes, in the other panel.
    for index, sigma in enumerate(sigmas, start=len(BENDS)):
        rows = straight[straight["sigma"] == sigma]
        style = series_style(index)
        by_x.plot(rows["x"], rows["bias"], label=f"σ = {sigma:g}", markevery=0.1, **style)
    by_x.set(xlabel="x", ylabel="F⁻¹(E[F(Y) | x]) − E[Y | x]")
    by_x.legend(**LEGEND)
    for index, (shape, rows) in enumerate(_largest_bias(frame).groupby("shape", sort=False)):
        style = series_style(index)
        colour = style["color"]
        by_sigma.loglog(rows["sigma"], rows["bound"], "--", color=colour, label=f"{shape}: bound")
        by_sigma.loglog(rows["sigma"], rows["bias"], label=f"{shape}: bias", **style)
    by_sigma.set(xlabel="Noise, σ", ylabel="Largest bias")
    by_sigma.legend(**LEGEND)


def _largest_bias(frame: pd.DataFrame) -> pd.DataFrame:
    sizes = frame.assign(bias=frame["bias"].abs())
    return sizes.groupby(["shape", "sigma"], sort=False, as_index=False)[["bias", "bound"]].max()
