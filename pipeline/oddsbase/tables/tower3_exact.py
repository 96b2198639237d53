"""`tower3_exact`: the values of `tower3` and `tower3_orders`, as fractions."""

import polars as pl

from oddsbase.equations.three_towers import exact_residuals
from oddsbase.ruin.formulas.triangle import sorted_states
from oddsbase.tables import towers
from oddsbase.tables.declare import Column, Equation, Invariant, Table, agree
from oddsbase.tables.partitionings import ByTotal
from oddsbase.tables.scope import Bound
from oddsbase.tables.tower3 import EVERY_STATE, ONE_ROUND, PLAYERS, STATE, state_count, state_keys

_FIRST_OUT = {player: f"first_out_{player}_exact" for player in PLAYERS}
_ORDERS = towers.order_columns(3, "string", "_exact")
_NAMES = (*_FIRST_OUT.values(), *(column.name for column in _ORDERS.values()))
_LEADING_DIGITS = 18

MAX_EXACT_TOTAL = Bound("max_exact_total", "The largest total in tower3_exact", 30, 120)


def _solve(total: int) -> pl.DataFrame:
    from oddsbase.ruin.formulas.marching import ExactTriangle

    triangle, rows = ExactTriangle(total), []
    for state in sorted_states(total).T.tolist():
        a, b, c = state
        first_out = triangle.outlast(b, c), triangle.outlast(a, c), triangle.outlast(a, b)
        orders = (triangle.win_and_second(state[z - 1], state[y - 1]) for _, y, z in _ORDERS)
        rows.append([total, *state, *map(str, first_out), *map(str, orders)])
    return pl.DataFrame(rows, schema=TOWER3_EXACT.schema, orient="row")


def _as_float(name: str) -> pl.Expr:
    """A fraction's value, from the leading digits of terms that may be too long for a float."""
    top, bottom = (pl.col(name).str.extract(r"^(\d+)/(\d+)$", group) for group in (1, 2))
    top_lead, bottom_lead = (
        ("0." + term.str.head(_LEADING_DIGITS)).cast(pl.Float64) for term in (top, bottom)
    )
    shift = top.str.len_bytes().cast(pl.Float64) - bottom.str.len_bytes().cast(pl.Float64)
    return top_lead / bottom_lead * 10**shift


def _sums_its_orders(player: int) -> Invariant:
    one, other = (_as_float(c.name) for order, c in _ORDERS.items() if order[0] == player)
    name = _FIRST_OUT[player]
    return agree(f"{name} is the sum of its two orders", one + other, _as_float(name), 1e-14)


TOWER3_EXACT = Table(
    name="tower3_exact",
    description="Three-player gambler's ruin: first ruin and every order, as exact fractions.",
    accuracy="Exact, in lowest terms.",
    key=STATE,
    values=(
        *(
            Column(name, "string", f"The chance that player {player} is ruined first, such as 3/7.")
            for player, name in _FIRST_OUT.items()
        ),
        *_ORDERS.values(),
    ),
    # A row's digits grow with the square of the total, so files hold few rows.
    partitioning=ByTotal(3, MAX_EXACT_TOTAL, state_count, rows_per_file=2000),
    compute=_solve,
    invariants=(
        *EVERY_STATE,
        Invariant(
            "every value is a positive fraction",
            pl.all_horizontal(pl.col(_NAMES).str.contains(r"^[1-9]\d*/[1-9]\d*$")),
        ),
        *towers.fair_orders(_ORDERS, relative=1e-14, value=_as_float),
        *map(_sums_its_orders, PLAYERS),
    ),
    equation=Equation(ONE_ROUND, _NAMES, "exact", 0, exact_residuals, errors=exact_residuals),
    keys=state_keys,
    bytes_per_row=3000,
    seconds_per_row=5e-4,
)
