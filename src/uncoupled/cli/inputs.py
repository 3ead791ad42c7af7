"""Everything that a command reads, checked before any fitting."""

from argparse import Namespace
from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd

from uncoupled.arrays import Floats, Indices
from uncoupled.comparisons import Comparisons
from uncoupled.files.comparisons import read_files
from uncoupled.files.distribution import read_marginal
from uncoupled.files.errors import InputError, collected_warnings, counted, listed, shown
from uncoupled.files.features import Categorical, Features, Numeric
from uncoupled.files.items import Items, read_items
from uncoupled.files.known import read_known
from uncoupled.files.layouts import Flags, Verdicts
from uncoupled.files.matching import combine, compared_ids, look_up, usable_pairs
from uncoupled.files.numerals import is_number
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table, read_table, split_sheet
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.brackets import BracketMarginal
from uncoupled.marginals.empirical import EmpiricalMarginal


@dataclass
class Inputs:
    options: Namespace
    ids: Texts
    X: Floats
    comparisons: Comparisons | None
    marginal: Marginal
    known: dict[int, float]  # By row.
    new_ids: Texts | None  # With new_X, the rows of --predict.
    new_X: Floats | None
    read: list[tuple[str, list[str]]]  # What was read and how: a heading and its lines.
    texts: Table | None  # The rows that are written: those of --predict, or else the items.
    encoders: list[Numeric | Categorical]  # Of the features, in the order of X's columns.
    notes: list[str] = field(default_factory=list)

    def column(self, name: str) -> Texts:
        """A column of the items, as categories: in one spelling, and None where empty."""
        if self.texts is None:
            raise InputError(f"The column {shown(name)} must come from a file of items. Add --items.")
        return self.texts.categories(name)

    def rows_in(self, source: str) -> Indices:
        """The rows of the items that another file lists."""
        with collected_warnings() as notes:
            table = _load_listing(self.options, "only", source, index := pd.Index(self.ids, dtype=object))
            listing = read_items(table, self.options.id if self.options.id in table.columns else None)
            rows = look_up(listing.ids, index, table.name)
            table.report(rows < 0, "whose id is not one of the items")
        if (rows < 0).all():
            raise InputError(
                f"{table.name} names no item, such as {listed(self.ids[:3].tolist())}. Use their ids."
            )
        self.notes += notes
        return rows[rows >= 0]


def input_files(options: Namespace) -> list[tuple[str, str]]:
    """Each input's flag and file, without the name of any sheet."""
    single = [(flag, getattr(options, flag, None)) for flag in ("items", "marginal", "known", "predict")]
    given = [*single, *(("comparisons", source) for source in options.comparisons)]
    return [(flag, split_sheet(source)[0]) for flag, source in given if source is not None]


def read_inputs(options: Namespace, *, comparisons_required: bool = True) -> Inputs:
    if empty := [flag for flag, source in input_files(options) if not source]:  # An unset shell variable?
        raise InputError(f"--{empty[0]} is empty. Give it a file.")
    with collected_warnings() as notes:
        inputs = _read(options, comparisons_required)
    inputs.notes = notes
    return inputs


def _read(options: Namespace, comparisons_required: bool) -> Inputs:
    marginal, scale = _marginal(options)  # The smallest file first, so that a mistake in it shows at once.
    flags = Flags(**{field.name: getattr(options, field.name) for field in fields(Flags)})
    no_header = _has_no_header(options, "comparisons")
    files = read_files(
        options.comparisons, flags, options.where, no_header, options.decimal, options.encoding
    )
    items = read_items(_load(options, "items"), options.id) if options.items else None
    if not (items or files):
        raise InputError("There are no items. Add --items or --comparisons.")
    index = items.index if items else compared_ids(files, blank=not comparisons_required)

    usable = [usable_pairs(file, index, items) for file in files]
    comparisons = (
        combine(files, usable) if comparisons_required or any(kept.any() for _, kept in usable) else None
    )
    compared = [line for file, (_, kept) in zip(files, usable, strict=True) for line in _account(file, kept)]
    del files, usable  # Their text takes as much memory as the features will.

    X, new_ids, new_X = np.empty((len(index), 0)), None, None
    texts, encoders = None, []
    read = [("Items", [f"{len(index):,}, named in the comparisons; no features"])]
    if items:
        features = Features(items, drop=options.drop, categorical=options.categorical)
        X, read = features.X, [("Items", _describe(items, features))]
        texts, encoders = items.table, features.encoders
        predict, method = getattr(options, "predict", None), getattr(options, "method", "CR")
        if not features.encoders and (predict or not method.startswith("CR")):
            needy = "--predict" if predict else f"--method {method}"
            raise InputError(f"{items.table.name} has no usable feature. Add some, or leave out {needy}.")
        if predict:
            new = read_items(_load(options, "predict"), options.id)
            new_ids, new_X, texts = new.ids, features.encode(new.table), new.table
            read.append(("Predict", [f"{_source(new.table)}: {counted(len(new.ids), 'new item')}"]))
    read += [("Comparisons", compared or ["none yet"]), ("Marginal", scale)]
    known = {}
    if options.known:
        table = _load_listing(options, "known", options.known, index)
        known = read_known(table, index, items.id_column if items else None)
        read.append(("Known", [f"{_source(table)}: {counted(len(known), 'measured value')}"]))
    return Inputs(
        options,
        index.to_numpy(),
        X,
        comparisons,
        marginal,
        known,
        new_ids,
        new_X,
        read,
        texts if not comparisons_required or getattr(options, "by", None) else None,  # It is large.
        encoders,
    )


def _load(options: Namespace, flag: str, source: str | None = None) -> Table:
    header = False if _has_no_header(options, flag) else None
    given = {"decimal": options.decimal, "encoding": options.encoding}
    return read_table(source or getattr(options, flag), header=header, repeats=flag == "marginal", **given)


def _load_listing(options: Namespace, flag: str, source: str, ids: pd.Index) -> Table:
    """A file about some of the items. It has no header if it starts with an id, alone or beside a number."""
    table = _load(options, flag, source)
    first, *others = table.columns
    if not table.unnamed and all(map(is_number, others)):
        with collected_warnings():
            is_id = look_up(np.array([first], dtype=object), ids, source)[0] >= 0
        if is_id:
            return read_table(source, decimal=options.decimal, encoding=options.encoding, header=False)
    return table


def _has_no_header(options: Namespace, flag: str) -> bool:
    return options.no_header is not None and flag in (options.no_header or ["comparisons"])


def _marginal(options: Namespace) -> tuple[Marginal, list[str]]:
    if not options.marginal:
        return BracketMarginal([0], [100], [1]), [
            "none given, so the estimates are percentiles, from 0 to 100"
        ]
    table = _load(options, "marginal")
    marginal, kind = read_marginal(
        table,
        sample=options.sample,
        brackets=options.brackets,
        percentiles=options.percentiles,
        where=options.marginal_where,
    )
    if options.census:
        if not isinstance(marginal, EmpiricalMarginal):
            raise InputError(
                f"--census says that the marginal lists the items' own values, but {table.name} holds "
                f"{kind}. Give a row for each value, or leave out --census."
            )
        marginal.census, kind = True, f"{kind}; they are the items' own"
    low, median, high = map(_rounded, marginal.ppf([0.05, 0.5, 0.95]))
    return marginal, [f"{_source(table)}: {kind}", f"median {median}; 90% lie from {low} to {high}"]


def _account(file: Verdicts, kept: np.ndarray) -> list[str]:
    used = f"{kept.sum():,} used, with {counted(file.ties[kept].sum(), 'tie')}"
    blank = f"; {counted(file.n_blank, 'blank row')} skipped" if file.n_blank else ""
    lines = [f"{_source(file.source)}: {used}{blank}", file.meaning]
    unused = [column for column in file.source.columns if column not in file.columns]
    return [*lines, f"columns not used: {listed(unused)}"] if unused else lines


def _source(table: Table) -> str:
    return f"{table.name} ({table.format})"


def _rounded(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e15 else f"{value:.4g}"


def _describe(items: Items, features: Features) -> list[str]:
    lines = [f"{_source(items.table)}: {len(items.ids):,}, with ids in {shown(items.id_column)}"]
    categorical = [encoder for encoder in features.encoders if isinstance(encoder, Categorical)]
    numeric = [encoder for encoder in features.encoders if not isinstance(encoder, Categorical)]
    if numeric:
        lines.append(f"numeric features: {listed([encoder.column for encoder in numeric])}")
    if categorical:
        lines.append(f"categorical features: {listed([encoder.column for encoder in categorical])}")
    if gaps := [encoder for encoder in numeric if encoder.n_empty]:
        cells = counted(sum(encoder.n_empty for encoder in gaps), "empty cell")
        lines.append(f"{cells} in {listed([gap.column for gap in gaps])}: given the median, and marked")
    return lines if features.encoders else [*lines, "no features"]
