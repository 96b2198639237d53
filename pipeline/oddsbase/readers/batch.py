"""Sheets of many tables: a row a table for `deal --batch`, and a row a player for `score`."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import polars as pl

from oddsbase.deals.scoring import FinishedTable
from oddsbase.errors import InputError
from oddsbase.readers import sheets
from oddsbase.readers.amounts import decimal_mark, parse_amounts
from oddsbase.readers.grammar import CHIPS_COLUMN, PRIZE_COLUMN
from oddsbase.readers.prizes import places_in
from oddsbase.readers.sheets import EMPTY, Row, Sheet, plain_name
from oddsbase.readers.text import cell_text, error_location, read_bytes

_NUMBERED = r"(stack|prize) ?(\d{1,4})"
_BATCH_REMEDY = (
    "Head the columns stack_1, stack_2, … and prize_1, prize_2, …. For one table with a row for "
    "each player, use --file"
)
# Each column's own name, and the others that count in a sheet without that one.
_RESULT_COLUMNS = {
    "table": "(table|tournament|event)( id| name)?",
    "stack": CHIPS_COLUMN,
    "place": "finish|(finishing|final) (place|position)",
    "prize": PRIZE_COLUMN,
}


class SheetTable(NamedTuple):
    stacks: dict[int, Fraction]
    """By seat, from 1. An empty seat is left out."""
    prizes: list[Fraction]
    bet: Fraction | None


class Batch(NamedTuple):
    rows: pl.DataFrame
    """Every column of the file, as it was."""
    tables: list[SheetTable | InputError]
    """Each row's table, or why it can't be read."""
    seats: int
    has_prizes: bool


def read_batch(path: Path) -> Batch:
    frame, sheet = _read(path, _NUMBERED, 2, _BATCH_REMEDY)
    with error_location(path):
        stacks, prizes = _numbered(sheet, "stack"), _numbered(sheet, "prize")
        if len(stacks) < 2:
            raise sheet.refusal(_BATCH_REMEDY)
        bet = sheet.column("bet( size)?", "big blind|bb")
    sheets.report_unused(path, sheet.titles, sheet.unused(used := {*stacks, *prizes, bet}))
    mark = decimal_mark({row.cell(x) for row in sheet.body for x in used}, sheet.separator)

    def amounts(row: Row, columns: Sequence[int | None], what: str) -> dict[int, Fraction]:
        """By their number, from 1, without the empty cells."""
        filled = {n: x for n, x in enumerate(columns, 1) if row.cell(x).lower() not in EMPTY}
        texts, names = ([*map(x.cell, filled.values())] for x in (row, sheet.header))
        values = parse_amounts(texts, names, what, mark, "%" if what == "prize" else "")
        return dict(zip(filled, values, strict=True))

    def table(row: Row) -> SheetTable | InputError:
        try:
            sheet.check_width(row)
            if row is sheet.body[-1] and sheet.body[1:] and row.is_total:
                raise InputError("A row of totals is not a table.")
            chips, paid = amounts(row, stacks, "stack"), amounts(row, prizes, "prize")
            money = [paid.get(place + 1, Fraction(0)) for place in range(len(prizes))]
            return SheetTable(chips, money, amounts(row, [bet], "bet").get(1))
        except InputError as error:
            return error

    rows = _text_frame(sheet) if frame is None else frame
    return Batch(rows, [*map(table, sheet.body)], len(stacks), bool(prizes))


def read_results(file: str | os.PathLike[str]) -> list[FinishedTable]:
    """The tables in a CSV, Parquet or Excel file whose columns include table, stack, place, prize.

    A table's rows needn't be together. An empty prize is 0, below the last place paid.
    """
    path, names = Path(file), "|".join([*_RESULT_COLUMNS, *_RESULT_COLUMNS.values()])
    _, sheet = _read(path, names, 3, "Give a row for each player, under table,stack,place,prize")

    def finished(name: str, rows: list[Row]) -> FinishedTable:
        if not name:
            raise rows[0].refusal("names no table. Give one in every row.")
        where, chips = [row.where for row in rows], [row.cell(stack) for row in rows]
        money = ["0" if row.cell(prize).lower() in EMPTY else row.cell(prize) for row in rows]
        stacks = parse_amounts(chips, where, "stack", stack_mark, "bb")
        prizes = parse_amounts(money, where, "prize", prize_mark, "%")
        places = [places_in(row, row.cell(place))[0] for row in rows]
        last_paid = max((at for at, won in zip(places, prizes, strict=True) if won), default=0)
        for row, at in zip(rows, places, strict=True):
            if at < last_paid and row.cell(prize).lower() in EMPTY:
                raise row.refusal(f"has no prize, but place {last_paid} has. Give it, or 0.")
        with error_location(f"{where[0]} and its table"):
            return FinishedTable(tuple(stacks), tuple(places), tuple(prizes), str(name))

    with error_location(path):
        table, stack, place, prize = columns = [sheet.column(*x) for x in _RESULT_COLUMNS.items()]
        if None in columns:
            raise sheet.refusal(f"Call one `{[*_RESULT_COLUMNS][columns.index(None)]}`")
        stack_mark = decimal_mark({row.cell(stack) for row in sheet.body}, sheet.separator)
        prize_mark = decimal_mark({row.cell(prize) for row in sheet.body}, sheet.separator)
        by_table, passed_over = defaultdict[str, list[Row]](list), list(sheet.titles)
        sizes = Counter(row.cell(table) for row in sheet.body)
        for row in sheet.body:
            is_alone = sizes[row.cell(table)] == 1 or not row.cell(table)
            is_sum = (is_alone or not row.cell(place)) and row.is_total
            if is_sum or (is_alone and (row.is_remark or not row.has_digit)):
                passed_over.append(row)
            else:
                sheet.check_width(row)
                by_table[row.cell(table)].append(row)
        tables = [finished(name, rows) for name, rows in by_table.items()]
    sheets.report_unused(path, passed_over, sheet.unused(columns))
    return tables


def _read(path: Path, names: str, least: int, remedy: str) -> tuple[pl.DataFrame | None, Sheet]:
    """A Parquet file also gives its own frame."""
    if path.suffix.lower() != ".parquet":
        document = sheets.read_document(path)
        with error_location(path):
            if sheet := document.sheet(names, least):
                return None, sheet
            raise next(document.rows(), Row(1, ())).refusal(f"is not a known header. {remedy}.")
    raw = read_bytes(path)
    with error_location(path):
        try:
            if pl.scan_parquet(raw).select(pl.len()).collect().item() > sheets.MAX_ROWS:
                raise InputError(sheets.TOO_MANY_ROWS)
            frame = pl.read_parquet(raw)
        except pl.exceptions.PolarsError as error:
            raise InputError("it isn't a Parquet file that can be read. Save it again.") from error
    rows = [Row(line, (*map(cell_text, row),)) for line, row in enumerate(frame.iter_rows(), 1)]
    return frame, Sheet(Row(0, tuple(frame.columns)), rows)


def _text_frame(sheet: Sheet) -> pl.DataFrame:
    """The cells as text, under names that differ. Empty columns with no name are dropped."""
    columns: dict[str, list[str | None]] = {}
    for index, cell in enumerate(sheet.header.cells):
        name, values = cell or f"column_{index + 1}", [x.cell(index) or None for x in sheet.body]
        while name in columns:
            name += "_again"
        if cell or any(values):
            columns[name] = values
    return pl.DataFrame(columns, schema=dict.fromkeys(columns, pl.String))


def _numbered(sheet: Sheet, kind: str) -> list[int]:
    matches = enumerate(re.fullmatch(_NUMBERED, plain_name(cell)) for cell in sheet.header.cells)
    found = sorted((int(match[2]), index) for index, match in matches if match and match[1] == kind)
    if [number for number, _ in found] != list(range(1, len(found) + 1)):
        raise sheet.refusal(f"Number the {kind} columns from 1, with no gap and no repeat")
    return [index for _, index in found]
