"""Real results, with a row for each player: `table, stack, place, prize`."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

from oddsbase.deals.finishes import FinishedTable
from oddsbase.errors import InputError
from oddsbase.readers.amounts import common_unit, decimal_mark, parse_amount
from oddsbase.readers.frames import cell_text, is_empty, read_parquet, require_room
from oddsbase.readers.sheets import (
    Headed,
    Row,
    column_name,
    is_total,
    say_passed_over,
    sheet_text,
    under_header,
)

# Each column's own name, and what stands in for it in a sheet that doesn't use that.
_HEADS = {
    "table": "table_(id|name|no|number)|(tournament|event)(_id|_name)?",
    "stack": "stacks|chips|chip_counts?",
    "place": "finish|(finishing|final)_(place|position)",
    "prize": "prize_money|payout|winnings|won",
}


def read_results(file: str | os.PathLike[str]) -> list[FinishedTable]:
    """The tables in a CSV, Parquet or Excel file whose columns include table, stack, place, prize.

    A table's rows needn't be together. An empty prize is 0, below the last place paid.
    """
    path = Path(file)
    sheet = _parquet(path) if path.suffix.lower() == ".parquet" else _text(path)
    columns = [_column(path, sheet.header.cells, name) for name in _HEADS]
    table, stack, place, prize = columns
    marks = [
        decimal_mark({row.cell(x) for row in sheet.body}, sheet.likely_mark) for x in (stack, prize)
    ]
    by_table, unused = defaultdict[str, list[Row]](list), list(sheet.titles)
    sizes = Counter(row.cell(table) for row in sheet.body)
    for row in sheet.body:
        is_no_player = not row.cell(place) or sizes[row.cell(table)] == 1
        is_summary = is_no_player and is_total(next(filter(None, row.cells), ""))
        if is_summary or not any(row.cell(x) for x in (stack, place, prize)):
            unused.append(row)
        else:
            by_table[row.cell(table)].append(row)
    say_passed_over(path, unused)

    def player(row: Row) -> tuple[Fraction, int, Fraction]:
        try:
            if any(row.cells[len(sheet.header.cells) :]):
                raise InputError("It has more cells than the header. Quote amounts with commas.")
            if not row.cell(table):
                raise InputError("It names no table. Give the table in every row.")
            won = "0" if is_empty(row.cell(prize)) else row.cell(prize)
            return (
                parse_amount(row.cell(stack), "stack", marks[0], blinds=True),
                _place(row.cell(place)),
                parse_amount(won, "prize", marks[1], percent=True),
            )
        except InputError as error:
            raise InputError(f"{path}, line {row.line}: {error}") from error

    def finished(name: str, rows: list[Row]) -> FinishedTable:
        stacks, places, prizes = zip(*map(player, rows), strict=True)
        last_paid = max((at for at, won in zip(places, prizes, strict=True) if won), default=0)
        for row, at in zip(rows, places, strict=True):
            if at < last_paid and is_empty(row.cell(prize)):
                raise InputError(
                    f"{path}, line {row.line}: Place {at} has no prize, but place {last_paid} has. "
                    "Give it, or 0."
                )
        try:
            common_unit([row.cell(stack) for row in rows], "stack")
            common_unit([row.cell(prize) for row in rows], "prize")
            return FinishedTable(stacks, places, prizes, name)
        except InputError as error:
            raise InputError(f"{path}, from line {rows[0].line}: {error}") from error

    return [finished(name, rows) for name, rows in by_table.items()]


def _text(path: Path) -> Headed:
    text = sheet_text(path)
    require_room(path, text.count("\n") - 1)
    sheet = under_header(text, lambda cells: sum(bool(_named(cells, x)) for x in _HEADS) >= 3)
    if sheet is None:
        raise _no_header(path, "has no header that can be read")
    return sheet


def _parquet(path: Path) -> Headed:
    frame = read_parquet(path)
    rows = [Row(line, (*map(cell_text, row),)) for line, row in enumerate(frame.iter_rows(), 1)]
    return Headed([], Row(0, tuple(frame.columns)), rows, None)


def _named(header: Sequence[str], name: str) -> list[int]:
    names = [column_name(re.sub(r"\(.*\)", "", cell)) for cell in header]
    exact = [index for index, cell in enumerate(names) if cell == name]
    return exact or [index for index, cell in enumerate(names) if re.fullmatch(_HEADS[name], cell)]


def _column(path: Path, header: Sequence[str], name: str) -> int:
    if len(found := _named(header, name)) != 1:
        raise _no_header(path, f"has {len(found) or 'no'} columns for the {name}")
    return found[0]


def _place(text: str) -> int:
    if not (match := re.fullmatch(r"(?i)(?:[#=]|T-?)?(\d{1,9})(?:st|nd|rd|th|\.|[.,]0+)?", text)):
        raise InputError(f"{text[:60]!r} is not a place. Write it like 1 or 1st.")
    return int(match[1])


def _no_header(path: Path, fault: str) -> InputError:
    return InputError(
        f"{path} {fault}. It needs a row for each player, under the heads table, stack, place "
        "and prize."
    )
