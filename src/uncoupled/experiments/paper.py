"""What is printed in Xu, Honda, Niu and Sugiyama (NeurIPS 2019), and how a run departs from it."""

from uncoupled.experiments.common import Config

N_SEEDS = 30
PROTOCOL = {
    "seeds": list(range(N_SEEDS)),
    "n_pairs": 5000,
    "flip": 0,
    **{"blur": 0, "tie_gap": 0, "shared_error": 0, "judge": None},
    **{"pairing": "random", "per_item": None, "n_targets": None},
    "test_share": 0.2,
    "bandwidths": {"low": 0.1, "high": 20, "count": 10},
}
N_SYNTHETIC_SEEDS = 100
FIXED_WHEN_PUBLISHED = (
    *("synthetic", "theorems", "metrics", "ranks"),
    *("banner", "coverage", "significance", "replication_tolerance"),
)

METHODS = ("LR", "SVMRank", "RA", "TT")
# Mean (sd) of the test MSE, as text: the number of printed digits matters.
_TABLE1 = {
    "housing": ("24.5 (5.0)", "110.3 (29.5)", "29.5 (6.9)", "22.5 (6.2)"),
    "diabetes": ("3041.9 (219.8)", "8575.9 (883.1)", "3087.3 (256.3)", "3127.3 (278.8)"),
    "airfoil": ("23.3 (2.2)", "62.1 (7.6)", "23.7 (2.0)", "22.7 (2.2)"),
    "concrete": ("109.5 (13.3)", "322.9 (45.8)", "111.7 (13.2)", "139.1 (17.9)"),
    "powerplant": ("20.6 (0.9)", "372.2 (34.8)", "21.8 (1.1)", "22.0 (1.0)"),
    "mpg": ("12.1 (2.04)", "125 (15.1)", "12.8 (2.16)", "10.3 (2.08)"),
    "redwine": ("0.412 (0.0361)", "1.28 (0.112)", "0.442 (0.0473)", "0.466 (0.0412)"),
    "whitewine": ("0.574 (0.0325)", "1.58 (0.0691)", "0.597 (0.0382)", "0.644 (0.0414)"),
    "abalone": ("5.05 (0.375)", "20.9 (1.44)", "5.26 (0.372)", "5.54 (0.424)"),
}
DATASETS = tuple(_TABLE1)


def cell(dataset: str, method: str) -> tuple[str, str]:
    """Table 1's mean and sd."""
    mean, sd = _TABLE1[dataset][METHODS.index(method)].split()
    return mean, sd.strip("()")


def printed(dataset: str, method: str) -> tuple[str, str] | None:
    """The cell that a result stands beside. For a variant such as `RA-released`, its base method's."""
    base = method.split("-")[0]
    return cell(dataset, base) if dataset in _TABLE1 and base in METHODS else None


def departures(settings: Config) -> list[str]:
    """The config keys whose values are not the paper's."""
    return [key for key, value in PROTOCOL.items() if settings[key] != value] + settings["changed"]


def caveats(settings: Config) -> list[str]:
    changed = ", ".join(departures(settings))
    warning = f"This run is not the paper's protocol, so it cannot judge the paper. It differs in: {changed}."
    return [warning] if changed else []


def reasons_not_to_publish(settings: Config, defaults: Config) -> list[str]:
    """How a run's settings fall short of the whole replication, which the project's `defaults` describe."""
    reasons = [f"{key} is not the protocol's" for key in departures(settings)]
    if len(settings["synthetic"]["seeds"]) < N_SYNTHETIC_SEEDS:
        reasons.append("synthetic.seeds has fewer seeds than the protocol")
    for section in ("datasets", "methods"):
        if absent := [name for name in defaults[section] if name not in settings[section]]:
            reasons.append(f"these {section} are missing: {', '.join(absent)}")
    for name, usual in defaults["experiments"].items():
        experiment = settings["experiments"][name]
        if experiment | {"methods": []} != usual | {"methods": []} or set(usual["methods"]) - {
            *experiment["methods"]
        }:
            reasons.append(f"experiments.{name} is changed, or lacks a method")
    return reasons + [f"{key} is changed" for key in FIXED_WHEN_PUBLISHED if settings[key] != defaults[key]]
