"""Write tables as Markdown and as LaTeX.

Cells may hold a user's names and error messages, so all text is escaped and none becomes markup.
"""

import re

from tabulate import tabulate

from uncoupled.experiments.present.outputs import Bold, Grid, Outputs

# An underscore within a word, as in n_R, is not markup.
MARKDOWN_SPECIALS = re.compile(r"[\\`*|\[\]$~]|(?<![^\W_])_|_(?![^\W_])")

LATEX_ESCAPES = str.maketrans(
    {
        **{character: rf"\{character}" for character in "&%$#_{}"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "|": r"\textbar{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        '"': "''",
        "`": r"\`{}",
        "–": "--",
        "−": "$-$",
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "≈": r"$\approx$",
        "√": r"$\surd$",
        "§": r"$\S$",
        "†": r"$\dagger$",
        "‡": r"$\ddagger$",
        "λ": r"$\lambda$",
        "χ": r"$\chi$",
        "σ": r"$\sigma$",
        "φ": r"$\varphi$",
        "θ": r"$\theta$",
    }
)
UNKNOWN_TO_PDFLATEX = re.compile(r"[^ -~À-ÏÑ-Ýß-ïñ-ýÿ±½¼²·]")
MAX_FLOAT_ROWS = 40  # A float cannot break across pages.
# Both are in characters. A wider column wraps, and a wider table is set in tiny type.
MAX_COLUMN_WIDTH = 60
MAX_TABLE_WIDTH = 74


def markdown_text(text: str) -> str:
    """Escape a text for Markdown, and put it on one line."""
    escaped = MARKDOWN_SPECIALS.sub(r"\\\g<0>", _on_one_line(text))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    """Escape a text for LaTeX. A character that would stop pdfLaTeX becomes its code point."""
    escaped = _on_one_line(text).translate(LATEX_ESCAPES)
    return UNKNOWN_TO_PDFLATEX.sub(lambda match: f"(U+{ord(match.group()):04X})", escaped)


def _on_one_line(text: str) -> str:
    return " ".join(text.split())


def join_paragraphs(*paragraphs: str) -> str:
    """Join those that are not empty, with a blank line between them."""
    return "\n\n".join(filter(None, paragraphs))


def to_markdown(outputs: Outputs) -> str:
    """Each table under its title, and then the notes as one paragraph."""
    blocks = []
    for grid in outputs.grids:
        blocks += [markdown_text(grid.title), _markdown_table(grid)]
    return join_paragraphs(*blocks, markdown_text(" ".join(outputs.notes))) + "\n"


def _markdown_table(grid: Grid) -> str:
    header = [markdown_text(heading) for heading in grid.header]
    rows = [[_markdown_cell(cell) for cell in row] for row in grid.rows]
    return tabulate(rows, header, "pipe", disable_numparse=True, colalign=_alignments(grid))


def _markdown_cell(cell: str) -> str:
    text = markdown_text(cell)
    return f"**{text}**" if isinstance(cell, Bold) else text


def to_latex(outputs: Outputs, caption: str, name: str) -> str:
    r"""Floats to \input, which need only the package booktabs.

    Their labels are tab:NAME, tab:NAME-2 and so on.
    """
    grids = outputs.grids or [Grid([""], [[""]])]  # An empty float still shows the notes.
    floats = [
        (grid, grid.rows[start : start + MAX_FLOAT_ROWS])
        for grid in grids
        for start in range(0, len(grid.rows), MAX_FLOAT_ROWS)
    ]
    notes = latex_text(" ".join(outputs.notes))
    lines = []
    for number, (grid, rows) in enumerate(floats, start=1):
        full_caption = latex_text(f"{caption} {grid.title}")
        label = name if number == 1 else f"{name}-{number}"
        lines += [
            r"\begin{table}[htbp]",
            r"\centering",
            rf"\caption{{{full_caption}}}",
            rf"\label{{tab:{label}}}",
            *_latex_tabular(grid, rows),
            rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {notes}}}",
            r"\end{table}",
        ]
        if len(floats) > 1:
            lines.append(r"\clearpage")
    return "\n".join(lines) + "\n"


def _latex_tabular(grid: Grid, rows: list[list[str]]) -> list[str]:
    """The lines that set these `rows`, in a size and with columns that suit the whole grid."""
    widths = [max(map(len, column)) for column in zip(grid.header, *grid.rows, strict=True)]
    size = r"\small" if sum(widths) <= MAX_TABLE_WIDTH else r"\tiny\setlength{\tabcolsep}{2pt}"
    columns = "".join(map(_latex_column, widths, _alignments(grid)))
    return [
        size,
        rf"\begin{{tabular}}{{{columns}}}",
        r"\toprule",
        _latex_row(grid.header),
        r"\midrule",
        *map(_latex_row, rows),
        r"\bottomrule",
        r"\end{tabular}",
    ]


def _latex_column(width: int, alignment: str) -> str:
    if width > MAX_COLUMN_WIDTH:
        return r"p{0.27\linewidth}"
    return "l" if alignment == "left" else "r"


def _latex_row(cells: list[str]) -> str:
    return " & ".join(map(_latex_cell, cells)) + r" \\"


def _latex_cell(cell: str) -> str:
    text = latex_text(cell)
    return rf"\textbf{{{text}}}" if isinstance(cell, Bold) else text


def _alignments(grid: Grid) -> list[str]:
    n_columns = len(grid.header)
    return ["left" if column < grid.n_text_columns else "right" for column in range(n_columns)]
