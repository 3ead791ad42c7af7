"""Where a table starts, below any title, and what its columns are called."""

from collections import Counter

from uncoupled.files.numerals import is_number

HEAD_ROWS = 200  # How much of a file is looked at to find its layout.


def find_header(rows: list[list[str]]) -> tuple[int, bool]:
    """The position of the table's first row among the first `rows`, and whether it names the columns."""
    filled = {i: {j for j, cell in enumerate(row) if cell} for i, row in enumerate(rows) if any(row)}
    candidates = [i for i in filled if not _is_preamble(rows, i)] or list(filled)
    use = Counter(j for i in candidates for j in filled[i])
    dense = {j for j, count in use.items() if count > len(candidates) / 2}
    # pandas and R leave the first column unnamed.
    needed = dense - {min(dense)} if len(dense) > 1 else dense
    first = next((i for i in candidates if needed <= filled[i]), candidates[0])
    for following in (i for i in candidates if i > first):
        # Where only one column is always filled, a title looks like a full row.
        if (
            len(filled[first]) > 1
            or not filled[first] < filled[following]
            or any(map(is_number, rows[following]))
        ):
            break
        first = following

    numbers = [is_number(cell) for cell in rows[first] if cell]
    above = [i for i in candidates if i < first]
    if any(numbers) and above and (all(numbers) or len(filled[above[-1]]) > 1):
        return above[-1], True  # The first full row is data, so the header has gaps.
    if rows[first][:2] == ["", "0"]:
        return first, True  # pandas numbers the columns that have no names.
    # Words beside fractions, with the same mix on the next row, are data too.
    below = next((rows[i] for i in candidates if i > first), [])
    fractions = sum(is_number(cell) and "." in cell for cell in rows[first])
    alike = numbers == [is_number(cell) for cell in below if cell]
    return first, not (all(numbers) or (alike and fractions > 0))


def _is_preamble(rows: list[list[str]], i: int) -> bool:
    """A comment, a code fence, a `key: value` line, or a line of a short block above the real header."""
    cells = [cell for cell in rows[i] if cell]
    comment = cells[0].startswith(("```", "# ")) and (len(cells) == 1 or ":" in cells[0])
    if comment or (len(cells) <= 2 and (cells[0].endswith(":") or ": " in cells[0])):
        return i < 30 and all(_is_preamble(rows, above) for above in range(i) if any(rows[above]))
    if len(cells) > 2 or i > 10:
        return False
    # Words above numbers, after a gap, are a header.
    gap = next((k for k in range(i, min(len(rows), 12)) if not any(rows[k])), len(rows))
    below = [[cell for cell in row if cell] for row in rows[gap : gap + 6] if any(row)]
    return (
        len(below) > 1
        and len(below[0]) >= max(len(cells), len(below[1]))
        and not any(map(is_number, below[0]))
        and all(map(is_number, below[1]))
        and not any(all(is_number(cell) for cell in row if cell) for row in rows[i:gap])
    )
