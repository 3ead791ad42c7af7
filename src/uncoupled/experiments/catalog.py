"""Every table and figure: what makes it, from which experiments, and what to see in it."""

from typing import NamedTuple

THEOREMS = ("lemma1", "theorem1", "lemma2", "theorem2", "theorem3", "theorem4", "theorem5")
DEFAULT_EXPERIMENTS = {"table1", "replication", "pairs"}

BENCHMARK = "The benchmark"
BEYOND = "Beyond the paper"
SYNTHETIC = "Synthetic data"
SAMPLE = "Only a sample of targets"
THEORY = "The theorems"
DEVIATIONS = "Deviations"
SECTIONS = (BENCHMARK, SYNTHETIC, SAMPLE, THEORY, BEYOND, DEVIATIONS)


class Entry(NamedTuple):
    section: str
    title: str
    caption: str
    maker: str
    """A function in this package, which takes the results and `needs`."""
    needs: tuple[str, ...]
    """Experiments, or theorems."""

    @property
    def is_default(self) -> bool:
        return set(self.needs) <= DEFAULT_EXPERIMENTS


def _curve(section: str, experiment: str, title: str, caption: str, measure: str = "mse") -> Entry:
    caption += " Lines are means over seeds, and bands are one standard error each way."
    return Entry(section, title, caption, f"figures.curves.{measure}_curves", (experiment,))


def _seeds(section: str, experiment: str, title: str, caption: str) -> Entry:
    caption += " A point is a seed, and a black bar is their mean."
    return Entry(section, title, caption, "figures.seeds.per_seed", (experiment,))


CURVES = {
    "pairs": _curve(
        BENCHMARK,
        "pairs",
        "MSE against the number of comparisons",
        "See how many comparisons each method needs to come near the regression that has the labels.",
    ),
    "synthetic": _curve(
        SYNTHETIC,
        "synthetic",
        "Learning curves on generated data",
        "The marginal is exact. See where each levels off: RA's line is exact for a uniform target only.",
    ),
    "targets": _curve(
        SAMPLE,
        "targets",
        "MSE against the size of the target sample",
        "Half of the training rows are unlabeled, and the sample comes from the other half. "
        "See how small a sample still serves.",
    ),
    "beyond_pairs": _curve(
        BEYOND,
        "beyond_pairs",
        "CR against the number of comparisons",
        "See where CR passes the linear regression with labels, and where its linear form is enough.",
    ),
    "flips": _curve(
        BEYOND,
        "flips",
        "MSE against the share of flipped comparisons",
        "Flips shrink RA and TT toward the mean. See how much of that CR avoids by estimating their share.",
    ),
    "privacy": _curve(
        BEYOND,
        "privacy",
        "What comparisons give away",
        "The leak is the share of the variance of the training items' own targets that comparisons, features "
        "and marginal recover. Items that are compared often are not private.",
        measure="leak",
    ),
}

FIGURES = {
    "table1_seeds": _seeds(
        BENCHMARK,
        "table1",
        "Test MSE of each seed",
        "See whether the printed mean (dashed) falls among our seeds. An arrow marks one off the scale.",
    ),
    "beyond_seeds": _seeds(
        BEYOND,
        "beyond",
        "Test MSE of each seed, with CR",
        "See whether CR stands with the linear methods or with the supervised forest and boosting.",
    ),
    **CURVES,
    # A theorem's own module has its title and caption.
    **{
        name: Entry(
            THEORY, name, "See the theorems table for its verdict.", "figures.theorem.theorem", (name,)
        )
        for name in THEOREMS
    },
}

TABLES = {
    "table1": Entry(
        BENCHMARK,
        "Table 1: Test MSE",
        "Mean (sd) over seeds. See how close the uncoupled methods come to a regression with labels.",
        "tables.mse.mse",
        ("table1",),
    ),
    "table2": Entry(
        BENCHMARK,
        "Table 2: The datasets",
        "Training rows and features, after dropping rows with missing values and one-hot encoding.",
        "tables.datasets.sizes",
        (),
    ),
    "replication": Entry(
        BENCHMARK,
        "Our Table 1 beside the printed one",
        "Mean (sd) of the test MSE. A variant stands beside its base method's printed figure.",
        "tables.replication.cells",
        ("replication",),
    ),
    "ecdf": Entry(
        SAMPLE,
        "The empirical CDF in place of the KDE",
        "Mean (sd) of the test MSE. See whether the KDE adds anything to the sample that it smooths.",
        "tables.mse.mse",
        ("ecdf",),
    ),
    "theorems": Entry(
        THEORY,
        "The theorems, measured",
        "Each verdict is computed from the measurements by the stated criterion.",
        "tables.theorems.verdicts",
        THEOREMS,
    ),
    "beyond": Entry(
        BEYOND,
        "Calibrated ranking beside the other methods",
        "Mean (sd) of the test MSE, on Table 1's splits and pairs. Those pairs compare each item many times, "
        "which gives away much of its target. CR's lead owes something to that: see the next tables.",
        "tables.mse.mse",
        ("beyond",),
    ),
    "stress": Entry(
        BEYOND,
        "Harder settings",
        "Mean (sd) of the test MSE with a share of the comparisons flipped (flip), with few comparisons "
        "(n_pairs), and with each item compared only once (per_item).",
        "tables.mse.mse",
        ("stress",),
    ),
    "advantage": Entry(
        BEYOND,
        "CR's MSE over each rival's",
        "Under one, CR is better. The better of RF and GB is chosen for each dataset by its test MSE.",
        "tables.beyond.advantage",
        ("beyond", "stress"),
    ),
    "intervals": Entry(
        BEYOND,
        "Intervals, accuracy and leak",
        "Means over seeds. See whether the intervals cover their stated share of test targets. Accuracy is "
        "the fit's own label-free figure. The leak is the share of the training targets' variance recovered.",
        "tables.beyond.intervals",
        ("beyond",),
    ),
    "deviations": Entry(
        DEVIATIONS,
        "One choice at a time",
        "Mean test MSE. See which choice moves a method toward its printed figure.",
        "tables.replication.variants",
        ("deviations",),
    ),
    "explanations": Entry(
        DEVIATIONS,
        "Which printed cells are explained",
        "Where we differ, the variants that do not. A match is evidence of what was run, not proof.",
        "tables.replication.explanations",
        ("deviations",),
    ),
    **{
        name: entry._replace(
            caption="The figure's means over seeds.", maker=entry.maker.replace("figures", "tables")
        )
        for name, entry in CURVES.items()
    },
}
