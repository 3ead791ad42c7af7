"""What a text file and a sheet have in common, once their rows are split into cells."""

from collections.abc import Callable
from dataclasses import dataclass

from uncoupled.arrays import Floats
from uncoupled.files.spelling import Texts


@dataclass
class Grid:
    """The rows below the header, by column. Positions count empty rows too."""

    header: list[str] | None
    width: int
    height: int
    text: Callable[[int], Texts]
    numbers: dict[int, Floats]  # The cells already known as numbers, and NaN for the others.
    decimal: str | None  # The mark of whole columns of those, whose NaNs are then all missing values.
    place: Callable[[int], str]  # "line 7" or "row 7"; position -1 is the header.
    short_rows: Callable[[], list[int]]  # The rows with fewer cells than the header.
    skipped: list[str]  # The first cell of each row above the header.
    separator: str | None
    format: str
