"""CSV and its relatives. pandas splits the cells, once the separator and the header are found."""

import io
import re
from collections import Counter
from contextlib import suppress
from functools import cache, partial
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.files import limits
from uncoupled.files.errors import InputError, counted, warn
from uncoupled.files.numerals import is_number, usual_decimal
from uncoupled.files.spelling import MISSING, Texts, tidy
from uncoupled.files.tables.body import build_table, warn_of_titles
from uncoupled.files.tables.header import HEAD_ROWS, Row, count_comments, find_header
from uncoupled.files.tables.table import Column, Table

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma"}  # On a draw, the rarer in text wins.
NO_SEPARATOR = "\x1f"
LARGE = 2**21  # From this many bytes, pandas converts plain decimals itself, which saves time and memory.
_HEAD_BYTES = 2**21
_MISSING = sorted({form for word in MISSING for form in (word, word.upper(), word.title())} | {"NaN"})


def read_delimited(data: bytes, name: str, decimal: str | None, header: bool | None) -> Table:
    hint = re.match(rb'"?sep=([\t !#-~])"?[,;\t]*(?=\n)', data)
    stream = io.BytesIO(data[hint.end() :] if hint else data)
    roughly_split = (
        re.split("[,;\t|]", line[:4096].decode(errors="ignore").replace('"', "")) for line in stream
    )
    n_comments = count_comments(roughly_split, header)
    stream.seek(0)
    comments = [line.decode().strip(" \n,;\t|") for line in islice(stream, n_comments)]
    data = stream.read()
    separator = hint[1].decode() if hint else _find_separator(data, decimal)
    if separator == " ":
        data = re.sub(rb"(?m)^ +|(?<! ) +$", b"", data)

    widths, spans = _measure(data, separator)
    lines = n_comments + 1 + np.cumsum(spans) - spans
    limits.check_shape(len(widths) - 1, widths.max(initial=0), limits.TEXT_CELLS, name)

    def split(start: int, width: int, **options: Any) -> pd.DataFrame:
        stream = io.BytesIO(data)
        stream.seek(sum(map(len, islice(stream, spans[:start].sum()))))
        fixed = {"keep_default_na": False, "skip_blank_lines": False, "skipinitialspace": True}
        try:
            return pd.read_csv(
                stream, sep=separator, names=range(width), **{"dtype": object} | fixed | options
            )
        except pd.errors.ParserError:  # The quote makes one row of all that follows it.
            raise InputError(f'{name}, line {lines[-1]}: a quote (") is never closed. Close it.') from None

    width, n_head = widths.max(initial=1), min(HEAD_ROWS, 20 + _HEAD_BYTES // 8 // widths.max(initial=1))
    head = [list(map(tidy, row)) for row in split(0, width, nrows=n_head).to_numpy()]
    if not any(map(any, head)):
        raise InputError(f"{name} is empty. Export the table again.")
    found = find_header(head, header)
    titles = [next(filter(None, row), "") for row in head[: found.top]]
    warn_of_titles(name, f"line {lines[found.top]}", comments + titles)

    start, frame, mark, plain = found.start, None, None, set[int]()
    if len(data) >= LARGE:
        mark, plain = _plain_columns(head[start:], separator == "," and decimal != ",")
        with suppress(ValueError):  # Some cell further down is not plain: its text will show which.
            types = {j: float if j in plain else object for j in range(width)}
            frame = split(start, width, dtype=types, decimal=mark, na_values=dict.fromkeys(plain, _MISSING))
    if frame is None or any(np.isinf(frame[j]).any() for j in plain):
        frame, plain = split(start, width), set()

    is_tidy = data.isascii() and not any(byte in data for byte in set(b" \t'\"\x1b") - {ord(separator)})

    def text(j: int) -> Texts:
        cells = (split(start, width) if j in plain else frame)[j].to_numpy(object)
        return cells if is_tidy else np.fromiter(map(tidy, cells), object, len(cells))

    columns = [
        Column(cache(partial(text, j)), frame[j].to_numpy() if j in plain else None, j in plain)
        for j in frame
    ]
    last = found.top + np.argmax(widths[found.top : max(start, found.top + 1)])  # The header's widest row.
    if len(long := [k for column in columns[widths[last] :] for k in np.flatnonzero(column.text())[:1]]):
        row = start + min(long)
        raise InputError(
            f"{name}, line {lines[row]}: {widths[row]} cells, but line {lines[last]} has {widths[last]}. "
            f"Name every column, and quote any cell that holds a {SEPARATORS.get(separator, 'separator')}."
        )
    table = build_table(
        name,
        f"{SEPARATORS.get(separator, 'space')}-separated" if separator != NO_SEPARATOR else "text",
        found.names[: widths[last]],
        columns[: widths[last]],
        lines[start:],
        unit="line",
        separator=separator,
        stored_decimal=mark if plain else None,
    )
    if (
        short := widths[start:][table.rows]
        <= max((j for j, cell in enumerate(head[last]) if cell), default=0)
    ).any():
        raise InputError(
            f"{name}, {table.place(short)}: fewer cells than the header has "
            f"({counted(short.sum(), 'such row')}). Complete the row, or delete it."
        )
    # Two stray quotes make one cell of all the rows between them.
    for row in np.flatnonzero(spans[start:] > 1)[:HEAD_ROWS]:
        cells = (column.text()[row] for column in columns if not column.all_stored)
        if any("\n" in cell and cell.count(separator) >= widths[last] - 1 for cell in cells):
            cure = "If they are rows, remove the quotes."
            warn(f"{name}, line {lines[start + row]}: a quoted cell spans several lines. {cure}")
            break
    return table


def _measure(data: bytes, separator: str) -> tuple[Indices, Indices]:
    """How many cells and how many lines each row has, which pandas does not tell."""
    mark = separator.encode()
    if b'"' in data:
        quoted = rb'(?<![^\n%s]) *+"[^"]*+(?:""[^"]*+)*+"?' % re.escape(mark)
        # The line ends within a cell become \r, of which the text has none.
        data = re.sub(quoted, lambda cell: b'"' + b"\r" * cell[0].count(b"\n"), data)
    if separator == " ":
        data = re.sub(b" +", b" ", data)
    rest = bytes(set(range(256)) - set(mark + b"\r\n"))
    marks = np.frombuffer(data.translate(None, rest) + b"\n" * (not data.endswith(b"\n")), np.uint8)
    ends = np.flatnonzero(marks == ord("\n"))
    inner_lines = np.bincount(np.searchsorted(ends, np.flatnonzero(marks == ord("\r"))), minlength=len(ends))
    return np.diff(ends, prepend=-1) - inner_lines, 1 + inner_lines


def _find_separator(data: bytes, decimal: str | None) -> str:
    head = islice(io.BytesIO(data[:_HEAD_BYTES]), HEAD_ROWS)
    lines = [text for line in head if (text := line.decode(errors="ignore").strip(" \n"))]

    def agreement(separator: str, last: int = HEAD_ROWS) -> float:
        """The share of rows that it cuts into the usual number of cells."""
        widths = _measure("\n".join(lines).encode(), separator)[0][-last:]
        return max(Counter(widths[widths > 1]).values(), default=0) / max(len(widths), 1)

    best = max(SEPARATORS, key=agreement)
    if best == "," and "," in "".join(lines) and all(is_number(line) for line in lines if "," in line):
        # Under a header with no comma, these are decimal commas or thousands in a single column.
        return "," if decimal != "," and all("," in line for line in lines) else NO_SEPARATOR
    if agreement(best) >= 0.3 or agreement(best, last=5) == 1:  # A title may be longer than its table.
        return best
    return " " if not any(map(is_number, lines)) and agreement(" ") > 0.9 else NO_SEPARATOR


def _plain_columns(rows: list[Row], points_are_decimal: bool) -> tuple[str, set[int]]:
    """The usual decimal mark, and the columns that start with nothing but decimals that use it."""
    marks: dict[str | None, set[int]] = {".": set(), ",": set(), None: set()}  # None: 1.234 all the way down.
    for j, cells in enumerate(zip(*rows, strict=True)):
        numeric = all(cell in _MISSING or re.fullmatch(r"[-+.,\deE]+", cell) for cell in cells)
        if numeric and any(re.search(r"[.,]\d", cell) for cell in cells):
            marks[usual_decimal(cells)].add(j)
    if points_are_decimal and not marks[","]:
        marks["."] |= marks[None]
    mark = max(".,", key=lambda mark: len(marks[mark]))
    return mark, marks[mark]
