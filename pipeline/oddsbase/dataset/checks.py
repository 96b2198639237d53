"""Checks on a table's rows: those that every table shares, then its own invariants."""

from collections.abc import Iterator, Sequence
from functools import cache
from typing import Any

import polars as pl

from oddsbase.tables.declare import Column, Invariant, Table


def first_fault(table: Table[Any], unit: pl.DataFrame) -> str | None:
    """What is wrong with one unit's rows, if anything."""
    return _first_broken(table, unit, _shared(table.key, table.values) + table.invariants)


def first_fault_in_file(table: Table[Any], rows: pl.DataFrame) -> str | None:
    if rows.schema != table.schema:
        return f"its columns are {dict(rows.schema)}, not {dict(table.schema)}"
    if fault := _first_broken(table, rows, _shared(table.key, table.values)):
        return fault
    faults = (_first_broken(table, unit, table.invariants) for unit in _units(table, rows))
    return next(filter(None, faults), None)


def _units(table: Table[Any], rows: pl.DataFrame) -> Iterator[pl.DataFrame]:
    """Slices of sorted rows, which take no more memory."""
    changes = (pl.col(name) != pl.col(name).shift() for name in table.partitioning.unit_key)
    starts = rows.select(pl.any_horizontal(False, *changes).arg_true()).to_series()
    for start, end in zip([0, *starts], [*starts, rows.height], strict=True):
        yield rows[start:end]


def _first_broken(table: Table[Any], rows: pl.DataFrame, rules: Sequence[Invariant]) -> str | None:
    verdicts = rows.select(
        rule.holds.all(ignore_nulls=False).alias(str(i)) for i, rule in enumerate(rules)
    )
    for rule, verdict in zip(rules, verdicts, strict=True):
        if not verdict.item():
            key = [column.name for column in table.key]
            where = rows.filter(~rule.holds.fill_null(False)).select(key).head(1).to_dicts()
            place = ", ".join(f"{name}={value}" for row in where for name, value in row.items())
            return f'the invariant "{rule.claim}" fails at {place or "a unit with no rows"}'
    return None


@cache
def _shared(key: tuple[Column, ...], values: tuple[Column, ...]) -> tuple[Invariant, ...]:
    rules = []
    for column in key + values:
        value = pl.col(column.name)
        if not column.nullable:
            rules.append(Invariant(f"{column.name} is never null", value.null_count() == 0))
        if column.type == "number":
            rules.append(Invariant(f"{column.name} is finite", value.is_finite().fill_null(True)))
    rises = pl.lit(False)
    for column in reversed(key):
        value = pl.col(column.name)
        rises = (value > value.shift()) | ((value == value.shift()) & rises)
    return (*rules, Invariant("keys are sorted and unique", rises.fill_null(True)))
