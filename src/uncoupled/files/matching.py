"""From verdicts by id to comparisons by row, with an account of all that is left out."""

import re
from decimal import Decimal

import numpy as np
import pandas as pd

from uncoupled.arrays import Indices
from uncoupled.comparisons import Comparisons
from uncoupled.files.errors import InputError, counted, listed, shown, warn
from uncoupled.files.items import Items
from uncoupled.files.layouts import Verdicts
from uncoupled.files.spelling import Texts, fold
from uncoupled.files.tables.table import Mask

NO_JUDGE = "(unnamed)"


def compared_ids(files: list[Verdicts], *, blank: bool = False) -> pd.Index:
    """The items, where there is no table of them: those compared and, if `blank`, those in blank rows."""
    named = [file.ids for file in files] + [file.blank_pairs.ravel() for file in files if blank]
    ids = pd.Index(pd.unique(np.concatenate([[""], *named], dtype=object))[1:], dtype=object)
    seen: dict[str, str] = {}
    # Ids may well differ only in letter case, so with no table of items to go by they are kept apart.
    for identifier in ids:
        if (other := seen.setdefault(_loose(identifier).lstrip("0") or identifier, identifier)) != identifier:
            name = next(
                file.source.name for file in files if identifier in file.ids or identifier in file.blank_pairs
            )
            cure = "If they are one, use one spelling and letter case."
            warn(f"{name}: {shown(other)} and {shown(identifier)} count as different items. {cure}")
            break
    return ids


def look_up(named: Texts, ids: pd.Index, where: str) -> Indices:
    """The position of each in `ids`, or -1. One that is spelled in another way is matched, with a warning."""
    codes, distinct = pd.factorize(np.concatenate([ids, named]))  # Twice as fast as get_indexer.
    others, positions = distinct[len(ids) :], np.arange(len(distinct))
    positions[len(ids) :] = -1
    if any(others):
        loose = pd.Series(range(len(ids)), index=pd.Index(map(_loose, ids), dtype=object))
        matches = loose[~loose.index.duplicated(keep=False)].reindex(list(map(_loose, others)), fill_value=-1)
        positions[len(ids) :] = matches
        if len(found := np.flatnonzero(matches >= 0)):
            example = f"{shown(others[found[0]])} to {shown(ids[matches.iloc[found[0]]])}"
            warn(f"{where}: matched {counted(len(found), 'id')} spelled in another way, such as {example}.")
    return positions[codes[len(ids) :]]


def usable_pairs(file: Verdicts, ids: pd.Index, items: Items | None) -> tuple[Indices, Mask]:
    """Each verdict's positions in `ids`, and which verdicts can be used. Only a blank file may have none."""
    name, positions = file.source.name, look_up(file.ids, ids, file.source.name)
    pairs, absent = positions[file.pairs], np.flatnonzero(positions < 0)
    kept, reasons = np.ones(len(pairs), dtype=bool), []

    def leave_out(which: Mask, kind: str, why: str, hint: str = "") -> None:
        if (which := which & kept).any():
            reasons.append(f"{counted(which.sum(), kind)} {why}, first at {file.source.place(which)}{hint}")
            kept[which] = False

    empty = np.isin(file.pairs, absent[file.ids[absent] == ""])
    leave_out(empty[:, 0] | empty[:, 1], "comparison", "with an empty id")
    if items and len(unknown := pd.unique(file.ids[absent][file.ids[absent] != ""])):
        why = f"with {counted(len(unknown), 'unknown id')} ({listed(unknown.tolist(), 3)})"
        why += f" not in {items.table.name}"
        leave_out(pairs.min(axis=1) < 0, "comparison", why, _lost_zeros(unknown, items.ids))
    leave_out(pairs[:, 0] == pairs[:, 1], "self-pair", "(an item against itself)")
    leave_out(file.weights == 0, "comparison", "of weight zero")
    if not kept.any() and (len(pairs) or not file.n_blank):
        found = "; ".join(reasons) or "no row compares two items"
        cure = f"Use the ids in column {shown(items.id_column)}, or name another with --id." if items else ""
        raise InputError(f"{name} has no usable comparison: {found}. {cure or 'Add some.'}")
    for reason in reasons:
        warn(f"{name}: left out {reason}.")
    return pairs, kept


def combine(
    files: list[Verdicts], usable: list[tuple[Indices, Mask]], ids: pd.Index | None = None
) -> Comparisons:
    """The comparisons of all the files. Sides are known only if every file has them."""
    parts = [(file, pairs, kept) for file, (pairs, kept) in zip(files, usable, strict=True) if kept.any()]
    if not parts:
        names = ", ".join(file.source.name for file in files)
        raise InputError(
            f"{names}: there is no usable comparison, since every outcome is blank. Fill some in."
        )
    files, kept = [part[0] for part in parts], np.concatenate([part[2] for part in parts])

    def joined(name: str, default: object = None) -> np.ndarray:
        columns = [(getattr(file, name), len(file.pairs)) for file in files]
        filled = [np.full(n, default) if column is None else column for column, n in columns]
        return np.concatenate(filled)[kept]

    judges = rankings = None
    if any(file.judges is not None for file in files):
        codes, names = pd.factorize(joined("judges", ""))
        spellings: dict[str, str] = {"": NO_JUDGE}  # The first spelling stands for the others.
        judges = np.array([spellings.setdefault(fold(name), name) for name in names], dtype=object)[codes]
    if any(file.rankings is not None for file in files):
        # A pair that comes from no ranking is one of its own.
        own = [np.arange(len(file.pairs)) if file.rankings is None else file.rankings for file in files]
        rankings = pd.factorize(np.concatenate([r * len(files) + k for k, r in enumerate(own)])[kept])[0]
    return Comparisons(
        np.concatenate([part[1] for part in parts])[kept],
        ties=joined("ties"),
        weights=joined("weights"),
        judges=judges,
        rankings=rankings,
        left_won=joined("left_won") if all(file.left_won is not None for file in files) else None,
        ids=ids,
    )


def _loose(identifier: str) -> str:
    """An id, whatever its letter case, and whether a spreadsheet wrote 120 as 120.0 or 1.2E+02."""
    folded = fold(identifier)
    if re.fullmatch(r"\d+\.\d+(e\+?\d\d?)?", folded) and (number := Decimal(folded)) == int(number):
        return str(int(number))
    return folded


def _lost_zeros(unknown: Texts, ids: Texts) -> str:
    bare = {identifier.lstrip("0") for identifier in unknown if identifier.isdecimal()}
    if bare and (known := next((i for i in ids if i.lstrip("0") in bare), None)):
        return f". The items have {shown(known)}: a spreadsheet may have removed leading zeros"
    return ""
