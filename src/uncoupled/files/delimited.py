"""CSV and its relatives: the separator is found on the first lines, and pandas splits the rest."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import islice

import numpy as np
import pandas as pd

from uncoupled.files import limits
from uncoupled.files.errors import InputError
from uncoupled.files.grid import Grid
from uncoupled.files.header import HEAD_ROWS, find_header
from uncoupled.files.numerals import is_number, usual_decimal
from uncoupled.files.spelling import MISSING, Texts, tidy

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}  # On a draw, the rarer in text wins.
NO_SEPARATOR = "\x1f"
LARGE = 2**21  # From this many bytes, pandas converts plain decimals itself, which saves time and memory.
_MISSING = sorted({form for word in MISSING for form in (word, word.upper(), word.title())} | {"NaN"})


def read_delimited(data: bytes, name: str, decimal: str | None, notes: list[str]) -> Grid:
    limits.check(data.count(b"\n") - 1, limits.ROWS, name, "rows", "Use a random sample of them.")
    if hint := re.match(rb'"?sep=([\t -~])"?[,;\t]*\n', data):
        separator, data = hint[1].decode(), data[hint.end() - 1 :]
    else:
        separator = _find_separator(data, name, decimal)
    if separator == " ":
        data = re.sub(rb"(?m)^ +| +$", b"", data)
    head = list(islice(_records(data, name, separator), HEAD_ROWS))
    width = max((len(row) for _, row in head), default=0)
    limits.check(width, limits.COLUMNS, name, "columns", "Remove those that are not needed.")
    rows = [[tidy(cell) for cell in row] for _, row in head]
    if not any(map(any, rows)):
        raise InputError(f"{name} is empty. Export the table again.")
    first, named = find_header(rows)
    expected = max(j for j, cell in enumerate(rows[first]) if cell) + 1
    start = first + named
    offset = _line_offset(data, head[start][0]) if start < len(head) else len(data)

    def body() -> Iterator[tuple[int, list[str]]]:
        return islice(_records(data, name, separator), start, None)

    def check_lengths() -> None:
        for line, row in body():
            if any(cell.strip() for cell in row[len(rows[first]) :]):
                raise InputError(
                    f"{name}, line {line}: {len(row)} cells, but line {head[first][0]} has "
                    f"{len(rows[first])}. Name every column, and put quotes around any cell that holds "
                    f"a {SEPARATORS.get(separator, 'separator')}."
                )

    def split(floats: set[int], mark: str = ".", only: list[int] | None = None) -> pd.DataFrame:
        stream = io.BytesIO(data)
        stream.seek(offset)
        return pd.read_csv(
            stream,
            sep=separator,
            names=range(width),
            usecols=only,
            dtype={j: float if j in floats else object for j in range(width)},
            decimal=mark,
            keep_default_na=False,
            na_values=dict.fromkeys(floats, _MISSING),
            na_filter=bool(floats),
            skip_blank_lines=False,
            skipinitialspace=True,
        )

    frame, floats, mark = None, set[int](), "."
    if len(data) >= LARGE:
        with suppress(ValueError):  # Some cell further down is not plain: the text will show which.
            mark, plain = _plain_columns(rows[start:], separator == "," and decimal != ",")
            if plain and not np.isinf((typed := split(plain, mark))[list(plain)].to_numpy()).any():
                frame, floats = typed, plain
    if frame is None:
        try:
            frame = split(floats)
        except ValueError:
            check_lengths()
            # Only empty cells overflow, or there are no rows.
            frame = pd.DataFrame([(row + [""] * width)[:width] for _, row in body()], columns=range(width))

    clean = str.strip if data.isascii() and b"\x1b" not in data else tidy  # The same, but faster.

    @cache
    def text(j: int) -> Texts:
        column = (split(set(), only=[j]) if j in floats else frame)[j].to_numpy(dtype=object, na_value="")
        return np.fromiter(map(clean, column), object, len(column))

    def short_rows() -> list[int]:
        if b'"' not in data and data.count(separator.encode(), offset) == len(frame) * (width - 1):
            return []
        return [i for i, (_, row) in enumerate(body()) if len(row) < expected]

    if any(text(j).any() for j in range(len(rows[first]), width)):
        check_lengths()
    if data.count(b"\n", offset) + (not data.endswith(b"\n")) > len(frame):
        notes += islice(_swallowed_rows(body(), name, separator), 1)
    return Grid(
        header=rows[first] if named else None,
        width=len(rows[first]),
        height=len(frame),
        text=text,
        numbers={j: frame[j].to_numpy() for j in floats},
        decimal=mark if floats else None,
        place=lambda i: f"line {head[first][0] if i < 0 else next(islice(body(), i, None))[0]}",
        short_rows=short_rows,
        skipped=[next(filter(None, row)) for row in rows[:first] if any(row)],
        separator=separator,
        format=f"{SEPARATORS.get(separator, 'space')}-separated" if separator != NO_SEPARATOR else "text",
    )


def _records(data: bytes, name: str, separator: str) -> Iterator[tuple[int, list[str]]]:
    """Each row, with the line on which it starts."""
    finished = False

    def lines() -> Iterator[str]:
        nonlocal finished
        yield from map(bytes.decode, io.BytesIO(data))
        finished = True

    reader = csv.reader(lines(), delimiter=separator, skipinitialspace=True)
    line = 1
    with suppress(csv.Error):
        for row in reader:
            if finished:  # The reader ran out of lines inside a cell.
                break
            yield line, row
            line = reader.line_num + 1
        else:
            return
    raise InputError(
        f'{name}, line {line}: a quote (") is never closed, or a cell has over {csv.field_size_limit():,} '
        "characters. Close the quote, or shorten the cell."
    )


def _swallowed_rows(records: Iterator[tuple[int, list[str]]], name: str, separator: str) -> Iterator[str]:
    """Two stray quotes make one cell of all the rows between them."""
    for line, row in records:
        if any("\n" in cell and cell.count(separator) >= len(row) - 1 for cell in row):
            problem = "a quoted cell spans several lines. If they are rows, remove the quotes."
            yield f"{name}, line {line}: {problem}"


def _find_separator(data: bytes, name: str, decimal: str | None) -> str:
    lines = [text for line in islice(io.BytesIO(data), HEAD_ROWS) if (text := line.decode().strip())]

    def agreement(separator: str) -> float:
        """The share of rows that it cuts into the usual number of cells."""
        lengths = Counter[int]()
        with suppress(InputError):
            for _, row in islice(_records(data, name, separator), HEAD_ROWS):
                lengths[len(row)] += len(row) > 1 or any(map(str.strip, row))
        usual = max((count for length, count in lengths.items() if length > 1), default=0)
        return usual / max(lengths.total(), 1)

    best = max(SEPARATORS, key=agreement)
    if best == "," and all(is_number(line) for line in lines if "," in line):
        # Under a header with no comma, these are decimal commas or thousands in a single column.
        if decimal == "," or not all("," in line for line in lines):
            return NO_SEPARATOR
    elif agreement(best) < 0.3 and not any(map(is_number, lines)) and agreement(" ") > 0.9:
        return " "
    return best if agreement(best) >= 0.3 else NO_SEPARATOR


def _line_offset(data: bytes, line: int) -> int:
    return sum(map(len, islice(io.BytesIO(data), line - 1)))


def _plain_columns(rows: list[list[str]], points_are_decimal: bool) -> tuple[str, set[int]]:
    """The usual decimal mark, and the columns that start with nothing but decimals that use it."""
    marks: dict[str, set[int]] = {".": set(), ",": set()}
    doubtful = set()  # Such as 1.234, all the way down.
    width = max(map(len, rows))
    for j, cells in enumerate(zip(*(row for row in rows if len(row) == width), strict=True)):
        if all(cell in _MISSING or re.fullmatch(r"[-+.,\deE]+", cell) for cell in cells):
            if mark := usual_decimal(cells):
                marks[mark].add(j)
            elif any(re.search(r"\.\d", cell) for cell in cells):
                doubtful.add(j)
    if points_are_decimal and not marks[","]:
        marks["."] |= doubtful
    mark = max(marks, key=lambda mark: len(marks[mark]))
    return mark, marks[mark]
