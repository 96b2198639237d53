"""`snakes_cube`: best play of the doubling cube for money."""

from collections.abc import Iterator

import polars as pl
from polars import col

from oddsbase.equations import race
from oddsbase.snakes import limits
from oddsbase.snakes.cube import cube_states, should_double, should_take
from oddsbase.snakes.game import Game
from oddsbase.snakes.turns import turns_of
from oddsbase.tables.by_game import (
    GAME,
    PAIR,
    ByGame,
    batches,
    pair_keys,
    square_pairs,
    with_game_key,
)
from oddsbase.tables.declare import Column, Equation, Invariant, Spec, Table


def _batches(game: Game) -> Iterator[pl.DataFrame]:
    turns = turns_of(game)
    states = sorted(cube_states(turns), key=lambda state: (state.value, state.owner))
    doubling = {"double_take": pl.Float64, "should_double": pl.Boolean, "should_take": pl.Boolean}
    for rollers in batches(len(turns.squares), len(turns.squares) * len(states)):
        pairs, parts = square_pairs(turns.squares[rollers], turns.squares), []
        for state in states:
            no_double = state.no_double[rollers].ravel()
            rows = pairs.with_columns(
                cube_value=state.value, owner=pl.lit(state.owner), no_double=no_double
            )
            if state.double_take is not None:
                double_take = state.double_take[rollers].ravel()
                rows = rows.with_columns(
                    double_take=double_take,
                    should_double=should_double(no_double, double_take),
                    should_take=should_take(double_take),
                )
            parts.append(rows)
        rows = pl.concat([*parts, pl.DataFrame(schema=doubling)], how="diagonal")
        yield with_game_key(game, rows.sort("roller", "opponent", maintain_order=True))


def _keys(spec: Spec) -> list[pl.DataFrame]:
    cubes = pl.DataFrame(race.cube_states(spec), ["cube_value", "owner"], orient="row")
    return [pair_keys(spec).join(cubes, how="cross", maintain_order="left_right")]


_GAINS = col("double_take").clip(upper_bound=1) - col("no_double") > 1e-9
_CASHES = col("should_double") & ~col("should_take")

SNAKES_CUBE: Table[pl.DataFrame] = Table(
    name="snakes_cube",
    description=(
        "Snakes and Ladders: best play of the doubling cube, from every pair of squares. "
        f"It holds the games of up to {limits.MAX_CUBE_TABLE_SIZE} squares."
    ),
    omissions=lambda scope: (
        f"snakes_cube leaves out {game}: it holds games of up to {limits.MAX_CUBE_TABLE_SIZE}"
        f" squares and {limits.MAX_CUBE_TABLE_ROWS:,} rows. `oddsbase snakes cube` goes further."
        for game in scope.games
        if not limits.has_cube_table(game)
    ),
    accuracy="Within 1e-9.",
    key=(
        *GAME,
        *PAIR,
        Column("cube_value", "integer", "The cube's present value."),
        Column("owner", "string", "Who may double next: centre (either), roller or opponent."),
    ),
    values=(
        Column("no_double", "number", "The roller's equity on rolling, per unit of cube_value."),
        Column(
            "double_take",
            "number",
            "The same after a double and a take. Null where the roller can't double.",
            nullable=True,
        ),
        Column(
            "should_double",
            "boolean",
            "Whether doubling gains over 1e-9, or would be passed.",
            nullable=True,
        ),
        Column("should_take", "boolean", "Whether double_take ≤ 1 + 1e-9.", nullable=True),
    ),
    partitioning=ByGame(limits.cube_rows, _batches, ("die_name",), holds=limits.has_cube_table),
    compute=lambda batch: batch,
    invariants=(
        Invariant("an equity is from −1 to 1", col("no_double").abs() <= 1 + 1e-9),
        Invariant(
            # In key order, the next row has the doubled cube on the opponent's side.
            "double and take is worth twice the equity with the opponent owning the cube",
            ((col("double_take") - 2 * col("no_double").shift(-1)).abs() <= 1e-12).fill_null(True),
        ),
        Invariant(
            "owning the cube is no worse than facing it",
            (col("owner") != "roller") | (col("no_double") >= col("no_double").shift() - 1e-9),
        ),
        Invariant(
            "the actions follow from the equities",
            col("should_double").eq_missing(_GAINS | _CASHES)
            & col("should_take").eq_missing(col("double_take") <= 1 + 1e-9),
        ),
        Invariant(
            "a double that would be passed is made, even where waiting loses nothing",
            (col("should_double") | col("should_take")).fill_null(True),
            current_only=True,
        ),
    ),
    equation=Equation(
        "Rolling is worth 1 on finishing, and else minus the opponent's equity under best play.",
        ("no_double", "double_take"),
        "absolute",
        claimed_error=1e-9,
        residuals=race.cube_residuals,
        errors=race.cube_errors,
    ),
    solver_version=4,
    keys=_keys,
    bytes_per_row=10,
    seconds_per_row=2e-6,
)
