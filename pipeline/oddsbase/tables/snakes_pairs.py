"""`snakes_pairs`: who wins a race of two."""

import polars as pl
from polars import col

from oddsbase.equations import race
from oddsbase.snakes.game import Game
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.turns import turns_of
from oddsbase.tables.by_game import GAME, PAIR, ByGame, pair_keys, square_pairs, with_game_key
from oddsbase.tables.declare import Column, Equation, Invariant, Table, are_probabilities


def _rows(game: Game) -> pl.DataFrame:
    turns = turns_of(game)
    pairs = square_pairs(turns.squares, turns.squares)
    return with_game_key(game, pairs.with_columns(win=pair_wins(turns).ravel()))


_SWAPPED_WIN = col("win").sort_by("opponent", "roller")

SNAKES_PAIRS = Table(
    name="snakes_pairs",
    description="Snakes and Ladders: who wins a race of two, from every pair of squares.",
    accuracy="Within 1e-11.",
    key=(*GAME, *PAIR),
    values=(Column("win", "number", "The chance that the roller finishes first."),),
    partitioning=ByGame(lambda game: game.board.size**2),
    compute=_rows,
    invariants=(
        are_probabilities("win"),
        Invariant("having the roll never hurts", col("win") + _SWAPPED_WIN >= 1 - 1e-11),
    ),
    equation=Equation(
        "The roller wins by finishing this turn, or else if the opponent, then on roll, loses.",
        ("win",),
        "absolute",
        claimed_error=1e-11,
        residuals=race.win_residuals,
        errors=race.win_errors,
    ),
    solver_version=2,
    keys=lambda spec: [pair_keys(spec)],
    bytes_per_row=9,
    seconds_per_row=1e-6,
)
