"""Checks on a table's rows: those that every table shares, then its own invariants."""

import math
from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import polars as pl

from oddsbase.tables.declare import Column, Invariant, Table

Verdicts = list[tuple[Invariant, pl.Expr]]
"""Each invariant, with the expression for whether it holds on every row."""


class WrongRowsError(Exception):
    """Says what is wrong with a file's rows."""


def first_fault(tables: Sequence[Table[Any]], unit: pl.DataFrame) -> str | None:
    """What is wrong with one unit's rows, which hold the columns of all these tables."""
    columns, invariants = _rules_of(*tables)
    return _first_in_shape(tables[0], unit, columns) or _first_broken(tables[0], unit, invariants)


def checked_units(
    table: Table[Any], batches: Iterable[pl.DataFrame], invariants: Sequence[Invariant]
) -> Iterator[pl.DataFrame]:
    """A file's units in order, each once it has passed. Only a batch is in memory at a time."""

    def passed(rows: pl.DataFrame) -> pl.DataFrame:
        if fault := _first_broken(table, rows, verdicts):
            raise WrongRowsError(fault)
        return rows

    unit_key, verdicts = table.partitioning.unit_key, _verdicts(invariants)
    begins_unit = pl.any_horizontal(False, *(pl.col(c) != pl.col(c).shift() for c in unit_key))
    unit = pl.DataFrame(schema=table.schema)
    for batch in batches:
        if batch.schema != table.schema:
            raise WrongRowsError(f"its columns are {dict(batch.schema)}, not {dict(table.schema)}")
        rows, seam = pl.concat([unit, batch]), max(unit.height - 1, 0)
        if fault := _first_in_shape(table, rows[seam:], table.columns):
            raise WrongRowsError(fault)
        starts = rows[seam:].select(begins_unit.arg_true()).to_series() + seam
        last = max(starts, default=0)
        have_passed = len(starts) > 1 and _all_hold(rows[:last], unit_key, verdicts)
        for start, end in pairwise([0, *starts]):
            yield rows[start:end] if have_passed else passed(rows[start:end])
        unit = rows[last:]
    yield passed(unit)


def state_text(table: Table[Any], rows: pl.DataFrame) -> str:
    """The key of the first row, such as `total=9, stack_1=5`."""
    return ", ".join(f"{c.name}={rows.item(0, c.name)}" for c in table.key if rows.height)


def _first_in_shape(table: Table[Any], rows: pl.DataFrame, columns: Iterable[Column]) -> str | None:
    """What every table promises. It runs on each unit of a build, so it avoids polars' planner."""
    for column in columns:
        values = rows.get_column(column.name)
        if values.has_nulls() and not column.nullable:
            return _fault(table, f"{column.name} is never null", rows.filter(values.is_null()))
        # Finite values can overflow a sum, but no other kind can leave it finite.
        is_doubted = column.type == "number" and not math.isfinite(values.sum())
        if is_doubted and not (finite := values.is_finite()).all():
            return _fault(table, f"{column.name} is finite", rows.filter(~finite))
    rises: Any = False
    for column in reversed(table.key):
        key = rows.get_column(column.name)
        order = (key.rank("dense") if column.type == "string" else key).to_numpy()
        rises = (order[1:] > order[:-1]) | ((order[1:] == order[:-1]) & rises)
    if table.key and not rises.all():
        return _fault(table, "keys are sorted and unique", rows[int(rises.argmin()) + 1])
    return None


def _first_broken(table: Table[Any], rows: pl.DataFrame, verdicts: Verdicts) -> str | None:
    for (rule, _), verdict in zip(verdicts, rows.select(e for _, e in verdicts), strict=True):
        if not verdict.item():
            return _fault(table, rule.claim, rows.filter(~rule.holds.fill_null(False)))
    return None


def _all_hold(units: pl.DataFrame, unit_key: Sequence[str], verdicts: Verdicts) -> bool:
    """In one query, since planning one for each small unit costs ten times its work."""
    try:
        found = units.group_by(unit_key).agg(e for _, e in verdicts).drop(unit_key)
    except pl.exceptions.PolarsError:  # a plugin's invariant may not work in groups
        return False
    return all(column.all(ignore_nulls=False) for column in found)


def _fault(table: Table[Any], claim: str, rows: pl.DataFrame) -> str:
    return f'the invariant "{claim}" fails at {state_text(table, rows) or "a unit with no rows"}'


def _verdicts(rules: Iterable[Invariant]) -> Verdicts:
    return [(r, r.holds.all(ignore_nulls=False).alias(str(i))) for i, r in enumerate(rules)]


@cache
def _rules_of(*tables: Table[Any]) -> tuple[list[Column], Verdicts]:
    """Each column and invariant once, however many of the tables have it."""
    columns = dict.fromkeys(column for table in tables for column in table.columns)
    rules = (rule for table in tables for rule in table.invariants)
    distinct = {(rule.claim, rule.holds.meta.serialize()): rule for rule in rules}
    return list(columns), _verdicts(distinct.values())
