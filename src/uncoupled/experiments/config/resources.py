"""The memory and time that a job asks of a cluster. They grow with the data, and with each attempt."""

import math

# Measured: a process that has imported scikit-learn and pandas, and the copies of X that a fit may hold.
BASE_MEMORY_MB = 600
COPIES_OF_X = 40


def memory_mb(n_cells: int, attempt: int) -> int:
    return (BASE_MEMORY_MB + COPIES_OF_X * 8 * n_cells // 2**20) * 2 ** (attempt - 1)


def runtime_minutes(seconds: float, attempt: int) -> int:
    return math.ceil(5 + 4 * seconds / 60) * 4 ** (attempt - 1)
