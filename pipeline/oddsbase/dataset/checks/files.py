"""Check one file: its bytes, its entry in the manifest, its invariants and its equation."""

from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from oddsbase.dataset.checks.fit import Worst, worst_in, worst_of
from oddsbase.dataset.checks.rows import WrongRowsError, checked_units
from oddsbase.dataset.manifest import FileEntry
from oddsbase.dataset.parquet import fingerprint, is_named_for, recognise
from oddsbase.files import sha256_of
from oddsbase.tables.declare import Table

Depth = Literal["bytes", "rows", "proof"]


class Report(NamedTuple):
    file: FileEntry
    problem: str | None
    worst: Worst | None = None
    """The worst residual, or in a proof the worst error."""


def examine(folder: Path, file: FileEntry, table: Table[Any] | None, depth: Depth) -> Report:
    path = folder / file.path
    if problem := _problem_in_bytes(path, file):
        return Report(file, problem)
    report = Report(file, None)
    if depth != "bytes":
        try:
            with pq.ParquetFile(path.absolute()) as parquet:
                _check_extent(parquet, file)
                report = _examine_rows(parquet, file, table, depth) if table else report
        except WrongRowsError as error:
            return Report(file, str(error))
        except (OSError, pa.ArrowException) as error:
            return Report(file, f"unreadable: {error}")
    if report.problem or is_named_for(file, file.sha256):
        return report
    return report._replace(problem="altered: its name holds another hash")


def _problem_in_bytes(path: Path, file: FileEntry) -> str | None:
    if not path.is_file():
        return "missing"
    size = path.stat().st_size
    if size != file.bytes:
        return f"{'cut off' if size < file.bytes else 'too long'}: {size} bytes, not {file.bytes}"
    own = recognise(path)
    if (own.sha256 if own else sha256_of(path)) != file.sha256:
        return "damaged: its SHA-256 isn't the manifest's"
    if own and own != file:
        wrong = (f.name for f in fields(file) if getattr(own, f.name) != getattr(file, f.name))
        return f"misdescribed: its footer and the manifest disagree on {', '.join(wrong)}"
    return None


def _check_extent(parquet: pq.ParquetFile, file: FileEntry) -> None:
    if parquet.metadata.num_rows != file.rows:
        raise WrongRowsError(f"it has {parquet.metadata.num_rows} rows, not {file.rows}")
    if not file.rows:
        return
    key = parquet.schema_arrow.names[: len(file.first_key)]
    first, last = (
        pl.DataFrame(parquet.read_row_group(i, key)) for i in (0, parquet.num_row_groups - 1)
    )
    if [list(first.row(0)), list(last.row(-1))] != [file.first_key, file.last_key]:
        raise WrongRowsError("its range of keys isn't the manifest's")


def _examine_rows(
    parquet: pq.ParquetFile, file: FileEntry, table: Table[Any], depth: Depth
) -> Report:
    names, equation = parquet.schema_arrow.names, table.equation
    is_current = file.fingerprint == fingerprint(table, file.spec)
    invariants = [rule for rule in table.invariants if is_current or not rule.current_only]
    needed = [*(column.name for column in table.key), *(equation.columns if equation else ())]
    if not is_current and names != table.schema.names():
        # Another release's columns. The invariants can't speak of them, but the equation may.
        if equation is None or not {*needed} <= {*names}:
            return Report(file, None)
        table = replace(table, values=tuple(c for c in table.values if c.name in names))
        invariants = []
    groups = (
        pl.DataFrame(parquet.read_row_group(i, None if is_current else table.schema.names()))
        for i in range(parquet.num_row_groups)
    )
    units = checked_units(table, groups, invariants)
    if equation is None:
        for _ in units:
            pass
        return Report(file, None)
    if table.partitioning.unit_key[-1:] == ("total",) and file.covers.totals:
        units = _with_every_total(units, *file.covers.totals[0])
    if equation.whole_file:
        units = iter([pl.concat(units)])
    errors = equation.errors if depth == "proof" else None
    measure = errors or equation.residuals
    worst = worst_of(
        worst_in(table, equation, measure, file.spec, unit) for unit in units if unit.height
    )
    return Report(file, worst.problem(bool(errors)) if worst and worst.fails else None, worst)


def _with_every_total(
    units: Iterable[pl.DataFrame], first: int, last: int
) -> Iterator[pl.DataFrame]:
    totals = set[int]()
    for unit in units:
        totals.update(unit["total"].head(1))
        yield unit
    if len(totals) != last - first + 1 or not all(first <= total <= last for total in totals):
        raise WrongRowsError(f"its totals aren't {first} to {last}, as the manifest says")
