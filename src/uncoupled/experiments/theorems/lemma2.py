"""Check Lemma 2, which bounds the gap between the true risk and RA's approximation of it.

It says that |R(h) − R_RA(h)| ≤ M · Err, where M bounds |φ′(h)|, which is 2 |h| for squared error.
"""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.estimators.bregman import pseudo_targets
from uncoupled.estimators.risk_approximation import RiskApproximation
from uncoupled.experiments.present.style import GUIDE_LINE, LEGEND, series_style
from uncoupled.experiments.protocol import synthetic
from uncoupled.experiments.theorems.findings import MAX_Z, Finding, largest, named_values
from uncoupled.experiments.theorems.sampling import fresh_pairs

TITLE = "Lemma 2: the gap between the true risk and RA's"
CAPTION = (
    "Each point is a random bounded hypothesis, h(x) = a sin(bx + c). Left: the gap between its"
    " true and its approximate risk stays under the diagonal, the bound M · Err. Right: for a"
    " uniform target Err is zero, and the gap is only sampling error."
)

ROUNDING = 1e-9  # A smaller Err counts as zero.


def run(
    *, seed: int, n_hypotheses: int, n_pairs: int, n_repeats: int, noise: float
) -> pd.DataFrame:
    """Each hypothesis's gap R − R_RA, as a mean over independent samples, with M and Err."""
    rng = np.random.default_rng(seed)
    frames = []
    for kind in synthetic.KINDS:
        X, y, distribution = synthetic.draw(kind, n_repeats * 2 * n_pairs, 1, noise, rng)
        model = RiskApproximation().fit(X, comparisons=fresh_pairs(y), marginal=distribution)
        ranks = distribution.cdf(y)
        err = np.abs(y - 2 * model.w1_ * ranks - 2 * model.w2_ * (1 - ranks)).mean()

        a, b, c = rng.uniform((0.2, 0.2, 0), (2, 4, 2 * np.pi), (n_hypotheses, 3)).T
        samples = zip(X.reshape(n_repeats, -1, 1), y.reshape(n_repeats, -1), strict=True)
        gaps = [_risk_gaps(model, a * np.sin(b * x + c), labels) for x, labels in samples]
        gap = np.mean(gaps, axis=0)
        se = np.std(gaps, axis=0, ddof=1) / np.sqrt(n_repeats)
        frames.append(pd.DataFrame({"kind": kind, "M": 2 * a, "err": err, "gap": gap, "se": se}))
    return pd.concat(frames, ignore_index=True)


def _risk_gaps(model: RiskApproximation, h: Floats, y: Floats) -> Floats:
    """R − R_RA on one sample, for each hypothesis in `h[row, hypothesis]`."""
    comparisons = Comparisons(fresh_pairs(y))
    targets = pseudo_targets(comparisons, len(y), model.w1_, model.w2_, model.lam_)
    # Up to a constant, R = mean(h² − 2yh), and R_RA is the same with pseudo-targets for y.
    return 2 * (targets - y) @ h / len(y)


def evaluate(frame: pd.DataFrame) -> list[Finding]:
    """Check the bound, and that a uniform target has neither an Err nor a gap."""
    uniform = frame[frame["kind"] == "uniform"]
    others = frame[frame["kind"] != "uniform"]
    share_of_bound = others["gap"].abs() / (others["M"] * others["err"])
    shares = share_of_bound.groupby(others["kind"], sort=False).max()
    share = largest(shares)
    err = largest(uniform["err"])
    z = largest((uniform["gap"] / uniform["se"]).abs())
    return [
        Finding(
            "Lemma 2: the gap between R and R_RA is at most M · Err",
            "the gap is at most the bound, for every hypothesis",
            f"largest gap as a share of the bound: {named_values(shares, '.2f')}",
            share,
            share <= 1,
        ),
        Finding(
            "Err is zero for a uniform target",
            f"Err at RA's own weights is under {ROUNDING:g}",
            f"Err = {err:.1g}",
            err,
            err < ROUNDING,
        ),
        Finding(
            "RA's risk is unbiased for a uniform target",
            f"the gap is under {MAX_Z:g} standard errors, for every hypothesis",
            f"at most {z:.1f} standard errors, over {len(uniform)} hypotheses",
            z,
            z < MAX_Z,
        ),
    ]


def draw(frame: pd.DataFrame, figure: Figure) -> None:
    """Plot each gap against its bound, and apart from them those of the uniform target."""
    bounded, unbiased = figure.subplots(1, 2)
    for index, (kind, rows) in enumerate(frame.groupby("kind", sort=False)):
        style = series_style(index) | {"linestyle": "", "label": kind}
        if kind == "uniform":
            unbiased.errorbar(rows["M"], rows["gap"], MAX_Z * rows["se"], elinewidth=0.7, **style)
        else:
            bounded.loglog(rows["M"] * rows["err"], rows["gap"].abs(), **style)
    ends = bounded.get_xlim()
    bounded.plot(ends, ends, label="gap = bound", **GUIDE_LINE)
    bounded.set(xlabel="Bound, M · Err", ylabel="|R − R_RA|", title="Err above zero")
    bounded.legend(**LEGEND)
    unbiased.axhline(0, **GUIDE_LINE)
    unbiased.set_title("Uniform target")
    unbiased.set(xlabel="M", ylabel=f"R − R_RA, ± {MAX_Z:g} standard errors")
