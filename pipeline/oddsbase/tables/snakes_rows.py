"""The rows of the Snakes and Ladders tables.

The solvers are imported on use, so that planning a build doesn't wait for NumPy and SciPy.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

import polars as pl

from oddsbase.snakes.boards import Board
from oddsbase.snakes.game import Game

if TYPE_CHECKING:
    from oddsbase.markov.arrays import Floats
    from oddsbase.snakes.cube import CubeState

ROWS_PER_BATCH = 250_000


@dataclass(frozen=True, eq=False)
class LengthBatch:
    """Some squares of a solved game. All its rows at once could take gigabytes."""

    game: Game
    chances: "dict[int, Floats]"


@dataclass(frozen=True, eq=False)
class CubeBatch:
    """The same, for the cube."""

    game: Game
    squares: list[int]
    rollers: slice
    states: "list[CubeState]"


def whole_game(game: Game) -> list[Game]:
    return [game]


def board_rows(board: Board) -> pl.DataFrame:
    return pl.DataFrame([{"board": board.name, "size": board.size, "goal": board.goal}])


def jump_rows(board: Board) -> pl.DataFrame:
    schema = {"from_square": pl.Int64, "to_square": pl.Int64}
    return pl.DataFrame(board.jumps, schema, orient="row").with_columns(board=pl.lit(board.name))


def game_rows(game: Game) -> pl.DataFrame:
    rules = game.rules
    row = {
        "size": game.board.size,
        "overshoot": rules.overshoot,
        "die": rules.die.name,
        "again": ",".join(map(str, rules.again)) or "none",
        "third_six": rules.third_six,
        "enter": ",".join(map(str, rules.enter)) or "any",
        "entry": rules.entry,
        "start": rules.start,
        "chained": rules.chained,
        "cube_limit": rules.cube_limit,
    }
    return named(game, pl.DataFrame([row]))


def square_rows(game: Game) -> pl.DataFrame:
    from oddsbase.snakes.lengths import summaries
    from oddsbase.snakes.turns import turns_of

    turns = turns_of(game)
    return named(game, pl.DataFrame([vars(row) for row in summaries(turns, turns.squares)]))


def length_batches(game: Game) -> Iterator[LengthBatch]:
    from oddsbase.snakes.lengths import distributions
    from oddsbase.snakes.turns import turns_of

    turns = turns_of(game)
    chances = distributions(turns, turns.squares)
    for part in _slices(len(chances), max(map(len, chances))):
        yield LengthBatch(game, dict(zip(turns.squares[part], chances[part], strict=True)))


def length_rows(batch: LengthBatch) -> pl.DataFrame:
    import numpy as np

    columns = {
        "square": np.repeat(list(batch.chances), [len(p) for p in batch.chances.values()]),
        "turns": np.concatenate([np.arange(len(p)) + 1 for p in batch.chances.values()]),
        "probability": np.concatenate(list(batch.chances.values())),
    }
    return named(batch.game, pl.DataFrame(columns).filter(pl.col("probability") > 0))


def pair_rows(game: Game) -> pl.DataFrame:
    from oddsbase.snakes.races import pair_wins
    from oddsbase.snakes.turns import turns_of

    turns = turns_of(game)
    pairs = _pairs(turns.squares, turns.squares)
    return named(game, pairs.with_columns(win=pair_wins(turns).ravel()))


def cube_batches(game: Game) -> Iterator[CubeBatch]:
    from oddsbase.snakes.cube import cube_states
    from oddsbase.snakes.turns import turns_of

    turns = turns_of(game)
    states = sorted(cube_states(turns), key=lambda state: (state.value, state.owner))
    for rollers in _slices(len(turns.squares), len(turns.squares) * len(states)):
        yield CubeBatch(game, turns.squares, rollers, states)


def cube_rows(batch: CubeBatch) -> pl.DataFrame:
    from oddsbase.snakes.cube import should_double, should_take

    pairs, parts = _pairs(batch.squares[batch.rollers], batch.squares), []
    for state in batch.states:
        no_double = state.no_double[batch.rollers].ravel()
        rows = pairs.with_columns(
            cube_value=state.value, owner=pl.lit(state.owner), no_double=no_double
        )
        if state.double_take is not None:
            double_take = state.double_take[batch.rollers].ravel()
            rows = rows.with_columns(
                double_take=double_take,
                should_double=should_double(no_double, double_take),
                should_take=should_take(double_take),
            )
        parts.append(rows)
    doubling = {"double_take": pl.Float64, "should_double": pl.Boolean, "should_take": pl.Boolean}
    rows = pl.concat([*parts, pl.DataFrame(schema=doubling)], how="diagonal")
    return named(batch.game, rows.sort("roller", "opponent", maintain_order=True))


def _slices(squares: int, rows_each: int) -> list[slice]:
    step = max(ROWS_PER_BATCH // rows_each, 1)
    return [slice(first, first + step) for first in range(0, squares, step)]


def _pairs(rollers: list[int], opponents: list[int]) -> pl.DataFrame:
    left, right = pl.DataFrame({"roller": rollers}), pl.DataFrame({"opponent": opponents})
    return left.join(right, how="cross", maintain_order="left_right")


def named(game: Game, rows: pl.DataFrame) -> pl.DataFrame:
    return rows.with_columns(board=pl.lit(game.board.name), rules=pl.lit(game.rules.name))
