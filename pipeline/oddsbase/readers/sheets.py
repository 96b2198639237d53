"""Rows and cells from delimited text, whatever its separator."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass

from oddsbase.errors import InputError

# A comma comes last, since it also stands inside numbers.
SEPARATORS = ("\t", ";", "|", ",")


@dataclass(frozen=True)
class Row:
    line: int
    cells: tuple[str, ...]


def split_rows(text: str, separator: str | None = None) -> list[Row]:
    """The rows that aren't blank, with their cells stripped. Titles and headers are kept."""
    if hint := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):  # as Excel writes it
        separator, text = hint[1], text[hint.end() - 1 :]
    return _split(text, separator or find_separator(text))


def find_separator(text: str) -> str:
    """The separator that splits the most rows into one same number of cells."""
    sample = "\n".join(text.split("\n", 200)[:200])

    def agreeing_rows(separator: str) -> int:
        widths = Counter(len(row.cells) for row in _split(sample, separator))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max(SEPARATORS, key=agreeing_rows)


def column_name(cell: str) -> str:
    """A header cell without its case and punctuation: `Chip Count` is `chip_count`."""
    return re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")


def _split(text: str, separator: str) -> list[Row]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, tuple(cell.strip() for cell in cells)) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} can't be read as a row: {error}.") from error
    return [row for row in rows if any(row.cells)]
