"""Rows to standard output, as a table, CSV or JSON, and notices to standard error."""

import math
import sys
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from itertools import chain, islice

from oddsbase.cli.parsing import Format
from oddsbase.files import csv_text
from oddsbase.notation import fraction_text

TABLE_DIGITS = 10


def notice(message: str) -> None:
    print(message, file=sys.stderr)


def print_records(records: Sequence[Mapping[str, object]], format: Format) -> None:
    """Print rows that all have the same keys."""
    columns = list(records[0]) if records else []
    print_rows(columns, ([record[column] for column in columns] for record in records), format)


def print_rows(columns: Sequence[str], rows: Iterable[Sequence[object]], format: Format) -> None:
    """Print rows. CSV and JSON stream, and keep every digit; a table rounds floats."""
    {"table": _print_table, "csv": _print_csv, "json": _print_json}[format](columns, rows)


def _print_json(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    import json

    def encoded(value: object) -> str:
        if isinstance(value, Decimal) and value.is_finite():
            return str(value)  # a JSON number, with all its digits
        if isinstance(value, float) and not math.isfinite(value):
            return f'"{value}"'  # JSON has no such number
        if isinstance(value, Mapping):
            items = (f"{encoded(str(key))}: {encoded(item)}" for key, item in value.items())
            return "{" + ", ".join(items) + "}"
        if isinstance(value, list | tuple):
            return "[" + ", ".join(map(encoded, value)) + "]"
        return json.dumps(value, default=_text)

    opening = "[\n"
    for row in rows:
        sys.stdout.write(f"{opening}  {encoded(dict(zip(columns, row, strict=True)))}")
        opening = ",\n"
    print("[]" if opening == "[\n" else "\n]")


def _print_csv(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    import csv

    writer = csv.writer(sys.stdout, lineterminator="\n")
    rows = iter(rows)
    first = list(islice(rows, 1))  # so that a query that fails has printed nothing
    for row in chain([columns], first, rows):
        writer.writerow(csv_text(cell) if isinstance(cell, str) else _text(cell) for cell in row)


def _print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    # Rich's tables cut digits off to fit the terminal, and these are numbers to be cited.
    body = list(rows)
    aligned = []
    for index, name in enumerate(columns):
        values = [row[index] for row in body]
        cells = [_shown(value) for value in (name, *values)]
        width = max(map(len, cells))
        cells.insert(1, "-" * min(width, 80))
        pad = str.ljust if any(isinstance(v, str | Fraction) for v in values) else str.rjust
        aligned.append([pad(cell, min(width, 200)) for cell in cells])
    for line in zip(*aligned, strict=True):
        print("  ".join(line).rstrip())


def _shown(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.{TABLE_DIGITS}g}"
    # Control characters in a name must not reach the terminal.
    return "".join(c if c.isprintable() else " " for c in _text(value))


def _text(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, bool):
        return str(value).lower()
    return fraction_text(value) if isinstance(value, Fraction) else str(value)
