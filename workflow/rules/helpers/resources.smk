# Memory and run time, which grow with the data and with each attempt.

from uncoupled.experiments import plan


def small_memory(wildcards, attempt):
    return plan.memory_mb(0, attempt)


def small_runtime(wildcards, attempt):
    return plan.runtime_minutes(60, attempt)


def theorem_memory(wildcards, attempt):
    return 2 * plan.memory_mb(0, attempt)


def data_memory(wildcards, attempt):
    n_rows, d = shape_of(wildcards.dataset)
    return plan.memory_mb(n_rows * d, attempt)


def data_runtime(wildcards, attempt):
    n_rows, _ = shape_of(wildcards.dataset)
    return plan.runtime_minutes(len(SETTINGS["seeds"]) * (0.2 + n_rows / 10**5), attempt)


def fit_runtime(wildcards, attempt):
    design, (n_rows, _) = wildcards.get("design", "synthetic"), shape_of(wildcards.dataset)
    seconds = plan.fit_seconds(SETTINGS, design, METHODS[wildcards.method], n_rows)
    return plan.runtime_minutes(seconds / int(wildcards.block.split("of")[1]), attempt)


def runs_memory(wildcards, attempt):
    """For the steps that read every fit's row."""
    return plan.memory_mb(len(SETTINGS["seeds"]) * len(DATASETS) * len(METHODS), attempt)
