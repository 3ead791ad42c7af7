"""Turning verdicts, which name items by id, into comparisons between rows.

`compared_ids` lists the items if no table of them was given. `usable_pairs` looks up one file's
ids, and reports what must be left out. `combine` joins the files.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from uncoupled.arrays import Indices
from uncoupled.comparisons import Comparisons
from uncoupled.files.errors import InputError, counted, listed, shown, warn
from uncoupled.files.items import Items, look_up
from uncoupled.files.layouts import Verdicts
from uncoupled.files.spelling import Texts, fold, is_number, loose_id, map_cells
from uncoupled.files.tables.table import Mask

_WORDS_FOR_NO_ITEM = ("na", "n/a", "null", "none", "nan", "-99")
_UNNAMED_JUDGE = "(unnamed)"


def compared_ids(files: list[Verdicts], *, blank: bool = False) -> pd.Index:
    """The ids of the compared items, and if `blank` also of those in rows with no outcome."""
    named = [file.ids for file in files]
    if blank:
        named += [file.blank_pairs.ravel() for file in files]
    distinct = pd.unique(np.concatenate([np.empty(0, dtype=object), *named]))
    ids = pd.Index(distinct[distinct != ""], dtype=object)
    for file in files:
        _refuse_second_header(file, files)
    _warn_of_doubtful_ids(ids, ", ".join(file.source.name for file in files[:3]))
    return ids


def _warn_of_doubtful_ids(ids: pd.Index, where: str) -> None:
    """Point out two ids that may be one item, and ids such as NA that may be none.

    Ids may well differ only in letter case, so with no table of items to go by they stay apart.
    """
    first_spellings: dict[str, str] = {}
    for identifier in ids:
        key = loose_id(identifier).lstrip("0") or identifier
        first = first_spellings.setdefault(key, identifier)
        if first != identifier:
            warn(
                f"{where}: {shown(first)} and {shown(identifier)} count as different items."
                " If they are one, use one spelling and letter case."
            )
            break
    doubtful = [first_spellings[word] for word in _WORDS_FOR_NO_ITEM if word in first_spellings]
    if doubtful:
        warn(
            f"{where}: {listed(doubtful)} counts as an item."
            " If it stands for no item, empty those cells."
        )


def _refuse_second_header(file: Verdicts, files: list[Verdicts]) -> None:
    """Refuse a first row whose items are in no other, if the others recur or look different."""
    if not len(file.pairs):
        return
    rows = file.source.rows
    is_first_row = rows == rows[0]
    if is_first_row.mean() > 0.3:
        return
    first_ids = set(file.ids[file.pairs[is_first_row]].ravel())
    later_ids = file.ids[file.pairs[~is_first_row]].ravel()
    other_files_ids = [other.ids for other in files if other is not file]
    if not all(first_ids.isdisjoint(ids) for ids in [later_ids, *other_files_ids]):
        return
    look_different = set(map(_style, first_ids)).isdisjoint(map(_style, later_ids[:1000]))
    if look_different or len(set(rows)) > 2 * len(set(later_ids)):
        problem = (
            f"{listed(sorted(first_ids))} are in no other row. If the row is part of the header,"
            " delete it. If they are items, move it further down."
        )
        raise file.source.error(problem, row=0)


def _style(identifier: str) -> tuple[bool, bool]:
    """Whether an id has several words, and whether it is a number."""
    return " " in identifier, is_number(identifier)


class _Fault(NamedTuple):
    """A reason to leave verdicts out, with its words for the user."""

    verdicts: Mask
    noun: str
    description: str
    remark: str = ""


def usable_pairs(file: Verdicts, ids: pd.Index, items: Items | None) -> tuple[Indices, Mask]:
    """Look up a file's ids, and warn of the verdicts that cannot be used.

    A file with no usable verdict is refused, unless it is a sheet that is still blank.

    Returns
    -------
    pairs : ndarray of shape (n_verdicts, 2)
        The positions of each verdict's items in `ids`, or -1.
    kept : ndarray of shape (n_verdicts,)
        Which verdicts can be used.
    """
    table = file.source
    positions = _look_up_items(file, ids)
    pairs = positions[file.pairs]
    kept = np.ones(len(pairs), dtype=bool)
    reasons = []
    for fault in _find_faults(file, positions, items):
        left_out = fault.verdicts & kept
        if left_out.any():
            subject = f"{counted(left_out.sum(), fault.noun)} {fault.description}"
            reasons.append(f"{subject}, first at {table.place(left_out)}{fault.remark}")
            kept &= ~left_out

    is_blank_sheet = file.n_blank and not len(pairs)
    if not kept.any() and not is_blank_sheet:
        why = "; ".join(reasons) or "no row compares two items"
        advice = "Add some."
        if items:
            advice = f"Use the ids in column {shown(items.id_column)}, or name another with --id."
        raise InputError(f"{table.name} has no usable comparison: {why}. {advice}")
    for reason in reasons:
        warn(f"{table.name}: left out {reason}.")
    return pairs, kept


def _look_up_items(file: Verdicts, ids: pd.Index) -> Indices:
    """The position of each of the file's ids. PrefLib's items go by name, or else by number."""
    table = file.source
    positions = look_up(file.ids, ids, table.name)
    if table.aliases and (positions < 0).all():
        number_of = {name: number for number, name in table.aliases.items()}
        numbers = map_cells(lambda name: number_of.get(name, name), file.ids)
        return look_up(numbers, ids, table.name)
    return positions


def _find_faults(file: Verdicts, positions: Indices, items: Items | None) -> list[_Fault]:
    """What may be wrong with a verdict. Only the first fault that applies to it is reported."""
    first, second = positions[file.pairs].T
    lacks_an_item = (first < 0) | (second < 0)
    if items:
        not_found = np.flatnonzero(positions < 0)
        is_empty = file.ids[not_found] == ""
        first_is_empty, second_is_empty = np.isin(file.pairs, not_found[is_empty]).T
        unknown = pd.unique(file.ids[not_found[~is_empty]]).tolist()
        description = (
            f"with {counted(len(unknown), 'unknown id')} ({listed(unknown, 3)})"
            f" not in {items.table.name}"
        )
        faults = [
            _Fault(first_is_empty | second_is_empty, "comparison", "with an empty id"),
            _Fault(lacks_an_item, "comparison", description, _remark_on_zeros(unknown, items)),
        ]
    else:  # Every id that is not empty is an item.
        faults = [_Fault(lacks_an_item, "comparison", "with an empty id")]
    return [
        *faults,
        _Fault(first == second, "self-pair", "(an item against itself)"),
        _Fault(file.weights == 0, "comparison", "of weight zero"),
    ]


def _remark_on_zeros(unknown: list[str], items: Items) -> str:
    """A further sentence, if an unknown id is an item's but for its leading zeros."""
    numbers = {identifier.lstrip("0") for identifier in unknown if identifier.isdecimal()}
    if numbers:
        for item in items.ids:
            if item.lstrip("0") in numbers:
                return (
                    f". The items have {shown(item)}: a spreadsheet may have removed leading zeros"
                )
    return ""


def combine(
    files: list[Verdicts], usable: list[tuple[Indices, Mask]], ids: ArrayLike | None = None
) -> Comparisons:
    """The comparisons of all the files, as if they had been joined into one.

    `usable` is what `usable_pairs` returned for each file.
    """
    answered = []
    all_pairs = []
    all_kept = []
    for file, (pairs, kept) in zip(files, usable, strict=True):
        if kept.any():
            answered.append(file)
            all_pairs.append(pairs)
            all_kept.append(kept)
    if not answered:
        names = ", ".join(file.source.name for file in files)
        raise InputError(
            f"{names}: there is no usable comparison: every outcome is blank. Fill some in."
        )
    kept = np.concatenate(all_kept)
    return Comparisons(
        np.concatenate(all_pairs)[kept],
        ties=np.concatenate([file.ties for file in answered])[kept],
        weights=np.concatenate([file.weights for file in answered])[kept],
        judges=_joined_judges(answered, kept),
        rankings=_joined_rankings(answered, kept),
        left_won=_joined_sides(answered, kept),
        ids=ids,
    )


def _joined_judges(files: list[Verdicts], kept: Mask) -> Texts | None:
    """Each verdict's judge, if any file names one. A name's first spelling stands for them all."""
    if all(file.judges is None for file in files):
        return None
    names = [
        np.full(len(file.pairs), "", dtype=object) if file.judges is None else file.judges
        for file in files
    ]
    first_spellings = {"": _UNNAMED_JUDGE}
    return map_cells(
        lambda name: first_spellings.setdefault(fold(name), name), np.concatenate(names)[kept]
    )


def _joined_rankings(files: list[Verdicts], kept: Mask) -> Indices | None:
    """Each verdict's ranking, if any file has rankings. A lone pair is a ranking of its own."""
    if all(file.rankings is None for file in files):
        return None
    labels = []
    for position, file in enumerate(files):
        rankings = np.arange(len(file.pairs)) if file.rankings is None else file.rankings
        labels.append(rankings * len(files) + position)  # No two files share a label.
    numbers, _ = pd.factorize(np.concatenate(labels)[kept])
    return numbers


def _joined_sides(files: list[Verdicts], kept: Mask) -> Mask | None:
    """Whether the left item won each verdict, if every file shows the sides."""
    sides = [file.left_won for file in files if file.left_won is not None]
    return np.concatenate(sides)[kept] if len(sides) == len(files) else None
