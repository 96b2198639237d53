"""Rows for eyes."""

from collections.abc import Sequence
from fractions import Fraction
from typing import TextIO

from oddsbase.printing.cells import cell_text

TABLE_DIGITS = 10


def write_table(columns: Sequence[str], body: Sequence[Sequence[object]], stream: TextIO) -> None:
    # Rich's tables cut digits off to fit the terminal, and these are numbers to be cited.
    aligned = []
    for index, name in enumerate(columns):
        values = [row[index] for row in body]
        cells = [_shown(value) for value in (name, *values)]
        width = max(map(len, cells))
        cells.insert(1, "-" * min(width, 80))
        pad = str.ljust if any(isinstance(v, str | Fraction) for v in values) else str.rjust
        aligned.append([pad(cell, min(width, 200)) for cell in cells])
    for line in zip(*aligned, strict=True):
        print("  ".join(line).rstrip(), file=stream)


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.{TABLE_DIGITS}g}"
    # Control characters in a name must not reach the terminal.
    return "".join(c if c.isprintable() else " " for c in cell_text(value))
