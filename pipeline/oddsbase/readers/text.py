"""A user's file as text, as TOML, or as the typed cells of an `.xlsx` workbook."""

import io
import re
import tomllib
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

from oddsbase.errors import InputError

MAX_FILE_BYTES = 64 * 2**20
MAX_CELLS = 50_000_000
MAX_DEPTH = 100
TOO_DEEP = "it is nested too deeply. Keep only the values to be read."

_ENCODINGS = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]


class TypedNumber(str):
    """A number from a workbook, Parquet or a literal: `1.125` is never 1,125."""


def cell_text(value: object, unit: str = "") -> str:
    if not isinstance(value, float | Decimal):
        return "" if value is None else str(value).strip()
    text = f"{Decimal(str(value)):f}"
    return TypedNumber((text.rstrip("0").rstrip(".") if "." in text else text) + unit)


def read_bytes(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror}.") from error
    if len(raw) > MAX_FILE_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
    return raw


def decoded(raw: bytes, path: Path) -> str:
    """The text, with every line ending in a plain newline."""
    import chardet

    encoding = chardet.detect(raw, include_encodings=_ENCODINGS, max_bytes=MAX_FILE_BYTES)
    try:
        text = raw.decode(encoding["encoding"] or "")
    except (LookupError, UnicodeError) as error:
        raise InputError(f"{path} isn't text in a known encoding. Save it as UTF-8.") from error
    return text.lstrip("\ufeff").replace("\r\n", "\n").replace("\r", "\n")


def read_text(path: Path) -> str:
    return decoded(read_bytes(path), path)


@contextmanager
def error_location(place: object) -> Iterator[None]:
    """Put a file or a line before the message of an error: `a.csv, line 3: …`."""
    try:
        yield
    except InputError as error:
        link = "," if re.match(r"line \d", str(error)) else ":"
        raise InputError(f"{place}{link} {error}" if place else str(error)) from error


def read_toml(path: Path) -> dict[str, Any]:
    text = read_text(path)
    with error_location(path):
        return parse_toml(text)


def parse_toml(text: str) -> dict[str, Any]:
    # tomllib takes quadratic time and memory over a key such as a.a.a.…
    if re.search(rf"(?m)^(?:[^.=#\n]*+\.){{{MAX_DEPTH}}}", text):
        raise InputError(TOO_DEEP)
    try:
        return tomllib.loads(text)
    except RecursionError as error:
        raise InputError(TOO_DEEP) from error
    except ValueError as error:
        raise InputError(f"it isn't valid TOML: {error}.") from error


def first_worksheet(raw: bytes) -> tuple[dict[int, tuple[str, ...]], list[str]]:
    """The first sheet that is visible and has cells, by row number, and the later sheets' names."""
    import openpyxl

    try:
        parts = zipfile.ZipFile(io.BytesIO(raw)).infolist()
        if sum(part.file_size for part in parts) > 4 * MAX_FILE_BYTES:
            raise InputError("it is past a workbook's limit of size. Save its sheet as CSV.")
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions
            book = openpyxl.load_workbook(io.BytesIO(raw), read_only=True, data_only=True)
            sheets = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
            for index, sheet in enumerate(sheets):
                if cells := _cells(sheet):
                    return cells, [later.title for later in sheets[index + 1 :]]
    except InputError:
        raise
    except Exception as error:  # openpyxl lets through whatever a damaged part causes
        raise InputError("it isn't an .xlsx workbook that can be read. Save it as CSV.") from error
    return {}, []


def _cells(sheet: Any) -> dict[int, tuple[str, ...]]:
    sheet.reset_dimensions()  # some programs state them wrongly
    rows, width = {}, 1
    for number, row in enumerate(sheet.rows, 1):
        width = max(width, len(row))
        if number * width > MAX_CELLS or number > 2**20:
            limit = f"a worksheet's limit of {MAX_CELLS:,} cells"
            raise InputError(f"line {number} is past {limit}. Delete stray cells, or save as CSV.")
        if row and any(cells := tuple(map(_shown, row))):
            rows[number] = cells
    return {number: cells + ("",) * (width - len(cells)) for number, cells in rows.items()}


def _shown(cell: Any) -> str:
    if type(cell.value) not in (int, float):
        return cell_text(cell.value)
    number = Decimal(f"{cell.value:.15g}")  # the digits that a spreadsheet shows
    is_percent = cell.number_format.endswith("%") and not cell.number_format.endswith("\\%")
    return cell_text(100 * number, "%") if is_percent else cell_text(number)
