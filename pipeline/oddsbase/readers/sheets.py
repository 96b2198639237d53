"""Rows and cells from delimited text, whatever its separator, or from a workbook."""

import csv
import io
import re
import zipfile
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import reduce
from pathlib import Path
from typing import NamedTuple

from oddsbase.errors import InputError
from oddsbase.progress import notice
from oddsbase.readers.text import MAX_FILE_BYTES, decoded, read_bytes

# A comma comes last, since it also stands inside numbers.
SEPARATORS = ("\t", ";", "|", ",")
_TOTAL = re.compile(
    r"((grand|sub|table|chips?)_?)?(totals?|sum|summe|gesamt(summe)?|totale|totaal|overall)"
    r"(_(\d+|of|all|on|the|table|chips?|stacks?|players?|counts?|in|play))*"
    r"|(chips_)?in_play|all(_players|_chips)?"
)
_MOST_NAMED = 8
_MOST_CELLS = 50_000_000


class Row(NamedTuple):
    line: int
    cells: tuple[str, ...]

    def cell(self, index: int | None) -> str:
        return self.cells[index] if index is not None and index < len(self.cells) else ""


class Headed(NamedTuple):
    titles: list[Row]
    header: Row
    body: list[Row]
    """Without blank rows, rules, and repeats of the header."""
    likely_mark: str | None
    """The default for `decimal_mark`: where semicolons part the cells, it is a comma."""


def sheet_text(path: Path, together: Collection[str] = ()) -> str:
    """A file's text. A workbook gives its first sheet, or those named in `together`, with tabs."""
    raw = read_bytes(path)
    if not raw.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        return re.sub(r"(?m)^```\w*$", "", decoded(raw, path))  # as a chat or a README has it
    sheets = _worksheets(raw, path)
    chosen = [name for name in sheets if name.casefold() in together] or list(sheets)[:1]
    if others := [repr(name) for name in sheets if name not in chosen]:
        notice(f"{path}: read the sheet {chosen[0]!r}, and passed over {', '.join(others)}.")
    return "".join(f"{name}\n" * (len(chosen) > 1) + sheets[name] for name in chosen)


def under_header(text: str, is_header: Callable[[Sequence[str]], bool]) -> Headed | None:
    """The sheet that begins at the first header. Runs of spaces may part its cells."""
    aligned = re.sub(r"(?m)^ +|(?<=\S)( {2,})", lambda gap: "\t" if gap[1] else "", text)
    for separator in (find_separator(text), *SEPARATORS, None):
        rows = split_rows(text, separator) if separator else split_rows(aligned, "\t")
        for index, row in enumerate(rows):
            if is_header(row.cells):
                body = [later for later in rows[index + 1 :] if later.cells != row.cells]
                return Headed(rows[:index], row, body, "," if separator == ";" else None)
    return None


def split_rows(text: str, separator: str | None = None) -> list[Row]:
    """The rows that aren't blank or rules, with their cells stripped."""
    if hint := re.match(r'"?sep=(.)"?\n', text, re.IGNORECASE):  # as Excel writes it
        separator, text = hint[1], text[hint.end() - 1 :]
    delimiter = separator or find_separator(text)
    reader = csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True)
    try:
        rows = [Row(reader.line_num, tuple(cell.strip() for cell in cells)) for cells in reader]
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num} can't be read as a row: {error}.") from error
    return [row for row in rows if "".join(row.cells).strip("-=:+")]


def find_separator(text: str) -> str:
    """The separator that splits the most rows into one same number of cells."""
    sample = "\n".join(text.split("\n", 200)[:200])

    def agreeing_rows(separator: str) -> int:
        widths = Counter(len(row.cells) for row in split_rows(sample, separator))
        return max((rows for width, rows in widths.items() if width > 1), default=0)

    return max(SEPARATORS, key=agreeing_rows)


def rejoined(row: Row, index: int, width: int) -> Row:
    """The row in `width` cells, where the commas of an unquoted amount at `index` gave it more."""
    cells = list(row.cells)
    while len(cells) > width and not cells[-1]:
        cells.pop()
    if (extra := len(cells) - width) > 0:
        cells[index : index + extra + 1] = [",".join(cells[index : index + extra + 1])]
        if not re.fullmatch(r"\D*\d{1,3}(,\d{3})+(\.\d+)?\D*", cells[index]):
            raise InputError(f"line {row.line} has more cells than the header has.")
    return Row(row.line, tuple(cells))


def find_column(cells: Sequence[str], patterns: Sequence[str], twice: bool = False) -> int | None:
    """The column whose name fits the earliest pattern. Two alike are refused, unless `twice`."""
    plain = (re.sub(r"\((chips|\$|#)\)$", "", cell).replace("%", "percent") for cell in cells)
    names = list(map(column_name, plain))
    for pattern in patterns:
        found = [index for index, name in enumerate(names) if re.fullmatch(pattern, name)]
        is_tie = found[1:] and (names[found[0]] == names[found[1]] or pattern != patterns[0])
        if is_tie and not twice:
            first, second = (cells[index] for index in found[:2])
            raise InputError(f"two columns, {first!r} and {second!r}, are alike. Keep one.")
        if found:
            return found[0]
    return None


def column_name(cell: str) -> str:
    """A header cell without its case and punctuation: `Chip Count` is `chip_count`."""
    return re.sub(r"[\W_]+", "_", cell.casefold()).strip("_")


def is_total(label: str) -> bool:
    return bool(_TOTAL.fullmatch(column_name(label)))


def say_passed_over(path: Path | str, rows: Iterable[Row]) -> None:
    """Name the unused lines that hold a number."""
    texts = ((row.line, " ".join(" ".join(row.cells).split())) for row in sorted(rows))
    if named := [f"line {line} ({text[:40]!r})" for line, text in texts if re.search(r"\d", text)]:
        notice(f"{path}: passed over {listing(named)}.")


def listing(items: Sequence[str]) -> str:
    more = len(items) - _MOST_NAMED
    return ", ".join(items[:_MOST_NAMED]) + (f", and {more:,} more" if more > 0 else "")


def _worksheets(raw: bytes, path: Path) -> dict[str, str]:
    """Each sheet that has something in it, as lines with tabs."""
    import fastexcel
    import polars as pl

    try:
        if raw.startswith(b"PK") and _is_too_large(zipfile.ZipFile(io.BytesIO(raw))):
            raise InputError(f"{path} is past a workbook's limits. Save its sheet as CSV.")
        frames = pl.read_excel(
            raw,
            sheet_id=0,
            has_header=False,
            infer_schema_length=0,
            read_options={"skip_rows": 0},
            drop_empty_rows=False,
            raise_if_empty=False,
        )
    except (zipfile.BadZipFile, fastexcel.FastExcelError, pl.exceptions.PolarsError) as error:
        raise InputError(f"{path} isn't a workbook that can be read. Save it as CSV.") from error
    # A fourth decimal keeps the number 1.125 from passing for thousands.
    padded = pl.all().cast(pl.String).str.replace(r"^(\d{1,3}\.\d\d[1-9])$", "${1}0")
    return {
        name: frame.select(padded).write_csv(separator="\t", include_header=False)
        for name, frame in frames.items()
        if not frame.is_empty()
    }


def _is_too_large(book: zipfile.ZipFile) -> bool:
    """A sheet is loaded as a full rectangle, so one far cell costs as much as a full sheet."""
    for part in book.infolist():
        with book.open(part) as file:
            corner = re.search(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', file.read(4096))
        columns = reduce(lambda n, letter: 26 * n + letter - 64, corner[1], 0) if corner else 0
        if corner and columns * int(corner[2]) > _MOST_CELLS:
            return True
    return sum(part.file_size for part in book.infolist()) > 8 * MAX_FILE_BYTES
