"""The table step: one table in every format."""

from pathlib import Path

from uncoupled.atomic import write_text
from uncoupled.experiments.catalog import TABLES
from uncoupled.experiments.results import Results
from uncoupled.experiments.tables.markup import markdown_text, to_latex, to_markdown
from uncoupled.experiments.tables.table import Table


def build_table(results: Results, name: str) -> Table:
    table: Table = results.make(TABLES[name])
    table.notes += results.notes
    return table


def run(*, name: str, manifest: Path, csv: Path, md: Path, tex: Path) -> None:
    entry, table = TABLES[name], build_table(Results(manifest), name)
    write_text(csv, table.data.to_csv(index=False, float_format="%.10g"))
    write_text(md, f"# {entry.title}\n\n{markdown_text(entry.caption)}\n\n{to_markdown(table)}")
    title = entry.title.split(": ")[-1]  # LaTeX numbers its tables itself.
    write_text(tex, to_latex(table, f"{title}. {entry.caption}"))
