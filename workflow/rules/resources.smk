# The memory and the time that the rules `split` and `fit` ask of a cluster.

from uncoupled.experiments.common import read_json
from uncoupled.experiments.jobs import memory_mb, runtime_minutes
from uncoupled.experiments.plan import parse_block


def count_rows(design, dataset):
    """The rows that a job works on. The number is exact once the dataset is prepared."""
    guess = PLAN.rows(design, dataset)
    if not PLAN.split_of(design):
        return guess
    return read_json(STATUS.format(dataset=dataset)).get("rows", guess)


def count_cells(design, dataset):
    """The size of a job's table of features. It is 0 until the dataset is prepared."""
    if not PLAN.split_of(design):
        return 10 * PLAN.rows(design, dataset) + 10**6  # A generous guess for generated data.
    status = read_json(STATUS.format(dataset=dataset))
    return status.get("rows", 0) * status.get("d", 0)


def split_memory(wildcards, attempt):
    return memory_mb(count_cells(wildcards.design, wildcards.dataset), attempt)


def split_runtime(wildcards, attempt):
    seconds_per_seed = 0.2 + count_cells(wildcards.design, wildcards.dataset) / 10**6
    return runtime_minutes(len(SETTINGS.seeds) * seconds_per_seed, attempt)


def fit_memory(wildcards, attempt):
    sizes = [count_cells(wildcards.design, dataset) for dataset in datasets_of_fit(wildcards)]
    return memory_mb(max(sizes), attempt)


def fit_runtime(wildcards, attempt):
    design = wildcards.design
    seconds = sum(
        PLAN.seconds(design, wildcards.batch, count_rows(design, dataset))
        for dataset in datasets_of_fit(wildcards)
    )
    _, n_blocks = parse_block(wildcards.block)
    return runtime_minutes(seconds / n_blocks, attempt)
