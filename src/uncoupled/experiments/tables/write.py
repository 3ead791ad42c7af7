"""The table step: one table in every format."""

import pandas as pd

from uncoupled.atomic import write_text
from uncoupled.experiments import paper
from uncoupled.experiments.config.design import PROTOCOL_KEYS
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.markup import markdown_text, to_latex, to_markdown
from uncoupled.experiments.tables.table import Table

# The keys of the protocol that each of these studies follows.
FOLLOWED = {
    "replay": ("test_share", "n_pairs", "flip", "bandwidths"),
    "adaptive": ("test_share", "coverage"),
    "robustness": ("coverage",),
}


def build_table(results: Results, name: str) -> Table:
    columns = ["dataset", "method"]
    table = results.make(results.catalog.tables[name]) or Table(pd.DataFrame(columns=columns), columns, [])
    changed = [key for key in paper.departures(results.settings) if key in PROTOCOL_KEYS]
    if not table.rows:
        table.notes = ["No method or dataset of this run takes part in this table."]
    elif ignored := [key for key in changed if key not in FOLLOWED.get(name, PROTOCOL_KEYS)]:
        table.notes.append(f"This study has its own procedure, and ignores this run's {', '.join(ignored)}.")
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
