"""A table is rebuilt only when its `solver_version` rises, so its values mustn't change alone.

`solver_versions.json` has a digest of a small part of each table, for its present version.
Run this file as a script to record new tables and versions. It leaves the others as they are.
"""

import hashlib
import json
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from oddsbase.snakes.boards import Board
from oddsbase.snakes.game import Game
from oddsbase.snakes.rules import PRESETS
from oddsbase.tables.registry import all_tables
from oddsbase.tables.scope import Scope

RECORD = Path(__file__).with_name("solver_versions.json")
BOARD = Board({3: 11, 8: 2, 13: 5}, size=14, name="small")
SCOPE = Scope({"max_total": 12}, tuple(Game(BOARD, PRESETS[name]) for name in ("classic", "ellis")))
LAST_DIGITS = 1e-12


def digest(table):
    """Floats differ in their last digits between processors, so they are summed, not hashed."""
    partitions = table.partitioning.partitions(SCOPE, [])
    units = (unit for part in partitions for unit in table.partitioning.units(part.spec))
    rows = pl.concat(table.compute(unit).select(table.schema.names()) for unit in units)
    floats = [column.name for column in table.columns if column.type == "number"]
    others = json.dumps(rows.with_columns(pl.col(floats).is_null()).rows())
    # With random weights, changes can't cancel, and rounding grows only as the root of the rows.
    weights = np.random.RandomState(0).uniform(1, 2, rows.height) * (-1) ** np.arange(rows.height)
    sums = {name: weights @ np.arcsinh(rows[name].fill_null(0).to_numpy()) for name in floats}
    return {
        "solver_version": table.solver_version,
        "sha256": hashlib.sha256(others.encode()).hexdigest()[:16],
        "sums": {name: float(total / rows.height**0.5) for name, total in sums.items()},
    }


def is_the_same(one, other):
    sums = pytest.approx(other["sums"], abs=LAST_DIGITS, rel=0)
    return one["sha256"] == other["sha256"] and one["sums"] == sums


@pytest.mark.slow
@pytest.mark.parametrize("name", all_tables())
def test_values_change_only_with_the_solver_version(name):
    table, recorded = all_tables()[name], json.loads(RECORD.read_text()).get(name, {})
    record = f"run `python tests/tables/{Path(__file__).name}`"
    assert recorded.get("solver_version") == table.solver_version, f"To record {name}, {record}."
    assert is_the_same(digest(table), recorded), (
        f"The values of {name} have changed. Raise its solver_version, and {record}."
    )


@pytest.mark.parametrize(("factor", "is_noticed"), [(1 + 1e-14, False), (1 + 1e-9, True)])
def test_a_digest_notices_all_but_the_last_digits(factor, is_noticed):
    table = all_tables()["tower3"]
    first = pl.col("first_out_1") * pl.when(pl.col("total") == 3).then(factor).otherwise(1)
    changed = replace(table, compute=lambda total: table.compute(total).with_columns(first))
    assert is_the_same(digest(changed), digest(table)) != is_noticed


if __name__ == "__main__":
    old, new = json.loads(RECORD.read_text()), {}
    for name, table in all_tables().items():
        is_recorded = old.get(name, {}).get("solver_version") == table.solver_version
        new[name] = old[name] if is_recorded else digest(table)
    RECORD.write_text(json.dumps(new, indent=1) + "\n")
