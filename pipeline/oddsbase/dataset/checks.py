"""Checks on a table's rows: those that every table shares, then its own invariants."""

from collections.abc import Iterator
from typing import Any

import polars as pl

from oddsbase.tables.declare import Invariant, Table


def first_fault(table: Table[Any], rows: pl.DataFrame) -> str | None:
    """What is wrong with one unit's rows, if anything."""
    if rows.schema != table.schema:
        return f"its columns are {dict(rows.schema)}, not {dict(table.schema)}"
    invariants = [*_shared_invariants(table), *table.invariants]
    verdicts = rows.select(
        rule.holds.all(ignore_nulls=False).alias(str(i)) for i, rule in enumerate(invariants)
    )
    for rule, holds in zip(invariants, verdicts.row(0), strict=True):
        if not holds:
            key = [column.name for column in table.key]
            where = rows.filter(~rule.holds.fill_null(False)).select(key).head(1).to_dicts()
            place = ", ".join(f"{name}={value}" for row in where for name, value in row.items())
            return f'the invariant "{rule.claim}" fails at {place or "a unit with no rows"}'
    return None


def _shared_invariants(table: Table[Any]) -> Iterator[Invariant]:
    for column in table.columns:
        value = pl.col(column.name)
        if not column.nullable:
            yield Invariant(f"{column.name} is never null", value.null_count() == 0)
        if column.type == "number":
            yield Invariant(f"{column.name} is finite", value.is_finite().fill_null(True))
    rises = pl.lit(False)
    for column in reversed(table.key):
        value = pl.col(column.name)
        rises = (value > value.shift()) | ((value == value.shift()) & rises)
    yield Invariant("keys are sorted and unique", rises.fill_null(True))
