"""Everything that `uncoupled estimate` reads, checked before any fitting."""

from argparse import Namespace
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np

from uncoupled.arrays import Floats
from uncoupled.comparisons import Comparisons
from uncoupled.files.distribution import read_marginal
from uncoupled.files.errors import InputError, counted, listed, shown
from uncoupled.files.features import Categorical, Features
from uncoupled.files.items import Items, read_items
from uncoupled.files.layouts import Layout, read_judgements
from uncoupled.files.matching import match
from uncoupled.files.spelling import Texts
from uncoupled.files.table import Table, read_table
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.brackets import BracketMarginal


@dataclass
class Inputs:
    ids: Texts
    X: Floats
    comparisons: Comparisons
    marginal: Marginal
    new_ids: Texts | None  # With new_X, the rows of --predict.
    new_X: Floats | None
    read: list[tuple[str, list[str]]]  # What was read and how: a heading and its lines.
    notes: list[str]


def split_sheet(source: str) -> tuple[str, str | None]:
    """`book.xlsx#name` is a sheet, unless a file has that very name."""
    for position, letter in enumerate(source):
        if letter == "#" and Path(source[:position]).is_file() and not Path(source).exists():
            return source[:position], source[position + 1 :]
    return source, None


def input_files(options: Namespace) -> list[tuple[str, str]]:
    """Each input's flag and file, without the name of any sheet."""
    found = []
    for flag in ("items", "comparisons", "marginal", "known", "predict"):
        given = getattr(options, flag, None)
        sources = [given] if isinstance(given, str) else given or []
        found += [(flag, split_sheet(source)[0]) for source in sources]
    return found


def read_inputs(options: Namespace) -> Inputs:
    tables: list[Table] = []

    def load(source: str) -> Table:
        path, sheet = split_sheet(source)
        tables.append(read_table(path, decimal=options.decimal, encoding=options.encoding, sheet=sheet))
        return tables[-1]

    # The smallest file first, so that a mistake in it shows at once.
    marginal: Marginal = BracketMarginal([0], [100], [1])
    scale = ["none given, so the estimates are percentiles, from 0 to 100"]
    if options.marginal:
        marginal, kind = read_marginal(
            load(options.marginal),
            sample=options.sample,
            brackets=options.brackets,
            percentiles=options.percentiles,
            where=options.marginal_where,
        )
        low, median, high = map(_rounded, marginal.ppf([0.05, 0.5, 0.95]))
        scale = [f"{_source(tables[-1])}: {kind}", f"median {median}; 90% lie from {low} to {high}"]

    layout = Layout(**{field.name: getattr(options, field.name) for field in fields(Layout)})
    judgements = read_judgements(load(options.comparisons), layout)
    items = read_items(load(options.items), options.id) if options.items else None
    ids, comparisons = match(judgements, items)
    ties = counted(comparisons.ties.sum(), "tie")
    compared = [
        f"{_source(judgements.table)}: {len(comparisons):,} used, with {ties}",
        judgements.layout,
    ]
    if unused := [column for column in judgements.table.columns if column not in judgements.columns]:
        compared.append(f"columns not used: {listed(unused)}")

    X, new_ids, new_X = np.empty((len(ids), 0)), None, None
    read = [("Items", [f"{len(ids):,}, named in the comparisons; no features"])]
    if items:
        features = Features(items, drop=options.drop, categorical=options.categorical)
        X, read = features.X, [("Items", _describe(items, features))]
        if not features.encoders and (options.predict or not options.method.startswith("CR")):
            needy = "--predict" if options.predict else f"--method {options.method}"
            raise InputError(f"{items.table.name} has no usable feature. Add some, or leave out {needy}.")
        if options.predict:
            new = read_items(load(options.predict), options.id)
            new_ids, new_X = new.ids, features.encode(new.table)
            read.append(("Predict", [f"{_source(new.table)}: {counted(len(new.ids), 'new item')}"]))
    read += [("Comparisons", compared), ("Marginal", scale)]
    notes = list(dict.fromkeys(note for table in tables for note in table.notes))
    return Inputs(ids, X, comparisons, marginal, new_ids, new_X, read, notes)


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
