"""Name the package's array types, and convert arguments to finite floats."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def finite_numbers(values: ArrayLike, name: str) -> Floats:
    """Convert to floats, or say what is wrong with the argument called `name`."""
    try:
        numbers = np.asarray(values, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must hold only numbers, with no text or NaN: {error}") from None
    if not np.isfinite(numbers).all():
        bad_cells = np.argwhere(~np.isfinite(np.atleast_1d(numbers)))
        row = bad_cells[0, 0]
        raise ValueError(
            f"{name} contains NaN or infinity, first at position {row}. Drop or fill it."
        )
    return numbers
