"""`snakes_lengths`: the distribution of a game's length."""

from collections.abc import Iterator

import numpy as np
import polars as pl
from polars import col

from oddsbase.equations import solo
from oddsbase.snakes import limits
from oddsbase.snakes.game import Game
from oddsbase.snakes.lengths import distributions
from oddsbase.snakes.turns import turns_of
from oddsbase.tables.by_game import GAME, SQUARE, ByGame, batches, square_keys, with_game_key
from oddsbase.tables.declare import Column, Equation, Table, agree, are_probabilities


def _batches(game: Game) -> Iterator[pl.DataFrame]:
    turns = turns_of(game)
    chances = distributions(turns, turns.squares)
    for part in batches(len(chances), max(map(len, chances))):
        columns = {
            "square": np.repeat(turns.squares[part], [len(p) for p in chances[part]]),
            "turns": np.concatenate([np.arange(len(p)) + 1 for p in chances[part]]),
            "probability": np.concatenate(chances[part]),
        }
        yield with_game_key(game, pl.DataFrame(columns).filter(col("probability") > 0))


SNAKES_LENGTHS: Table[pl.DataFrame] = Table(
    name="snakes_lengths",
    description="Snakes and Ladders: the distribution of a game's length, from each square.",
    accuracy="Within 1e-11. Each distribution runs until less than 1e-15 is left.",
    key=(*GAME, SQUARE, Column("turns", "integer", "A length. Impossible ones have no row.")),
    values=(Column("probability", "number", "The chance of finishing on exactly this turn."),),
    partitioning=ByGame(limits.length_rows, _batches),
    compute=lambda batch: batch,
    invariants=(
        are_probabilities("probability", slack=1e-14),
        agree("a square's chances add to 1", col("probability").sum().over("square"), 1.0, 1e-10),
    ),
    equation=Equation(
        "The chance of a length is the mean, after a turn, of the chance of one turn fewer.",
        ("probability",),
        "absolute",
        claimed_error=1e-11,
        residuals=solo.length_residuals,
        errors=solo.length_errors,
    ),
    solver_version=2,
    keys=square_keys,
    bytes_per_row=9,
    seconds_per_row=6e-7,
)
