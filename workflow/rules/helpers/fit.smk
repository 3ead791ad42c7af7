# What a fit depends on, and which fits an experiment needs.

from uncoupled.experiments import plan
from uncoupled.experiments.settings import FIT_KEYS
from uncoupled.experiments.sources import sources


def method_of(wildcards):
    declared = SETTINGS["methods"][METHODS[wildcards.method]]
    return {key: declared[key] for key in FIT_KEYS}


def method_code(wildcards):
    declared = method_of(wildcards)
    paths = [part["import"] for part in (declared, declared["marginal"]) if isinstance(part, dict)]
    return [file for path in paths for file in sources(path, SEARCH_DIRS)]


def fit_settings(wildcards, design, **more):
    return as_json(
        label=METHODS[wildcards.method],
        method=method_of(wildcards),
        seeds=plan.seeds_in(wildcards.block, plan.seeds_of(SETTINGS, design)),
        conditions=plan.conditions_of(SETTINGS, design),
        **more,
    )


def synthetic_sizes():
    return {key: value for key, value in SETTINGS["synthetic"].items() if key not in ("targets", "seeds")}


def fits_of(wildcards):
    design, present = plan.design_of(SETTINGS, wildcards.experiment), manifest()["present"]
    if design == "synthetic":
        sizes = dict.fromkeys(SETTINGS["synthetic"]["targets"], SETTINGS["synthetic"]["n_unlabeled"])
    else:
        sizes = {plan.slug(name): status["rows"] for name, status in present.items()}
    return [
        f"{RESULTS}/fits/{design}/{dataset}/{plan.slug(method)}/{block}.csv"
        for dataset, n_rows in sizes.items()
        for method in plan.methods_of(SETTINGS, wildcards.experiment)
        for block in plan.blocks_of(SETTINGS, design, method, n_rows)
    ]
