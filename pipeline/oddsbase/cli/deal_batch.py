"""`oddsbase deal --batch`: price every row of a sheet, and write it back with more columns."""

import csv
import re
import time
from collections.abc import Sequence
from fractions import Fraction
from pathlib import Path

import polars as pl

from oddsbase.cli.deal_terms import Terms
from oddsbase.cli.output import Output
from oddsbase.cli.ruin_options import ACCURACY_COLUMNS
from oddsbase.errors import InputError
from oddsbase.files import csv_text, replacing
from oddsbase.progress import notice
from oddsbase.readers.batch import Sheet, SheetTable, read_sheet
from oddsbase.ruin.request import check_sampling, checked_model

OK = "ok"

_SHARES = ("ruin_equity", "icm_equity", "chip_chop")
_PROGRESS_SECONDS = 10

Cells = dict[str, object]


def price_sheet(source: Path, terms: Terms, output: Output) -> None:
    _check_options(source, output.file, terms)
    sheet = read_sheet(source)
    if not sheet.prize_columns and terms.prizes is None:
        raise InputError(
            f"{source} has no columns prize_1, prize_2, …. Add them, or give --prizes."
        )
    if sheet.prize_columns and terms.prizes is not None:
        raise InputError(f"{source} has its own prizes, so leave out --prizes.")
    seats = range(1, len(sheet.stack_columns) + 1)
    added = [*(f"{kind}_{seat}" for kind in _SHARES for seat in seats), *ACCURACY_COLUMNS, "status"]
    kept = _without_clashes(sheet.rows, added)
    if output.file is None or output.format not in ("csv", "parquet"):
        priced = _priced(sheet, terms)
        output.rows([*kept.columns, *added], _joined(kept, priced, added))
    else:
        with replacing(output.file) as temporary:
            priced = _priced(sheet, terms)
            write = _write_csv if output.format == "csv" else _write_parquet
            write(temporary, kept, priced, added)
    bad = sum(cells["status"] != OK for cells in priced)
    why = f" The status column says what is wrong with the other {bad:,}." if bad else ""
    notice(f"Priced {len(priced) - bad:,} of {len(priced):,} tables.{why}")


def _check_options(source: Path, output: Path | None, terms: Terms) -> None:
    """Refuse at once what would spoil every row."""
    checked_model(terms.model, terms.bet)
    check_sampling(terms.error, terms.seed)
    if terms.round_to == 0:
        raise InputError("--round-to must be more than 0, such as 0.01 or 100.")
    if output and output.exists() and source.exists() and output.samefile(source):
        raise InputError(f"--output would overwrite {source}. Give it another name.")


def _priced(sheet: Sheet, terms: Terms) -> list[Cells]:
    tables = list(sheet.tables())
    priced: list[Cells] = [{"status": str(table)} for table in tables]
    readable = [(i, table) for i, table in enumerate(tables) if isinstance(table, SheetTable)]
    # Tables with the same total of bets share a solved chain, so they are priced together.
    readable.sort(key=lambda x: float(sum(x[1].stacks.values()) / (x[1].bet or terms.bet)))
    reported = time.monotonic()
    for done, (index, table) in enumerate(readable):
        priced[index] = _price(table, terms)
        if time.monotonic() - reported > _PROGRESS_SECONDS:
            notice(f"{done + 1:,} of {len(readable):,} tables…")
            reported = time.monotonic()
    return priced


def _price(table: SheetTable, terms: Terms) -> Cells:
    prizes: Sequence[Fraction] = terms.prizes.amounts if terms.prizes else table.prizes
    bet = terms.bet if table.bet is None else table.bet
    try:
        result = terms.price(list(table.stacks.values()), prizes, bet)
    except InputError as error:
        return {"status": str(error)}
    cells: Cells = {
        f"{kind}_{seat}": getattr(share, kind)
        for seat, share in zip(table.stacks, result.shares, strict=True)
        for kind in _SHARES
    }
    how = result.method, max(x.uncertainty for x in result.shares), result.uncertainty_kind
    return cells | dict(zip(ACCURACY_COLUMNS, how, strict=True)) | {"status": OK}


def _without_clashes(rows: pl.DataFrame, added: Sequence[str]) -> pl.DataFrame:
    """An earlier run's columns are replaced. Any other column with one of our names is renamed."""
    if {"ruin_equity_1", "icm_equity_1", "status"} <= set(rows.columns):
        return rows.drop(added, strict=False)
    for name in [name for name in rows.columns if name.lower() in added]:
        renamed = f"{name}_given"
        while renamed in rows.columns:
            renamed += "_again"
        notice(f"Your column {name} is kept as {renamed}.")
        rows = rows.rename({name: renamed})
    return rows


def _joined(kept: pl.DataFrame, priced: list[Cells], added: Sequence[str]) -> list[list[object]]:
    rows = zip(kept.iter_rows(), priced, strict=True)
    return [[*row, *map(cells.get, added)] for row, cells in rows]


def _write_csv(path: Path, kept: pl.DataFrame, priced: list[Cells], added: list[str]) -> None:
    header: list[object] = [*kept.columns, *added]
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, lineterminator="\n").writerows(
            [csv_text(cell) if isinstance(cell, str) else cell for cell in row]
            for row in [header, *_joined(kept, priced, added)]
        )


def _write_parquet(path: Path, kept: pl.DataFrame, priced: list[Cells], added: list[str]) -> None:
    def column(name: str) -> pl.Series:
        texts = [None if cells.get(name) is None else str(cells[name]) for cells in priced]
        is_text = name in ("method", "uncertainty_kind", "status")
        return pl.Series(name, texts, pl.String).cast(pl.String if is_text else pl.Float64)

    pl.DataFrame([*map(_typed, kept), *map(column, added)]).write_parquet(path, compression="zstd")


def _typed(column: pl.Series) -> pl.Series:
    """A column of text as numbers, if that loses nothing, such as an identifier's leading zeros."""
    if column.dtype == pl.String and (texts := column.drop_nulls().to_list()):
        for pattern, kind in (
            (r"0|-?[1-9]\d{0,17}", pl.Int64()),
            (r"-?(0|[1-9]\d{0,12})(\.\d\d?)?", pl.Float64()),
        ):
            if all(re.fullmatch(pattern, text, re.ASCII) for text in texts):
                return column.cast(kind)
    return column
