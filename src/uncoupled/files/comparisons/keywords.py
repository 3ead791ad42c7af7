"""The public `read_comparisons`, whose keywords are the command line's flags."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, TypeAlias

import pandas as pd

from uncoupled.comparisons import Comparisons
from uncoupled.files.comparisons.messages import naming_keywords
from uncoupled.files.comparisons.reading import Source, read_files
from uncoupled.files.errors import InputError
from uncoupled.files.layouts import Flags
from uncoupled.files.matching import combine, compared_ids, usable_pairs
from uncoupled.files.tables.values import as_text

Name: TypeAlias = str | int
Names: TypeAlias = Name | Sequence[Name]
Values: TypeAlias = str | float | Sequence[str | float]


def read_comparisons(
    source: Source | Sequence[Source],
    *,
    winner: Name | None = None,
    loser: Name | None = None,
    left: Name | None = None,
    right: Name | None = None,
    outcome: Name | None = None,
    outcome_codes: Values | None = None,
    grades: Values | None = None,
    wins: Names | None = None,
    ties: Name | None = None,
    scores: Names | None = None,
    winning_score: Literal["higher", "lower"] | None = None,
    matrix_winner: Literal["row", "column"] | None = None,
    rank_one: Literal["highest", "lowest"] | None = None,
    item: Name | None = None,
    rank: Name | None = None,
    ranks: Names | None = None,
    order: Names | None = None,
    unranked: Values | None = None,
    ranked_within: Names | None = None,
    best: Name | None = None,
    worst: Name | None = None,
    options: Names | None = None,
    judge: Names | None = None,
    judge_per_file: bool = False,
    weight: Name | None = None,
    where: Mapping[str, Any] | Sequence[str] | str | None = None,
    no_header: bool = False,
    decimal: Literal[".", ","] | None = None,
    encoding: str | None = None,
    missing: Values | None = None,
) -> Comparisons:
    """Read comparisons from files or DataFrames of pairs or of rankings.

    The layout is recognised from the header, so a table with the columns ``winner, loser`` or
    ``left, right, winner`` needs no keyword. The keywords name the columns of other tables, and say
    what no table can show, such as whether rank 1 is the largest target. Each is a flag of
    ``uncoupled estimate``, written with underscores. The manual's page on file formats shows every
    layout.

    The winner is always the item with the larger target. A column may be named in any letter case,
    or by a path into the JSON that it holds, such as ``"votes[].side"``. In a list of columns,
    ``*`` stands for any text.

    Parameters
    ----------
    source : DataFrame or path, or a list of them
        Several are read as if they were joined. One that the keywords do not fit is read by its
        header.
    winner, loser : str, optional
        The columns of the item with the larger target, and of the one with the smaller.
    left, right : str, optional
        The columns of a pair's two items, where `outcome`, `wins` or `scores` says which won.
    outcome : str, optional
        The column that gives each pair's winner: by its id, by its side, or as a code or a grade.
    outcome_codes : list of 2 or 3 values, optional
        The values of `outcome` that mean left, right and, optionally, a tie. Commas join codes that
        mean the same, as in ``["1,2", "4,5", "3"]``.
    grades : list of 2 numbers, optional
        The ends of the scale of `outcome`, starting with the one at which the left item wins. A
        grade is one win for the nearer end, and the middle is a tie.
    wins : list of 2 str, optional
        The columns that count the wins of the left item and of the right one.
    ties : str, optional
        The column that counts the ties beside `wins`, or marks them beside `winner` and `loser`.
    scores : list of 2 str, optional
        The columns of the left and the right item's scores. The better score is one win.
    winning_score : {"higher", "lower"}, optional
        Which score goes with the larger target. It is required for a table of scores.
    matrix_winner : {"row", "column"}, optional
        Whose wins a cell counts. It is required for a matrix of wins.
    rank_one : {"highest", "lowest"}, optional
        Whether the first item of a ranking has the largest target or the smallest. It is required
        for rankings, except those that give only the best and the worst.
    item : str, optional
        The column of the items, in rankings that have a row for each item.
    rank : str, optional
        The column of the ranks, in rankings that have a row for each rank.
    ranks : str or list of str, optional
        The columns whose cells are ranks: one for each item or, with `item`, one for each judge.
    order : str or list of str, optional
        The column that lists each ranking's items in order, or the columns of its places.
    unranked : value or list of values, optional
        The ranks that mean "not ranked", such as 0. ``"nothing"`` says that every rank is a place.
    ranked_within : str or list of str, optional
        The columns that tell one judge's rankings apart, or say which ranking a pair comes from.
    best, worst : str, optional
        The columns of the largest and the smallest of the items that were shown together.
    options : str or list of str, optional
        The columns that hold the items that were shown, beside `best` and `worst` or `order`.
    judge : str or list of str, optional
        The columns that name the judge. By default it is one such as ``judge`` or ``worker``.
    judge_per_file : bool, default=False
        Whether each source that names no judge holds the verdicts of one judge.
    weight : str, optional
        The column that says how many times a row counts. By default it is ``weight`` or ``count``.
    where : dict, str or list of str, optional
        Use only some rows: ``{"question": ["sweet", "ripe"]}`` or ``"question=sweet"`` keeps
        those rows, and ``"status!=rejected"`` leaves those out.
    no_header : bool, default=False
        Whether the first row is data. The columns are then called 1, 2 and so on.
    decimal : {".", ","}, optional
        The decimal mark of the columns whose values do not show theirs.
    encoding : str, optional
        The encoding of a text file that is not Unicode. By default it is Windows-1252.
    missing : value or list of values, optional
        The codes for a missing score, such as -99. ``"nothing"`` says that every number is real.

    Returns
    -------
    Comparisons
        It holds the items' ids, as text, which an estimator's `fit` matches to the index of X.
        Where the tables show them, it also holds the judges, the rankings and the sides.

    Raises
    ------
    ValueError
        If a source cannot be read, holds no usable comparison, or could mean two things. The
        message names the place, and any keywords that would settle the matter.
    TypeError
        If `source` is not a DataFrame, a path or a list of them.

    Warns
    -----
    UserWarning
        Whenever something is left out or assumed.

    See Also
    --------
    Comparisons.from_ids : Build comparisons from pairs of ids that are already in memory.

    Examples
    --------
    >>> import pandas as pd
    >>> from uncoupled import read_comparisons
    >>> pairs = pd.DataFrame({"winner": ["oak", "elm"], "loser": ["elm", "ash"]})
    >>> read_comparisons(pairs)
    Comparisons(2 pairs, 0 ties)

    Every two items of a ranking make a pair, with the larger target first.

    >>> rankings = pd.DataFrame({"judge": ["Ana"], "order": ["oak > elm > ash"]})
    >>> comparisons = read_comparisons(rankings, rank_one="highest")
    >>> comparisons.ids[comparisons.pairs].tolist()
    [['oak', 'elm'], ['oak', 'ash'], ['elm', 'ash']]
    """
    sources = source if isinstance(source, list | tuple) else [source]
    if not sources or not all(isinstance(one, Source) for one in sources):
        raise TypeError(
            "read_comparisons() takes DataFrames or paths. For ids, use Comparisons.from_ids."
        )
    with naming_keywords():
        flags = Flags(
            winner=_one(winner),
            loser=_one(loser),
            left=_one(left),
            right=_one(right),
            outcome=_one(outcome),
            outcome_codes=_several(outcome_codes),
            grades=_several(grades),
            wins=_several(wins),
            ties=_one(ties),
            scores=_several(scores),
            winning_score=_one(winning_score),
            matrix_winner=_one(matrix_winner),
            rank_one=_one(rank_one),
            item=_one(item),
            rank=_one(rank),
            ranks=_several(ranks),
            order=_several(order),
            unranked=_several(unranked),
            ranked_within=_several(ranked_within),
            best=_one(best),
            worst=_one(worst),
            options=_several(options),
            judge=_several(judge),
            weight=_one(weight),
        )
        files = read_files(
            sources,
            flags,
            _conditions(where),
            judge_per_file=judge_per_file,
            no_header=no_header,
            decimal=decimal,
            encoding=encoding,
            missing=_several(missing),
        )
        ids = compared_ids(files)
        usable = [usable_pairs(file, ids, items=None) for file in files]
        return combine(files, usable, ids)


def _one(value: object) -> str | None:
    """A keyword's value as the command line would give it, for a flag that takes one."""
    return None if value is None else str(value)


def _several(values: object) -> list[str]:
    """A keyword's value as the command line would give it, for a flag that takes several."""
    return [] if values is None else _as_texts(values)


def _as_texts(values: Any) -> list[str]:
    if pd.api.types.is_list_like(values):
        return [as_text(value) for value in values]
    return [as_text(values)]


def _conditions(where: Mapping[str, Any] | Sequence[str] | str | None) -> list[str]:
    """The conditions as --where takes them, such as "question=sweet"."""
    if not isinstance(where, Mapping):
        return _as_texts(where or ())
    conditions = []
    for column, values in where.items():
        texts = _as_texts(values)
        if not texts:
            raise InputError(
                f"where has no value for {column!r}, so no row would be left. Give it one."
            )
        conditions += [f"{column}={text}" for text in texts]
    return conditions
