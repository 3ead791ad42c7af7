"""Reading the levels of percentiles, which run from 0 to 100.

A level may be written like 10, 0.1, p10 or median. It may also number the cut points of equal
groups, as a decile does, or be a range of the population, such as p10p20.
"""

import re

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.files.errors import shown
from uncoupled.files.spelling import Texts, fold, keyword, map_cells, parse_number
from uncoupled.files.tables import Table

_LEVEL_NAMES = "(percentile|quantile|centile|pct|p|q|level|prob|probability|statistic|stat)s?"
_STATISTICS = {
    "min": 0,
    "minimum": 0,
    "q1": 25,
    "q2": 50,
    "median": 50,
    "q3": 75,
    "max": 100,
    "maximum": 100,
}
_N_GROUPS = {"ter[ct]ile": 3, "quartile": 4, "quintile": 5, "decile": 10, "(ve|vigi)ntile": 20}
# A longer table is a sample, whose rows may be named p1, p2 or carry their decile.
_MAX_LABELS = 30

_WORD = "(?:p|pct|percentile)"
_PERCENTILE = re.compile(rf"{_WORD}[ _]?([\d.,]+)|([\d.,]+) ?(?:%|(?:st|nd|rd|th)(?: {_WORD})?)")
_DECILE = re.compile(r"(?:d|decile)(\d+)|(\d+)(?:st|nd|rd|th)(?:decile)?")
_BARE_LEVEL = re.compile(r"(.*centiles? )?[1-9]\d?")
_GROUP_NUMBER = re.compile(r"[^\d.,]*(?P<number>\d{1,3})(?:[.,]0+)?[^\d%]*")
# A group of the population between two percentiles: "p10p20", "p10-p20" or "10-20".
_RANGE = re.compile(r"p?(?P<start>\d[\d.]*)(?: ?%? ?(?:[-–_]|to) ?p?|p)\d[\d.]* ?%?")


def holds_ranges(table: Table, column: str, *, is_named: bool = False) -> bool:
    """Whether most cells are groups between two percentiles.

    A bare "10-20" may be a bracket, unless the header or the user says that these are percentiles.
    """
    is_certain = is_named or column in table.matching("(percentile|centile|pct)s?")
    cells = [fold(cell) for cell in table.head().text(column)]
    ranges = [cell for cell in cells if _RANGE.fullmatch(cell)]
    if not is_certain:
        ranges = [cell for cell in ranges if cell.startswith("p")]
    return 2 * len(ranges) > len(cells)


def start_of_range(cell: str) -> str:
    """Rewrite "p10p20" as "p10"."""
    return _RANGE.sub(r"p\g<start>", fold(cell))


def holds_levels(table: Table, column: str) -> bool:
    """Whether a column's header or its cells show that it holds levels."""
    if holds_ranges(table, column) or column in table.matching(_LEVEL_NAMES):
        return True
    if len(table) >= _MAX_LABELS:
        return False
    levels = map_cells(_parse_level, table.text(column), float)
    # Labels that only count up, as p1, p2 and p3 do, are rather the names of people.
    gaps = np.diff(np.unique(levels[~np.isnan(levels)]))
    are_spread_labels = not table.is_numeric(column) and gaps.max(initial=0) >= 10
    return bool(are_spread_labels or number_of_groups(table, column))


def levels_in_header(table: Table, columns: list[str]) -> dict[str, float]:
    """The level of each of these columns that is headed by one."""
    deciles = {}
    for column in columns:
        if match := _DECILE.fullmatch(keyword(column)):
            deciles[column] = int(_only_group(match))
    if len(deciles) >= 9 and max(deciles.values()) <= 10:
        numbers = np.array(list(deciles.values()))
        return dict(zip(deciles, _levels_of_cut_points(table, numbers, 10, "the row"), strict=True))

    levels = {column: _parse_level(column) for column in columns}
    # A bare number is a level below a heading that says so, or beside a median.
    bare = [column for column in columns if _BARE_LEVEL.fullmatch(fold(column))]
    medians = table.matching(".*median")
    if len(bare) > 2 and (medians or not all(map(str.isdecimal, bare))):
        levels |= {column: float(column.split()[-1]) for column in bare}
        levels |= dict.fromkeys(medians, 50.0)
    return {column: level for column, level in levels.items() if not np.isnan(level)}


def read_levels(table: Table, column: str, n_groups: int, value_column: str) -> Floats:
    """The level in each row. If `n_groups` is not 0, the cells may number so many equal groups."""
    cells = table.text(column)
    levels = map_cells(_parse_level, cells, float)
    is_bare = np.isnan(levels)
    levels[is_bare] = _bare_levels(cells[is_bare])
    numbers = map_cells(_group_number, cells, float)
    is_numbered = ~np.isnan(numbers)
    if n_groups and is_numbered.any() and numbers[is_numbered].max() <= n_groups:
        cut_points = _levels_of_cut_points(table, numbers, n_groups, value_column)
        levels = np.where(is_numbered, cut_points, levels)
    problem = (
        "is not a percentile. Write it like 10, 0.1, p10 or median, or delete the row."
        " Grades must be numbers."
    )
    table.refuse(np.isnan(levels), column, problem)
    return levels


def number_of_groups(table: Table, column: str) -> int:
    """10 for a column of deciles, 4 for one of quartiles, and so on; 0 for any other."""
    cells = [fold(cell) for cell in table.text(column)]
    if set(cells) - {"d10"} == {f"d{k}" for k in range(1, 10)}:
        return 10
    # A header such as "Decile limit" stands above amounts, and says nothing of them.
    are_amounts = table.is_numeric(column) and max(map(parse_number, cells)) > 100
    text = " ".join(cells if are_amounts else [fold(column), *cells])
    return next((n for word, n in _N_GROUPS.items() if re.search(word, text)), 0)


def _parse_level(label: str) -> float:
    """The level of "p10", "10th percentile", "10%" or "median"; NaN for anything else."""
    if match := _PERCENTILE.fullmatch(fold(label)):
        level = _parse_decimal(_only_group(match))
        if level <= 100:
            return level
    return _STATISTICS.get(keyword(label), np.nan)


def _bare_levels(cells: Texts) -> Floats:
    """The levels of plain numbers, which are fractions if none is above 1."""
    numbers = map_cells(_parse_decimal, cells, float)
    return 100 * numbers if (numbers <= 1).all() else numbers


def _parse_decimal(text: str) -> float:
    """A level has no thousands, so a comma in it is a decimal mark."""
    return parse_number(text.replace(",", "."))


def _group_number(cell: str) -> float:
    match = _GROUP_NUMBER.fullmatch(cell)
    return int(match["number"]) if match else np.nan


def _only_group(match: re.Match[str]) -> str:
    """The text of the group that matched, in a pattern of alternatives with one group each."""
    return next(filter(None, match.groups()))


def _levels_of_cut_points(table: Table, numbers: Floats, n_groups: int, value_name: str) -> Floats:
    """The levels of figures for some of `n_groups` equal groups, which are numbered from 1.

    The figures are upper edges, unless they run from the second group to the last.
    """
    name = fold(value_name)
    from_second_to_last = sorted(numbers) == list(range(2, n_groups + 1))
    are_lower_edges = from_second_to_last and not re.search("upper|max|top", name)
    is_no_edge = bool(re.search("mean|median|average|share", name))
    if not are_lower_edges:
        is_no_edge |= bool(re.search(r"lower|min(imum)?\b", name))
        # The last group has no upper edge, so a figure for it is a mean, as the others then are.
        is_no_edge |= n_groups in numbers and 0 not in numbers
    if is_no_edge:
        raise table.error(
            f"{shown(value_name)} seems to describe each of {n_groups} groups. Give the"
            f" {n_groups - 1} cut points between them, such as each group's upper limit but the"
            " last."
        )
    n_groups_below = numbers - 1 if are_lower_edges else numbers
    return 100 * n_groups_below / n_groups
