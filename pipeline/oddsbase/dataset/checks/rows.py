"""Checks on a table's rows: those that every table shares, then its own invariants."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import pairwise
from typing import Any

import polars as pl

from oddsbase.tables.declare import Invariant, Table


class WrongRowsError(Exception):
    """Says what is wrong with a file's rows."""


def first_fault(tables: Sequence[Table[Any]], unit: pl.DataFrame) -> str | None:
    """What is wrong with one unit's rows, which hold the columns of all these tables."""
    return _first_broken(tables[0], unit, _rules_of(*tables))


def checked_units(
    table: Table[Any], batches: Iterable[pl.DataFrame], invariants: Sequence[Invariant]
) -> Iterator[pl.DataFrame]:
    """A file's units in order, each once it has passed. Only one is in memory at a time."""

    def passed(rows: pl.DataFrame, rules: Sequence[Invariant]) -> pl.DataFrame:
        if fault := _first_broken(table, rows, rules):
            raise WrongRowsError(fault)
        return rows

    unit_key = table.partitioning.unit_key
    begins_unit = pl.any_horizontal(False, *(pl.col(c) != pl.col(c).shift() for c in unit_key))
    unit = pl.DataFrame(schema=table.schema)
    for batch in batches:
        if batch.schema != table.schema:
            raise WrongRowsError(f"its columns are {dict(batch.schema)}, not {dict(table.schema)}")
        rows, seam = pl.concat([unit, batch]), max(unit.height - 1, 0)
        starts = passed(rows[seam:], _shared(table)).select(begins_unit.arg_true()).to_series()
        for start, end in pairwise([0, *(starts + seam)]):
            yield passed(rows[start:end], invariants)
        unit = rows[max(starts + seam, default=0) :]
    yield passed(unit, invariants)


def state_text(table: Table[Any], rows: pl.DataFrame) -> str:
    """The key of the first row, such as `total=9, stack_1=5`."""
    keys = rows.select(column.name for column in table.key).head(1).to_dicts()
    return ", ".join(f"{name}={value}" for key in keys for name, value in key.items())


def _first_broken(table: Table[Any], rows: pl.DataFrame, rules: Sequence[Invariant]) -> str | None:
    verdicts = rows.select(
        rule.holds.all(ignore_nulls=False).alias(str(i)) for i, rule in enumerate(rules)
    )
    for rule, verdict in zip(rules, verdicts, strict=True):
        if not verdict.item():
            place = state_text(table, rows.filter(~rule.holds.fill_null(False)))
            return f'the invariant "{rule.claim}" fails at {place or "a unit with no rows"}'
    return None


@cache
def _rules_of(*tables: Table[Any]) -> list[Invariant]:
    """Each rule once, however many of the tables have it."""
    rules = (rule for table in tables for rule in (*_shared(table), *table.invariants))
    return list({(rule.claim, rule.holds.meta.serialize()): rule for rule in rules}.values())


@cache
def _shared(table: Table[Any]) -> tuple[Invariant, ...]:
    rules = []
    for column in table.columns:
        value = pl.col(column.name)
        if not column.nullable:
            rules.append(Invariant(f"{column.name} is never null", value.null_count() == 0))
        if column.type == "number":
            rules.append(Invariant(f"{column.name} is finite", value.is_finite().fill_null(True)))
    rises = pl.lit(False)
    for column in reversed(table.key):
        value = pl.col(column.name)
        rises = (value > value.shift()) | ((value == value.shift()) & rises)
    return (*rules, Invariant("keys are sorted and unique", rises.fill_null(True)))
