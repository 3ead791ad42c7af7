"""Finding the character that separates the cells of a text file."""

import csv
import io
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from itertools import islice

from uncoupled.files.spelling import is_number
from uncoupled.files.tables.header import HEAD_ROWS, has_names

# Of two that fit equally well, the earlier wins, since it is rarer in text.
SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}
NO_SEPARATOR = "\x1f"  # For a file of one column. No text has this character.

_HEAD_BYTES = 2**21  # Fewer rows of a wide file are looked at.
_LINES_SEARCHED_FOR_NAMES = 100
_QUOTED_CELL = re.compile(r'(?<![^\n\t;|, ])"[^"]*+(?:""[^"]*+)*+"(?![^\n\t;|, ])')


def find_lines_with_names(data: bytes, named: Sequence[str]) -> dict[str, int]:
    """The separators that cut some line into the columns that the user named, with that line."""
    first_lines = islice(io.BytesIO(data), _LINES_SEARCHED_FOR_NAMES)
    lines = [line.decode(errors="ignore") for line in first_lines]
    found = {}
    for separator in SEPARATORS:
        line = _line_with_names(lines, named, separator, min_cells=2)
        if line is not None:
            found[separator] = line
    # A name alone on its line is the header of a single column. A pattern may fit any line.
    if not found and "*" not in named[0]:
        line = _line_with_names(lines, named, NO_SEPARATOR, min_cells=1)
        if line is not None:
            found[NO_SEPARATOR] = line
    return found


def _line_with_names(
    lines: list[str], named: Sequence[str], separator: str, min_cells: int
) -> int | None:
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    first_line = 0
    with suppress(csv.Error):  # A cell that is too long for this reader is no name.
        for row in reader:
            if len(row) >= min_cells and has_names(row, named):
                return first_line
            first_line = reader.line_num
    return None


def find_separator(data: bytes, decimal: str | None, candidates: list[str]) -> str:
    """The separator that cuts the rows most evenly, of the `candidates` if there are any."""
    lines = _first_lines(data)

    def merit(separator: str) -> tuple[float, bool]:
        cuts_first_line = bool(lines) and separator in lines[0]
        return _evenness(lines, separator), cuts_first_line

    best = max(candidates or SEPARATORS, key=merit)
    if candidates:
        return best
    with_commas = [line for line in lines if "," in line]
    if best == "," and with_commas and all(map(is_number, with_commas)):
        # Under a header with no comma, these are decimal commas or thousands in a single column.
        is_two_columns = decimal != "," and len(with_commas) == len(lines)
        return "," if is_two_columns else NO_SEPARATOR
    # A title may be longer than its table, so the last lines count by themselves too.
    if _evenness(lines, best) >= 0.3 or _share_of_commonest_width(_widths(lines[-5:], best)) == 1:
        return best
    # Under a header of one word, spaces are part of the cells, as in "oak > elm".
    if _evenness(lines, " ") > 0.9 and " " in lines[0] and not any(map(is_number, lines)):
        return " "
    return NO_SEPARATOR


def _first_lines(data: bytes) -> list[str]:
    """The first lines that are not empty, with the quoted cells emptied."""
    head = b"".join(islice(io.BytesIO(data[:_HEAD_BYTES]), HEAD_ROWS)).decode(errors="ignore")
    # What a quoted cell holds says nothing of what parts the cells.
    head = _QUOTED_CELL.sub('""', head)
    lines = [line.strip(" ") for line in head.split("\n")]
    return [line for line in lines if line]


def _evenness(lines: list[str], separator: str) -> float:
    """The share of the lines that a separator cuts into the same number of cells."""
    widths = _widths(lines, separator)
    # Rows agree with their header if they only omit cells at their ends.
    if separator != " " and widths and min(widths) > 1 and max(widths) == widths[0]:
        return 1
    return _share_of_commonest_width(widths)


def _widths(lines: list[str], separator: str) -> list[int]:
    pattern = " +" if separator == " " else re.escape(separator)
    return [len(re.split(pattern, line)) for line in lines]


def _share_of_commonest_width(widths: list[int]) -> float:
    counts = Counter(width for width in widths if width > 1)
    return max(counts.values()) / len(widths) if counts else 0
