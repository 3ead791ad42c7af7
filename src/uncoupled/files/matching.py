"""From comparisons by id to comparisons by row, with an account of all that is left out."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.arrays import Indices
from uncoupled.comparisons import Comparisons
from uncoupled.files.errors import InputError, counted, listed, shown
from uncoupled.files.items import Items
from uncoupled.files.judgements import Judgements
from uncoupled.files.spelling import Texts, fold


def match(judgements: Judgements, items: Items | None) -> tuple[Texts, Comparisons]:
    """The ids of the items, which without a table of them are those compared, and the comparisons."""
    table, named = judgements.table, judgements.ids
    if items is None:
        ids, positions = named[named != ""], np.where(named != "", np.cumsum(named != "") - 1, -1)
        _note_lookalikes(judgements)
    else:
        ids, positions = items.ids, _look_up(judgements, items)
    pairs = positions[judgements.pairs]
    kept, reasons = np.ones(len(pairs), dtype=bool), []

    def leave_out(which: NDArray[np.bool_], kind: str, why: str = "") -> None:
        if (which := which & kept).any():
            first = table.place(int(judgements.rows[which].min()))
            reasons.append(f"{counted(which.sum(), kind)}{why}, first at {first}")
            kept[which] = False

    empty = (named == "")[judgements.pairs]
    leave_out(empty[:, 0] | empty[:, 1], "comparison", " with an empty id")
    if items is not None and len(unknown := named[(positions < 0) & (named != "")]):
        why = f" with {counted(len(unknown), 'unknown id')} ({listed(unknown.tolist(), 3)})"
        leave_out((pairs[:, 0] < 0) | (pairs[:, 1] < 0), "comparison", f"{why} not in {items.table.name}")
        if reasons:
            reasons[-1] += _lost_zeros(unknown, items)
    leave_out(pairs[:, 0] == pairs[:, 1], "self-pair", " (an item against itself)")
    leave_out(judgements.weights == 0, "comparison", " of weight zero")
    if not kept.any():
        found = "; ".join(reasons) or "no row compares two items"
        cure = f"Use the ids in column {shown(items.id_column)}, or name another with --id." if items else ""
        raise InputError(f"{table.name} has no usable comparison: {found}. {cure or 'Add some.'}")
    table.notes += [f"{table.name}: left out {reason}." for reason in reasons]
    return ids, Comparisons(pairs[kept], ties=judgements.ties[kept], weights=judgements.weights[kept])


def _loose(identifier: str) -> str:
    """An id, whatever its letter case, and whether a spreadsheet wrote 120 as 120.0 or 1.2E+02."""
    folded = fold(identifier)
    if re.fullmatch(r"\d+\.\d+(e\+?\d\d?)?", folded) and (number := Decimal(folded)) == int(number):
        return str(int(number))
    return folded


def _look_up(judgements: Judgements, items: Items) -> Indices:
    named = judgements.ids
    positions = items.index.get_indexer(pd.Index(named, dtype=object))
    if len(missing := np.flatnonzero((positions < 0) & (named != ""))):
        loose = pd.Series(range(len(items.ids)), index=pd.Index(map(_loose, items.ids), dtype=object))
        loose = loose[~loose.index.duplicated(keep=False)]
        positions[missing] = loose.reindex(list(map(_loose, named[missing])), fill_value=-1)
        if len(found := missing[positions[missing] >= 0]):
            judgements.table.notes.append(
                f"{judgements.table.name}: matched {counted(len(found), 'id')} spelled in another way, "
                f"such as {shown(named[found[0]])} to {shown(items.ids[positions[found[0]]])}."
            )
    return positions


def _note_lookalikes(judgements: Judgements) -> None:
    """Ids may well differ only in letter case, so with no table of items to go by they are kept apart."""
    seen: dict[str, str] = {}
    for identifier in judgements.ids:
        if (other := seen.setdefault(_loose(identifier).lstrip("0") or identifier, identifier)) != identifier:
            judgements.table.notes.append(
                f"{judgements.table.name}: {shown(other)} and {shown(identifier)} count as different items. "
                "If they are one, use one spelling and letter case."
            )
            return


def _lost_zeros(unknown: Texts, items: Items) -> str:
    bare = {identifier.lstrip("0") for identifier in unknown if identifier.isdecimal()}
    if bare and (known := next((i for i in items.ids if i.lstrip("0") in bare), None)):
        return f". The items have {shown(known)}: a spreadsheet may have removed leading zeros"
    return ""
