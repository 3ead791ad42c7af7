"""Finding where a table starts, below any comments and titles, and what its columns are called."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import chain, dropwhile, pairwise, takewhile
from typing import NamedTuple

from uncoupled.files.errors import listed, warn
from uncoupled.files.sheets import has_sheet_columns
from uncoupled.files.spelling import fits_pattern, fold, is_number

HEAD_ROWS = 1000  # How many rows, after the comments, are looked at to find the header.
_MAX_TITLE_BLOCK_ROWS = 11
_MAX_SUBHEADINGS = 3
_HASH_COMMENT = ("# ", "##")

Row = list[str]


class Header(NamedTuple):
    """The columns' names, and the rows that give them."""

    names: Row  # A name is empty where a column has none.
    first_row: int  # Whatever is above it is a title.
    first_data_row: int


def has_names(row: Row, named: Sequence[str]) -> bool:
    """Whether a row, as the header, would give the user every column that they named."""
    return all(_has_name(row, name) for name in named)


def _has_name(row: Row, name: str) -> bool:
    position = re.fullmatch(r"(?:column )?(?P<number>\d{1,4})", name)
    if position and 1 <= int(position["number"]) <= len(row):
        return True
    return any(fits_pattern(cell, name) or _is_path_into(cell, name) for cell in row if cell)


def _is_path_into(column: str, name: str) -> bool:
    return fold(name).startswith((f"{fold(column)}[", f"{fold(column)}."))


def count_comments(rows: Iterable[Row], header: bool | None) -> int:
    """How many of the first rows are empty, comments, code fences or `key: value` lines."""
    filled_rows = ((i, row) for i, row in enumerate(rows) if any(map(str.strip, row)))
    after_the_last = (-1, [""])
    for (i, row), (_, next_row) in pairwise(chain(filled_rows, [after_the_last])):
        if not _is_comment(row, next_row, is_first_line=i == 0, header=header):
            return i
    return 0


def _is_comment(row: Row, next_row: Row, *, is_first_line: bool, header: bool | None) -> bool:
    first, *others = (cell.strip() for cell in row if cell.strip())
    if first.startswith(_HASH_COMMENT):
        # The last such line may be the header, as NumPy writes it.
        is_last = not next_row[0].startswith(_HASH_COMMENT)
        is_prose = any(cell.startswith(" ") for cell in row) and len(first.split()) > 3
        looks_like_header = others and ":" not in first and len(row) <= len(next_row)
        return not (is_last and looks_like_header and not is_prose)
    if first.startswith("```"):
        return True
    # A first line such as "#id" is a header, unless the next line starts in the same way.
    is_marked = first.startswith(("#", "//")) and not others
    if is_marked and (not is_first_line or next_row[0].startswith(first[0])):
        return True
    is_setting = len(others) < 2 and ": " in f"{first} "
    # Where every cell has a colon, they are rather numbered questions.
    return is_setting and header is not False and not any(": " in cell for cell in others)


def first_filled_cell(row: Iterable[str]) -> str:
    """What a row of title says, or "" if it is empty."""
    return next(filter(None, row), "")


def warn_of_titles(name: str, place: str, lines_above: Sequence[str]) -> None:
    """Tell the user what was skipped above a table that starts at `place`."""
    titles = [line for line in lines_above if line]
    if titles:
        warn(f"{name}: the table starts at {place}; skipped above it: {listed(titles, 3)}.")


def find_header(rows: list[Row], header: bool | None, named: Sequence[str] = ()) -> Header:
    """Find the row that names the columns.

    Parameters
    ----------
    rows : list of rows
        They are of one length, and the first is not empty.
    header : bool or None
        Whether there is a header, if that is known.
    named : list of str
        The columns that the user named. The row that holds them wins over the rows' shapes.

    Returns
    -------
    Header
    """
    guess = _header_by_shape(rows, header)
    if header is False or has_names(guess.names, named) or has_sheet_columns(guess.names):
        return guess
    rows_with_names = [i for i, row in enumerate(rows) if has_names(row, named)]
    if not rows_with_names:
        return guess
    first = rows_with_names[0]
    is_above_data = first < max(guess.first_data_row, guess.first_row + 1)
    # Among the data, a single name or names that recur are rather values.
    is_unmistakable = len(named) > 1 and len(rows_with_names) == 1
    if (is_above_data or is_unmistakable) and not _has_repeats(rows[first]):
        return Header(rows[first], first, first + 1)
    return guess


def _header_by_shape(rows: list[Row], header: bool | None) -> Header:
    """The header, as judged by which cells are filled and which are numbers."""
    width = len(rows[0])
    if header is False and not has_sheet_columns(rows[0]):
        return Header([f"column {j + 1}" for j in range(width)], 0, 0)
    candidates = _below_title_block(rows)
    k = _first_full_row([rows[i] for i in candidates])
    full_row = rows[candidates[k]]
    next_row = rows[candidates[k + 1]] if k + 1 < len(candidates) else None
    if not header:
        if k > 0 and _is_data_below(rows[candidates[k - 1]], full_row, next_row):
            return _header_at(rows, candidates[k - 1])
        if _is_data(full_row, next_row):
            return Header([""] * width, candidates[k], candidates[k])
    return _header_at(rows, candidates[k])


def _below_title_block(rows: list[Row]) -> list[int]:
    """The positions of the filled rows, less any block of titles at the top.

    Such a block is short and narrow, and a gap parts it from a row of words above a row of numbers.
    """
    filled = [i for i, row in enumerate(rows) if any(row)]
    for k in range(1, min(len(filled) - 1, _MAX_TITLE_BLOCK_ROWS + 1)):
        title, words, figures = (rows[i] for i in filled[k - 1 : k + 2])
        if _n_filled(title) > 2 or _has_only_numbers(title):
            break
        follows_gap = filled[k] > filled[k - 1] + 1
        is_widest = _n_filled(words) >= max(_n_filled(title), _n_filled(figures))
        if follows_gap and is_widest and not _has_numbers(words) and _has_only_numbers(figures):
            return filled[k:]
    return filled


def _first_full_row(rows: list[Row]) -> int:
    """The position of the first row that fills all the columns that most rows fill."""
    below_titles = list(dropwhile(_is_lone_word, rows))
    typical = below_titles if len(below_titles) > 2 else rows
    n_cells = Counter(j for row in typical for j in _filled_columns(row))
    required = {j for j, n in n_cells.items() if n > len(typical) / 2}
    if len(required) > 1:  # pandas and R leave the first column unnamed.
        required.remove(min(required))
    k = next((k for k, row in enumerate(rows) if required <= _filled_columns(row)), 0)

    # Where only one column is always filled, a title looks like a full row.
    n_titles = len(rows) - len(below_titles)
    if below_titles and k == n_titles - 1:
        next_row = below_titles[0]
        if _filled_columns(rows[k]) < _filled_columns(next_row) and not _has_numbers(next_row):
            return k + 1
    return k


def _is_data_below(row_above: Row, row: Row, next_row: Row | None) -> bool:
    """Whether the first full row is data, because the header is the row above, and has gaps."""
    n_words_above_numbers = sum(
        cell.isalpha() and len(cell) > 3 and is_number(below)
        for cell, below in zip(row, next_row or row, strict=True)
    )
    if not _has_numbers(row) or n_words_above_numbers > 1:
        return False
    return _has_only_numbers(row) or _n_filled(row_above) > 1


def _is_data(row: Row, next_row: Row | None) -> bool:
    """Whether a row is all numbers, or has fractions and the same mix as the next row."""
    if row[:2] == ["", "0"]:  # pandas numbered the columns.
        return False
    has_fractions = any(is_number(cell) and "." in cell for cell in row)
    is_like_next = next_row is not None and _are_numbers(row) == _are_numbers(next_row)
    return _has_only_numbers(row) or (has_fractions and is_like_next)


def _header_at(rows: list[Row], i: int) -> Header:
    """The header whose main row is `i`, with any rows above and below that belong to it."""
    row = rows[i]
    headings = list(takewhile(_reaches_past_first_column, reversed(rows[:i])))
    headings.reverse()
    if _has_repeats(row):
        return _stacked_header(rows, i, headings)
    # A survey's export names the respondent in its first row, and only the options in its second.
    if headings and headings[-1][0] and not row[0] and not _has_numbers(headings[-1]):
        names = [own or above for own, above in zip(row, headings[-1], strict=True)]
        return Header(names, i - 1, i + 1)
    return Header(row, i, i + 1)


def _stacked_header(rows: list[Row], i: int, headings: list[Row]) -> Header:
    """Tell repeated names apart by the rows above and below, as in "Hill farms Number"."""
    subheadings = list(takewhile(lambda row: not _has_numbers(row), rows[i + 1 :]))
    n_rows_below = len(rows) - i - 1
    if len(subheadings) > _MAX_SUBHEADINGS or len(subheadings) == n_rows_below:
        subheadings = []  # They are the data.
    layers = [
        *map(_spread_rightward, headings),
        rows[i],
        *filter(_reaches_past_first_column, subheadings),
    ]
    names = [" ".join(dict.fromkeys(filter(None, parts))) for parts in zip(*layers, strict=True)]
    return Header(names, i - len(headings), i + 1 + len(subheadings))


def _spread_rightward(heading: Row) -> Row:
    """A heading holds for the empty cells to its right."""
    spread = list(heading)
    for j in range(1, len(spread)):
        spread[j] = spread[j] or spread[j - 1]
    return spread


def _reaches_past_first_column(row: Row) -> bool:
    return any(row[1:])


def _has_repeats(row: Row) -> bool:
    names = list(filter(None, row))
    return len(set(names)) < len(names)


def _filled_columns(row: Row) -> set[int]:
    return {j for j, cell in enumerate(row) if cell}


def _n_filled(row: Row) -> int:
    return sum(map(bool, row))


def _is_lone_word(row: Row) -> bool:
    return _n_filled(row) == 1 and not _has_numbers(row)


def _are_numbers(row: Row) -> list[bool]:
    return [is_number(cell) for cell in row if cell]


def _has_numbers(row: Row) -> bool:
    return any(_are_numbers(row))


def _has_only_numbers(row: Row) -> bool:
    return all(_are_numbers(row))
