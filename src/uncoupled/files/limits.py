"""The sizes past which a file is refused, before it can exhaust the memory."""

from uncoupled.files.errors import InputError

BYTES = 2**31
ROWS = 10_000_000
COLUMNS = 5_000  # In a file, and among the features once categories are columns.
SHEET_CELLS = 50_000_000
CATEGORIES = 1_000
FEATURE_CELLS = 500_000_000
RANKING_PAIRS = 10_000_000


def check(count: int, limit: int, where: object, what: str, cure: str) -> None:
    if count > limit:
        raise InputError(f"{where}: {count:,} {what}, but the limit is {limit:,}. {cure}")
