"""The table step: one table in every format."""

import pandas as pd

from uncoupled.atomic import write_text
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.markup import markdown_text, to_latex, to_markdown
from uncoupled.experiments.tables.table import Table


def build_table(results: Results, name: str) -> Table:
    columns, note = ["dataset", "method"], "No method or dataset of this run takes part in this table."
    table = results.make(results.catalog.tables[name]) or Table(
        pd.DataFrame(columns=columns), columns, [], [note]
    )
    table.notes += results.notes
    return table


def write_table(name: str, manifest: str, *, csv: str, md: str, tex: str) -> None:
    results = Results(manifest)
    entry, table = results.catalog.tables[name], build_table(results, name)
    write_text(csv, table.data.to_csv(index=False, float_format="%.10g"))
    write_text(
        md, f"# {markdown_text(entry.title)}\n\n{markdown_text(entry.caption)}\n\n{to_markdown(table)}"
    )
    title = entry.title.removeprefix("Table 1: ").removeprefix(
        "Table 2: "
    )  # LaTeX numbers its tables itself.
    write_text(tex, to_latex(table, f"{title}. {entry.caption}", name))
