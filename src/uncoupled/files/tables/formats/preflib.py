"""Reading PrefLib's rankings as a table with the columns `count` and `order`.

A file first numbers and names its items. Each further line is a count and a ranking of the numbers,
with any ties in braces: `3: 1,{2,4},5`. The older format has a comma in place of the colon.
"""

import re

import numpy as np

from uncoupled.files.tables.body import build_table
from uncoupled.files.tables.table import Table
from uncoupled.files.tables.values import as_text, column_of

_HEADER = re.compile(rb"(?:#.*+\n){0,20}# DATA TYPE: [st]o[ci]")
# The number of items, a line for each, and a line of three totals.
_OLD_HEADER = re.compile(
    rb"\d++\n(?P<items>1,.++\n2,.++\n(?:\d++,.++\n)*?)\d++,\d++,\d++\n(?=\d++,[\d{])"
)
_PLACE = re.compile(r"\{(?P<tied>[^{}]*)\}|(?P<alone>[^,{}\s]+)")


def is_preflib(data: bytes) -> bool:
    """Whether a text has PrefLib's header, in the current format or the older one."""
    if _HEADER.match(data):
        return True
    old_header = _OLD_HEADER.match(data)
    if not old_header:
        return False
    n_items = old_header["items"].count(b"\n")
    return data.startswith(b"%d\n" % n_items)


def read_preflib(data: bytes, name: str) -> Table:
    """Read a text for which `is_preflib` holds. The items' names become the table's aliases."""
    text = data.decode()
    if old_header := _OLD_HEADER.match(data):
        n_header_lines = old_header.group().count(b"\n")
        item_names = re.findall(r"(\d+),(.*)", old_header["items"].decode())
        after_count = ","
    else:
        n_header_lines = 0  # They are all comments.
        item_names = re.findall(r"(?m)^# ALTERNATIVE NAME (\d+):(.*)", text)
        after_count = ":"

    lines = []
    counts = []
    orders = []
    for number, line in enumerate(text.split("\n"), start=1):
        if number > n_header_lines and not line.startswith("#"):
            count, _, ranking = line.partition(after_count)
            lines.append(number)
            counts.append(count)
            orders.append(_as_order(ranking))
    columns = [column_of(np.array(cells, dtype=object)) for cells in (counts, orders)]
    return build_table(
        name,
        "PrefLib",
        ["count", "order"],
        columns,
        np.array(lines),
        unit="line",
        aliases=_aliases(item_names),
    )


def _as_order(ranking: str) -> str:
    """Rewrite `1,{2,4},5` as `1 > 2 = 4 > 5`."""
    places = [alone or tied.replace(",", " = ") for tied, alone in _PLACE.findall(ranking)]
    return " > ".join(places)


def _aliases(item_names: list[tuple[str, str]]) -> dict[str, str]:
    """The name for each number, if every item has a name of its own."""
    aliases = {number: as_text(name) for number, name in item_names}
    distinct_names = set(aliases.values()) - {""}
    return aliases if len(distinct_names) == len(aliases) else {}
