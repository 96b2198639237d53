"""A spreadsheet with a row for each table: `stack_1 …`, `prize_1 …`, and perhaps `bet`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import NamedTuple

import polars as pl

from oddsbase.errors import InputError
from oddsbase.progress import notice
from oddsbase.readers.amounts import common_unit, decimal_mark, parse_amount
from oddsbase.readers.frames import cell_text, is_empty, read_parquet, require_room
from oddsbase.readers.sheets import (
    Row,
    column_name,
    is_total,
    say_passed_over,
    sheet_text,
    under_header,
)

_NUMBERED = re.compile(r"(stack|prize)_?0*([1-9]\d{0,3})")
_BOUNTY = re.compile(r"(.*_)?(bount(y|ies)|knock_?outs?|p?ko)(_.*|\d+)?")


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
        rows = [[cell_text(cell) for cell in row] for row in self.rows.select(columns).iter_rows()]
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
            if column is None or is_empty(cells[column]):
                return None
            try:
                return parse_amount(cells[column], what, mark, percent=what == "prize")
            except InputError as error:
                raise InputError(f"{column}: {error}") from error

        seats = enumerate((amount(column, "stack") for column in self.stack_columns), start=1)
        stacks = {seat: stack for seat, stack in seats if stack is not None}
        prizes = [amount(column, "prize") or Fraction(0) for column in self.prize_columns]
        common_unit([cells[column] for column in self.prize_columns], "prize")
        return SheetTable(stacks, prizes, amount(self.bet_column, "bet"))


def read_sheet(path: Path) -> Sheet:
    faults: dict[int, str] = {}
    likely_mark = None
    if path.suffix.lower() == ".parquet":
        rows = read_parquet(path)
    else:
        text = sheet_text(path)
        require_room(path, text.count("\n") - 1)
        if (found := under_header(text, _is_header)) is None:
            raise _no_header(path)
        say_passed_over(path, found.titles)
        (rows, faults), likely_mark = _frame(found.header, found.body), found.likely_mark
    stacks, prizes = (_numbered(path, rows.columns, kind) for kind in ("stack", "prize"))
    if len(stacks) < 2:
        raise _no_header(path)
    bets = [
        name for name in rows.columns if re.fullmatch("bet(_size)?(_again)*", column_name(name))
    ]
    if len(bets) > 1:
        raise InputError(f"{path} has two columns for the bet. Rename one of them.")
    if bounties := [name for name in rows.columns if _BOUNTY.fullmatch(column_name(name))]:
        notice(f"{path}: the prices ignore {', '.join(map(repr, bounties))}.")
    return Sheet(rows, stacks, prizes, bets[0] if bets else None, faults, likely_mark)


def _is_header(cells: Sequence[str]) -> bool:
    return sum(bool(_NUMBERED.fullmatch(column_name(cell))) for cell in cells) >= 2


def _frame(header: Row, body: Sequence[Row]) -> tuple[pl.DataFrame, dict[int, str]]:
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
