"""Everything that a fit needs is read and checked here, before any fitting starts.

Each reader also says what it took each column for, in lines that open the command's summary.
"""

from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass, field, fields

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from uncoupled.arrays import Floats, Indices
from uncoupled.cli.arguments import PAPER_METHODS
from uncoupled.cli.sources import (
    describe_source,
    describe_unused,
    has_no_header,
    load_listing,
    load_table,
    spelling_options,
)
from uncoupled.comparisons import Comparisons
from uncoupled.files.comparisons import read_files
from uncoupled.files.distribution import read_marginal
from uncoupled.files.distribution.typed import typed_brackets
from uncoupled.files.errors import (
    InputError,
    MismatchError,
    collected_warnings,
    counted,
    listed,
    shown,
)
from uncoupled.files.features import MIN_CATEGORY_SIZE, Categorical, Encoder, Features, Numeric
from uncoupled.files.items import Items, look_up, read_items, read_known
from uncoupled.files.layouts import Flags, Verdicts
from uncoupled.files.matching import combine, compared_ids, usable_pairs
from uncoupled.files.spelling import Texts
from uncoupled.files.tables import Table
from uncoupled.marginals.base import Marginal
from uncoupled.marginals.empirical import EmpiricalMarginal
from uncoupled.sections import Section, rounded

NO_GROUP = "(empty)"
MIN_ANONYMOUS = 5  # A category or a group with fewer items than this may point to a person.


@dataclass(frozen=True)
class Groups:
    """A division of some items into groups, by one of their columns."""

    codes: Indices  # Each item's position in `names`.
    names: list[str]  # Each group's name, as it was first spelled.

    @classmethod
    def read(cls, table: Table, column: str) -> "Groups":
        """Letter case is ignored, and the items with an empty cell are one group."""
        codes, _ = pd.factorize(table.categories(column), use_na_sentinel=False)
        _, first_rows = np.unique(codes, return_index=True)
        return cls(codes, [name or NO_GROUP for name in table.text(column)[first_rows]])


@dataclass(frozen=True)
class NewItems:
    """The items of --predict, which have features but no comparisons."""

    ids: Texts
    X: Floats


@dataclass
class Inputs:
    """The contents of a command's input files. Items are named by their row in `ids` and `X`."""

    options: Namespace
    ids: Texts
    X: Floats
    comparisons: Comparisons | None
    marginal: Marginal | None
    known: dict[int, float] = field(default_factory=dict)
    encoders: list[Encoder] = field(default_factory=list)  # In the order of X.
    groups: Groups | None = None  # Those that the model is told of.
    new_items: NewItems | None = None
    by: Groups | None = None  # They divide the new items, if there are any.
    table: Table | None = None  # The items' file. It is large, so only `suggest` keeps it.
    read: list[Section] = field(default_factory=list)  # What was read, and how.
    notes: list[str] = field(default_factory=list)  # What was skipped or assumed.

    def column(self, name: str) -> Texts:
        """A column of the items as categories: in one spelling, and None where it is empty."""
        assert self.table is not None
        return self.table.categories(name)

    def rows_in(self, source: str) -> Indices:
        """The rows of the items that another file lists."""
        index = pd.Index(self.ids, dtype=object)
        with collected_warnings() as notes:
            table = load_listing(self.options, "only", source, index)
            id_column = self.options.id if self.options.id in table.columns else None
            rows = look_up(read_items(table, id_column).ids, index, table.name)
            table.report(rows < 0, "whose id is not one of the items")
        if (rows < 0).all():
            examples = listed(self.ids[:3].tolist())
            raise InputError(f"{table.name} names no item, such as {examples}. Use their ids.")
        self.notes += notes
        return rows[rows >= 0]


def read_inputs(options: Namespace, *, comparisons_required: bool = True) -> Inputs:
    """Read every input file. `suggest` does not require comparisons, and `estimate` does."""
    with collected_warnings() as notes:
        # The smallest file comes first, so that a mistake in it shows at once.
        marginal, marginal_lines = _read_marginal(options)
        items, index, comparisons, comparison_lines = _read_study(options, comparisons_required)
        inputs = Inputs(options, index.to_numpy(), np.empty((len(index), 0)), comparisons, marginal)
        if items:
            _add_features(inputs, items)
            inputs.table = None if comparisons_required else items.table
        else:
            inputs.read.append(("Items", [f"{len(index):,} named in the comparisons; no features"]))
        inputs.read += [("Comparisons", comparison_lines), ("Marginal", marginal_lines)]
        if options.known:
            _add_known(inputs, index, items.id_column if items else None)
    inputs.notes = notes
    return inputs


def _read_marginal(options: Namespace) -> tuple[Marginal | None, list[str]]:
    if not options.marginal:
        if options.known:
            return None, ["none was given, so the known values set the scale"]
        return None, ["none was given, so the estimates are percentiles, from 0 to 100"]
    table = load_table(options, "marginal")
    marginal, contents = read_marginal(
        table,
        sample=options.sample,
        sample_weight=options.sample_weight,
        brackets=typed_brackets(table) or options.brackets,
        percentiles=options.percentiles,
        where=options.marginal_where,
    )
    if options.census:
        if not isinstance(marginal, EmpiricalMarginal):
            raise InputError(
                f"--census says that the marginal lists the items' own values, but {table.name}"
                f" holds {contents}. Give a row for each value, or leave out --census."
            )
        marginal.census = True
        contents += "; they are the items' own"
    low, median, high = (rounded(value, digits=4) for value in marginal.ppf([0.05, 0.5, 0.95]))
    return marginal, [
        f"{describe_source(table)}: {contents}",
        f"median {median}; 90% lie from {low} to {high}",
    ]


def _read_study(
    options: Namespace, comparisons_required: bool
) -> tuple[Items | None, pd.Index, Comparisons | None, list[str]]:
    """The items' file, their ids, the comparisons among them, and the summary's lines on those.

    The text of the comparisons takes as much memory as the features will. It is freed on return.
    """
    flags = Flags(**{flag.name: getattr(options, flag.name) for flag in fields(Flags)})
    files = read_files(
        options.comparisons,
        flags,
        options.where,
        judge_per_file=options.judge_per_file,
        no_header=has_no_header(options, "comparisons"),
        has_items=bool(options.items),
        **spelling_options(options),
    )
    items = read_items(load_table(options, "items"), options.id) if options.items else None
    index = items.index if items else compared_ids(files, blank=not comparisons_required)

    usable = [usable_pairs(file, index, items) for file in files]
    comparisons = None
    if comparisons_required or any(is_used.any() for _, is_used in usable):
        comparisons = combine(files, usable)
    lines = []
    for file, (_, is_used) in zip(files, usable, strict=True):
        lines += _describe_verdicts(file, is_used)
    return items, index, comparisons, lines or ["none yet"]


def _describe_verdicts(file: Verdicts, is_used: NDArray[np.bool_]) -> list[str]:
    n_used = file.weights[is_used].sum()  # A weight need not be a whole number.
    n_ties = file.weights[is_used & file.ties].sum()
    counts = f"{n_used:,.10g} used, with {n_ties:,.10g} {'tie' if n_ties == 1 else 'ties'}"
    if file.n_blank:
        counts += f"; {counted(file.n_blank, 'blank row')} skipped"
    return [
        f"{describe_source(file.source)}: {counts}",
        file.meaning,
        *describe_unused(file.source, file.columns),
    ]


def _add_features(inputs: Inputs, items: Items) -> None:
    """Encode the features of the items and of any new items, and read their groups."""
    options = inputs.options
    new_items = read_items(load_table(options, "predict"), options.id) if options.predict else None
    if options.by:
        inputs.by = Groups.read((new_items or items).table, options.by)
    group_column = _find_group_column(options, items.table)
    features = _learn_features(options, items, new_items, group_column)
    inputs.X = features.X
    inputs.encoders = features.encoders

    lines = _describe_items(items, features.encoders)
    if options.save_model:
        lines += _describe_privacy(features.encoders)
    used = [items.id_column, *(encoder.column for encoder in features.encoders)]
    if group_column:
        inputs.groups = Groups.read(items.table, group_column)
        lines.append(_describe_groups(group_column, is_feature=group_column in used[1:]))
        used.append(group_column)
    inputs.read.append(("Items", lines + describe_unused(items.table, used)))
    if new_items:
        inputs.new_items = NewItems(new_items.ids, features.encode(new_items.table))
        inputs.read.append(
            ("Predict", describe_new_items(new_items, features.encoders, options.by))
        )


def _find_group_column(options: Namespace, table: Table) -> str | None:
    """The column of --groups, or else that of --by, which only the new items need to have."""
    if options.groups:
        return table.find(options.groups)
    if options.by and _has_column(table, options.by):
        return table.find(options.by)
    return None


def _has_column(table: Table, name: str) -> bool:
    try:
        table.find(name)
    except MismatchError:
        return False
    return True


def _learn_features(
    options: Namespace, items: Items, new_items: Items | None, group_column: str | None
) -> Features:
    """The model gives each group a level, so the column of groups is normally not a feature too.

    New items are scored from their features alone, so it stays one for their sake.
    """
    drop = list(options.drop)
    categorical = [items.table.find(name) for name in options.categorical]
    if group_column and group_column not in categorical:
        is_needed = _has_column(new_items.table, group_column) if new_items else options.save_model
        if is_needed:
            categorical.append(group_column)
        else:
            drop.append(group_column)
    min_size = MIN_ANONYMOUS if options.save_model else MIN_CATEGORY_SIZE
    features = Features(items, drop=drop, categorical=categorical, min_category_size=min_size)
    if not features.encoders:
        _check_features_are_optional(options, items)
    return features


def _check_features_are_optional(options: Namespace, items: Items) -> None:
    if options.predict:
        flag = "--predict"
    elif options.save_model:
        flag = "--save-model"
    elif options.method in PAPER_METHODS:
        flag = f"--method {options.method}"
    else:
        return
    raise InputError(f"{items.table.name} has no usable feature. Add some, or leave out {flag}.")


def _describe_items(items: Items, encoders: list[Encoder]) -> list[str]:
    source = describe_source(items.table)
    lines = [f"{source}: {len(items.ids):,}, with ids in {shown(items.id_column)}"]
    numeric = [encoder for encoder in encoders if isinstance(encoder, Numeric)]
    categorical = [encoder for encoder in encoders if isinstance(encoder, Categorical)]
    incomplete = [encoder for encoder in numeric if encoder.n_empty]
    if numeric:
        lines.append(f"numeric features: {listed([encoder.column for encoder in numeric])}")
    if categorical:
        lines.append(f"categorical features: {listed([encoder.column for encoder in categorical])}")
    if incomplete:
        cells = counted(sum(encoder.n_empty for encoder in incomplete), "empty cell")
        columns = listed([encoder.column for encoder in incomplete])
        lines.append(f"{cells} in {columns}: each gets its column's median, and is marked as empty")
    if not encoders:
        lines.append("no features")
    return lines


def _describe_privacy(encoders: list[Encoder]) -> list[str]:
    n_rare = sum(len(encoder.rare) for encoder in encoders if isinstance(encoder, Categorical))
    if not n_rare:
        return []
    return [
        f"categories of under {MIN_ANONYMOUS} items ({n_rare:,} of them) get no weight, so that the"
        " saved model does not name them"
    ]


def _describe_groups(column: str, is_feature: bool) -> str:
    if is_feature:
        return f"{shown(column)} gives the groups, and is a feature too, unless you --drop it"
    return f"{shown(column)} gives the groups, and is not a feature"


def describe_new_items(items: Items, encoders: Sequence[Encoder], by: str | None) -> list[str]:
    """The summary's lines on a file of items that are scored from their features alone."""
    table = items.table
    count = counted(len(items.ids), "new item")
    used = [items.id_column, *(table.find(encoder.column) for encoder in encoders)]
    if by:
        used.append(table.find(by))
    return [
        f"{describe_source(table)}: {count}, with ids in {shown(items.id_column)}",
        *describe_unused(table, used),
    ]


def _add_known(inputs: Inputs, index: pd.Index, id_column: str | None) -> None:
    table = load_listing(inputs.options, "known", inputs.options.known, index)
    inputs.known, used = read_known(table, index, id_column)
    count = counted(len(inputs.known), "known value")
    lines = [f"{describe_source(table)}: {count}", *describe_unused(table, used)]
    inputs.read.append(("Known", lines))
