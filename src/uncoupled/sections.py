"""A summary is laid out as headings, with a few lines of text beside each."""

from collections.abc import Iterable

Section = tuple[str, list[str]]
"""A heading and its lines. A section with no lines is left out."""

HEADING_WIDTH = 13


def format_sections(sections: Iterable[Section]) -> str:
    """The sections as one text, with the headings in a column of their own."""
    rows = []
    for heading, lines in sections:
        for number, line in enumerate(lines):
            label = heading if number == 0 else ""
            rows.append(f"{label:<{HEADING_WIDTH}}{line}")
    return "\n".join(rows)


def rounded(value: float, digits: int = 3) -> str:
    """A number to a few significant digits. A large one is rounded only to a whole number."""
    if 10 ** (digits - 1) <= abs(value) < 1e15:
        return f"{value:,.0f}"
    return f"{value:.{digits}g}"
