"""`snakes_visits`: where one player's turns are spent."""

import polars as pl
from polars import col

from oddsbase.equations import solo
from oddsbase.snakes.game import Game
from oddsbase.snakes.jumps import mean_visits
from oddsbase.snakes.turns import turns_of
from oddsbase.tables.by_game import GAME, SQUARE, ByGame, square_keys, with_game_key
from oddsbase.tables.declare import Column, Equation, Invariant, Table


def _rows(game: Game) -> pl.DataFrame:
    turns = turns_of(game)
    return with_game_key(
        game, pl.DataFrame({"square": turns.squares, "mean_visits": mean_visits(turns)})
    )


SNAKES_VISITS = Table(
    name="snakes_visits",
    description="Snakes and Ladders: where one player's turns are spent.",
    accuracy="Within 1e-9, or 1e-11 of the value if that is more.",
    key=(*GAME, SQUARE),
    values=(Column("mean_visits", "number", "The mean number of turns that start there."),),
    partitioning=ByGame(lambda game: game.board.size),
    compute=_rows,
    invariants=(
        Invariant("visits aren't negative", col("mean_visits") >= 0),
        Invariant("the start has a visit", col("mean_visits").max() >= 1 - 1e-11),
    ),
    equation=Equation(
        "A square's visits are the turns that end on it, and one more if the game starts there.",
        ("mean_visits",),
        "absolute",
        claimed_error=1e-9,
        claimed_share=1e-11,
        residuals=solo.visit_residuals,
        errors=solo.visit_errors,
    ),
    keys=square_keys,
    bytes_per_row=40,
    seconds_per_row=1e-4,
)
