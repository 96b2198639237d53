"""`snakes_squares`: how long one player takes to finish."""

import polars as pl
from polars import col

from oddsbase.equations import solo
from oddsbase.snakes.game import Game
from oddsbase.snakes.lengths import summaries
from oddsbase.snakes.turns import turns_of
from oddsbase.tables.by_game import GAME, SQUARE, ByGame, square_keys, with_game_key
from oddsbase.tables.declare import Column, Equation, Invariant, Table


def _rows(game: Game) -> pl.DataFrame:
    turns = turns_of(game)
    return with_game_key(game, pl.DataFrame([vars(row) for row in summaries(turns, turns.squares)]))


SNAKES_SQUARES = Table(
    name="snakes_squares",
    description="Snakes and Ladders: how long one player takes to finish, from each square.",
    accuracy="Means and deviations are within 1e-11, relative.",
    key=(*GAME, SQUARE),
    values=(
        Column("mean_turns", "number", "The mean number of turns."),
        Column("sd_turns", "number", "Its standard deviation."),
        Column("median_turns", "integer", "The fewest turns in which at least half of games end."),
        Column("mode_turns", "integer", "The likeliest number of turns; of equals, the least."),
        Column("min_turns", "integer", "The fewest turns in which a game can end."),
        Column("mean_rolls", "number", "The mean number of rolls."),
        Column(
            "median_rolls",
            "integer",
            "The fewest rolls in which at least half of games end. Null if too far out to find.",
            nullable=True,
        ),
    ),
    partitioning=ByGame(lambda game: game.board.size),
    compute=_rows,
    invariants=(
        Invariant(
            "the shortest game has a turn, and is no longer than the mean, median or mode",
            col("min_turns").is_between(
                1, pl.min_horizontal(col("mean_turns") * (1 + 1e-11), "median_turns", "mode_turns")
            ),
        ),
        Invariant(
            "the median is within one standard deviation of the mean",
            (col("median_turns") - col("mean_turns")).abs() <= col("sd_turns") + 1e-9,
        ),
        Invariant("a turn has a roll", col("mean_rolls") >= col("mean_turns") * (1 - 1e-11)),
    ),
    equation=Equation(
        "Each mean is one turn, or that turn's rolls, more than the mean after a turn.",
        solo.MEANS,
        "relative",
        claimed_error=1e-11,
        residuals=solo.mean_residuals,
        errors=solo.mean_errors,
    ),
    solver_version=3,
    keys=square_keys,
    bytes_per_row=80,
    seconds_per_row=2e-4,
)
