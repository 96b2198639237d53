"""A spreadsheet with a row for each table: `stack_1 …`, `prize_1 …`, and perhaps `bet`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import polars as pl

from oddsbase.errors import InputError
from oddsbase.readers.amounts import decimal_mark, parse_amount
from oddsbase.readers.sheets import (
    SEPARATORS,
    Row,
    column_name,
    find_separator,
    is_total,
    split_rows,
)
from oddsbase.readers.text import MAX_FILE_BYTES, read_text

MAX_TABLES = 500_000

_NUMBERED = re.compile(r"(stack|prize)_?0*([1-9]\d{0,3})")
_EMPTY = {"", "-", "–", "na", "n/a", "#n/a", "null", "none", "nan", "\\n"}


class SheetTable(NamedTuple):
    stacks: dict[int, Fraction]
    """By seat, from 1. An empty seat is left out."""
    prizes: list[Fraction]
    bet: Fraction | None


@dataclass(frozen=True)
class Sheet:
    rows: pl.DataFrame
    """Every column of the file, as it was."""
    stack_columns: list[str]
    prize_columns: list[str]
    bet_column: str | None
    faults: dict[int, str]
    """Why a row can't be trusted, by its index."""
    likely_mark: str | None

    def tables(self) -> Iterator[SheetTable | InputError]:
        """Each row's table, or why it can't be read."""
        columns = [*self.stack_columns, *self.prize_columns, *filter(None, [self.bet_column])]
        rows = [[_text(cell) for cell in row] for row in self.rows.select(columns).iter_rows()]
        mark = decimal_mark({cell for row in rows for cell in row}, self.likely_mark)
        for index, row in enumerate(rows):
            try:
                if index in self.faults:
                    raise InputError(self.faults[index])
                yield self._table(dict(zip(columns, row, strict=True)), mark)
            except InputError as error:
                yield error

    def _table(self, cells: dict[str, str], mark: str | None) -> SheetTable:
        def amount(column: str | None, what: str) -> Fraction | None:
            if column is None or cells[column].lower() in _EMPTY:
                return None
            try:
                return parse_amount(cells[column], what, mark, percent=what == "prize")
            except InputError as error:
                raise InputError(f"{column}: {error}") from error

        seats = enumerate((amount(column, "stack") for column in self.stack_columns), start=1)
        stacks = {seat: stack for seat, stack in seats if stack is not None}
        prizes = [amount(column, "prize") or Fraction(0) for column in self.prize_columns]
        paid = (column for column, prize in zip(self.prize_columns, prizes, strict=True) if prize)
        if len({cells[column].endswith("%") for column in paid}) > 1:
            raise InputError("Give every prize as a percentage, or none.")
        return SheetTable(stacks, prizes, amount(self.bet_column, "bet"))


def read_sheet(path: Path) -> Sheet:
    faults: dict[int, str] = {}
    likely_mark = None
    if path.suffix.lower() == ".parquet":
        rows = _read_parquet(path)
    else:
        text = read_text(path)
        rows, faults = _read_delimited(path, text)
        if find_separator(text) == ";" and "," not in text:
            likely_mark = ","
    stacks, prizes = (_numbered(path, rows.columns, kind) for kind in ("stack", "prize"))
    if len(stacks) < 2:
        raise _no_header(path)
    bets = [
        name for name in rows.columns if re.fullmatch("bet(_size)?(_again)*", column_name(name))
    ]
    if len(bets) > 1:
        raise InputError(f"{path} has two columns for the bet. Rename one of them.")
    return Sheet(rows, stacks, prizes, bets[0] if bets else None, faults, likely_mark)


def _read_parquet(path: Path) -> pl.DataFrame:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise InputError(f"{path} is larger than the limit of {MAX_FILE_BYTES // 2**20} MB.")
        scan = pl.scan_parquet(path.absolute(), glob=False)
        _require_room(path, scan.select(pl.len()).collect().item())
        return scan.collect()
    except OSError as error:
        raise InputError(f"Can't read {path}: {error.strerror or error}.") from error
    except pl.exceptions.PolarsError as error:
        raise InputError(f"{path} isn't a Parquet file that can be read. Save it again.") from error


def _read_delimited(path: Path, text: str) -> tuple[pl.DataFrame, dict[int, str]]:
    _require_room(path, text.count("\n") - 1)
    header, body = _header_and_body(path, text)
    width = max(i for i, cell in enumerate(header.cells) if cell) + 1
    names: list[str] = []
    for index, cell in enumerate(header.cells):
        name = cell or f"column_{index + 1}"
        while name in names:
            name += "_again"
        names.append(name)
    faults = {
        index: f"The row has more cells than the header ({', '.join(row.cells[len(names) :])}). "
        "Put quotes round any amount that has commas."
        for index, row in enumerate(body)
        if any(row.cells[len(names) :])
    }
    if len(body) > 1 and is_total(next(filter(None, body[-1].cells))):
        faults[len(body) - 1] = "A row of totals is not a table."
    columns = {
        name: [row.cells[i] or None if i < len(row.cells) else None for row in body]
        for i, name in enumerate(names)
    }
    used = {name: x for i, (name, x) in enumerate(columns.items()) if i < width or any(x)}
    return pl.DataFrame(used, schema=dict.fromkeys(used, pl.String)), faults


def _header_and_body(path: Path, text: str) -> tuple[Row, list[Row]]:
    for separator in (None, *SEPARATORS):
        rows = split_rows(text, separator)
        for index, row in enumerate(rows):
            if sum(bool(_NUMBERED.fullmatch(column_name(cell))) for cell in row.cells) >= 2:
                return row, [later for later in rows[index + 1 :] if later.cells != row.cells]
    raise _no_header(path)


def _numbered(path: Path, columns: Sequence[str], kind: str) -> list[str]:
    matches = ((_NUMBERED.fullmatch(column_name(x).removesuffix("_again")), x) for x in columns)
    found = sorted((int(match[2]), name) for match, name in matches if match and match[1] == kind)
    if [number for number, _ in found] != list(range(1, len(found) + 1)):
        raise InputError(
            f"{path} has {kind} columns numbered {', '.join(str(number) for number, _ in found)}. "
            "Number them from 1, with no gap and no repeat."
        )
    return [name for _, name in found]


def _no_header(path: Path) -> InputError:
    return InputError(
        f"{path} needs columns headed stack_1, stack_2, … and prize_1, prize_2, …. "
        "For one table with a row for each player, use --file."
    )


def _require_room(path: Path, tables: int) -> None:
    if tables > MAX_TABLES:
        raise InputError(f"{path} has more than the limit of {MAX_TABLES:,} rows. Split it.")


def _text(cell: object) -> str:
    """A cell as text. A number's decimals are padded, so that they can't pass for thousands."""
    if isinstance(cell, float | Decimal):
        text = f"{Decimal(str(cell)):f}"
        return f"{text}000" if "." in text else text
    return "" if cell is None else str(cell).strip()
