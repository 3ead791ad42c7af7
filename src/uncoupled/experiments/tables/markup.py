"""A table as Markdown, LaTeX or plain text. Whatever a cell holds stays text."""

import re

from uncoupled.experiments.tables.table import Bold, Table

LATEX_ROWS = 40  # A float cannot break across pages.
LATEX = {
    **{character: f"\\{character}" for character in "&%$#_{}"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "|": r"\textbar{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", '"': "''", "`": r"\`{}", "–": "--", "−": "$-$"},
    **{
        "≤": r"$\le$",
        "≥": r"$\ge$",
        "≈": r"$\approx$",
        "√": r"$\surd$",
        "′": "$'$",
        "⁺": "$^+$",
        "⁻": "$^-$",
    },
    **{
        "λ": r"$\lambda$",
        "χ": r"$\chi$",
        "σ": r"$\sigma$",
        "φ": r"$\varphi$",
        "θ": r"$\theta$",
        "₁": "$_1$",
        "₂": "$_2$",
    },
}


def markdown_text(text: str) -> str:
    escaped = re.sub(r"[\\`*|\[\]$~]|(?<![^\W_])_|_(?![^\W_])", r"\\\g<0>", " ".join(text.split()))
    return escaped.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")


def latex_text(text: str) -> str:
    """pdfLaTeX stops at most characters beyond Latin-1, so those show as their code points."""
    return "".join(
        LATEX.get(
            c,
            c
            if c.isascii() or ("À" <= c <= "ÿ" and c not in "ÐðÞþ") or c in "±½¼²·"
            else f"(U+{ord(c):04X})",
        )
        for c in " ".join(text.split())
    )


def to_markdown(table: Table) -> str:
    def line(cells: list[str]) -> str:
        texts = (f"**{markdown_text(c)}**" if isinstance(c, Bold) else markdown_text(c) for c in cells)
        return f"| {' | '.join(texts)} |"

    rule = [":--" if column in table.text_columns else "--:" for column in range(len(table.header))]
    lines = "\n".join(map(line, [table.header, rule, *table.rows]))
    return "\n\n".join([lines, *map(markdown_text, table.notes)]) + "\n"


def to_latex(table: Table, caption: str, name: str) -> str:
    """A float to \\input. It needs only the booktabs package."""

    def line(cells: list[str]) -> str:
        texts = (rf"\textbf{{{latex_text(c)}}}" if isinstance(c, Bold) else latex_text(c) for c in cells)
        return " & ".join(texts) + r" \\"

    widths = _widths(table)
    columns = "".join(
        r"p{0.27\linewidth}" if width > 60 else "l" if column in table.text_columns else "r"
        for column, width in enumerate(widths)
    )
    size = r"\small" if sum(widths) < 75 else r"\tiny\setlength{\tabcolsep}{2pt}"
    lines = []
    for start in range(0, len(table.rows) or 1, LATEX_ROWS):
        label = name + f"-{start // LATEX_ROWS + 1}" * bool(start)
        title = rf"\caption{{{latex_text(caption + ' Continued.' * bool(start))}}}"
        lines += [r"\begin{table}[htbp]", r"\centering", title, rf"\label{{tab:{label}}}", size]
        lines += [rf"\begin{{tabular}}{{{columns}}}", r"\toprule", line(table.header), r"\midrule"]
        lines += map(line, table.rows[start : start + LATEX_ROWS])
        lines += [r"\bottomrule", r"\end{tabular}"]
        lines += [
            rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {latex_text(n)}}}" for n in table.notes
        ]
        lines += [r"\end{table}", *[r"\clearpage"] * (len(table.rows) > LATEX_ROWS)]
    return "\n".join(lines) + "\n"


def to_text(table: Table) -> str:
    """For a terminal, with a star in place of bold."""
    widths = _widths(table)

    def line(cells: list[str]) -> str:
        aligned = (
            cell.ljust(width) if column in table.text_columns else cell.rjust(width)
            for column, (cell, width) in enumerate(zip(cells, widths, strict=True))
        )
        stars = ("*" if isinstance(cell, Bold) else " " for cell in cells)
        return "  ".join(text + star for text, star in zip(aligned, stars, strict=True)).rstrip()

    notes = [note.replace("Bold:", "*:") for note in table.notes]
    return "\n".join([*map(line, [table.header, *table.rows]), "", *notes]) + "\n"


def _widths(table: Table) -> list[int]:
    return [max(map(len, column)) for column in zip(table.header, *table.rows, strict=True)]
