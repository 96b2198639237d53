"""`tower3`: who is ruined first, from every state of the three-tower game."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import polars as pl

from oddsbase.equations import three_towers
from oddsbase.ruin.formulas.triangle import sorted_states
from oddsbase.tables import towers
from oddsbase.tables.declare import Column, Equation, Invariant, Spec, Table, agree
from oddsbase.tables.partitionings import ByTotal
from oddsbase.tables.scope import MAX_TOTAL, Extras

PLAYERS = (1, 2, 3)
STATE = (
    towers.TOTAL,
    Column("stack_1", "integer", "The largest stack."),
    Column("stack_2", "integer", "The middle stack."),
    Column("stack_3", "integer", "The smallest stack, at least 1."),
)
ORDERS = towers.order_columns(3)
_FIRST_OUT = [f"first_out_{player}" for player in PLAYERS]


def state_count(total: Any) -> Any:
    """The ways to split a total, or a column of totals, into three stacks, ignoring order."""
    return (total * total + 6) // 12


def solve(total: int) -> pl.DataFrame:
    """The columns of both `tower3` and `tower3_orders`."""
    from oddsbase.ruin.formulas.strip import order_chances

    states = sorted_states(total)
    chances = order_chances(total, states)
    first_out = chances[0::2] + chances[1::2]  # each first-out's two orders are adjacent
    names = (column.name for column in (*TOWER3.columns, *ORDERS.values()))
    columns = states.sum(axis=0), *states, *first_out, *chances
    return pl.DataFrame(dict(zip(names, columns, strict=True)))


_total, _a, _b, _c = (pl.col(column.name) for column in STATE)
_p1, _p2, _p3 = map(pl.col, _FIRST_OUT)
EVERY_STATE = (
    Invariant(
        "the stacks are sorted, positive, and add up to the total",
        (_a >= _b) & (_b >= _c) & (_c >= 1) & (_a + _b + _c == _total),
    ),
    Invariant("no state of a total is missing", pl.len() == state_count(_total.first())),
)
EXTRA_TOTAL = Extras("extra_total", "A single total of tower3 past the bound", MAX_TOTAL.limit)
PARTITIONING = ByTotal(3, MAX_TOTAL, state_count, rows_per_file=2**18, extras=EXTRA_TOTAL)
ACCURACY = "Within 1e-11 relative for totals up to 1,000, and 1e-10 up to 10,000."
ONE_ROUND = "Each chance is the mean of the same chance after the six ways that a round can go."


def state_keys(spec: Spec) -> Iterator[pl.DataFrame]:
    return towers.each_total(lambda total: towers.state_keys(total, 3, 3), MAX_TOTAL, spec)


def equation_for(seatings: three_towers.Seatings) -> Equation:
    return Equation(
        ONE_ROUND,
        tuple(seatings),
        "relative",
        claimed_error=lambda rows: 1e-11 if rows["total"][0] <= 1000 else 1e-10,
        residuals=partial(three_towers.residuals, seatings),
        errors=partial(three_towers.errors, seatings),
    )


TOWER3: Table[int] = Table(
    name="tower3",
    description="Three-player gambler's ruin: each player's chance of being ruined first.",
    accuracy=ACCURACY,
    key=STATE,
    values=tuple(
        Column(name, "number", f"The chance that player {player} is ruined first.")
        for player, name in zip(PLAYERS, _FIRST_OUT, strict=True)
    ),
    partitioning=PARTITIONING,
    compute=solve,
    invariants=(
        *EVERY_STATE,
        agree("somebody is ruined first", _p1 + _p2 + _p3, 1.0, relative=1e-12),
        Invariant(
            "a larger stack is safer, but never safe",
            (_p1 > 0) & (_p1 <= _p2) & (_p2 <= _p3) & ((_a == _b) == (_p1 == _p2)),
        ),
    ),
    equation=equation_for(three_towers.FIRST_OUT),
    keys=state_keys,
    bytes_per_row=23.5,
    seconds_per_row=0.35e-6,
    memory_per_row=240,
)
