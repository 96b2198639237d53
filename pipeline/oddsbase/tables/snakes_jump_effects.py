"""`snakes_jump_effects`: how often each jump is used, and what it changes."""

from dataclasses import astuple

import polars as pl
from polars import col

from oddsbase.equations.jump_effects import COLUMNS, errors
from oddsbase.snakes.game import Game
from oddsbase.snakes.jumps import jump_effects
from oddsbase.tables.by_game import FROM_SQUARE, GAME, TO_SQUARE, ByGame, game_of, with_game_key
from oddsbase.tables.declare import Column, Equation, Invariant, Spec, Table, are_probabilities


def _rows(game: Game) -> pl.DataFrame:
    schema = list(SNAKES_JUMP_EFFECTS.schema.items())[len(GAME) :]
    return with_game_key(
        game, pl.DataFrame(list(map(astuple, jump_effects(game))), schema, orient="row")
    )


def _keys(spec: Spec) -> list[pl.DataFrame]:
    game = game_of(spec)
    return [
        with_game_key(
            game, pl.DataFrame(game.board.jumps, ["from_square", "to_square"], orient="row")
        )
    ]


SNAKES_JUMP_EFFECTS: Table[Game] = Table(
    name="snakes_jump_effects",
    description="Snakes and Ladders: how often one player uses each jump, and what it changes.",
    accuracy="Within 1e-9, or 1e-11 of the value if that is more.",
    key=(*GAME, FROM_SQUARE),
    values=(
        TO_SQUARE,
        Column("mean_uses", "number", "The mean number of times that a game uses it."),
        Column("chance_used", "number", "The chance that a game uses it at all."),
        Column(
            "turns_if_removed",
            "number",
            "The change in the mean turns without it. Null if they are infinite, or over 1e100.",
            nullable=True,
        ),
    ),
    partitioning=ByGame(lambda game: len(game.board.jumps)),
    compute=_rows,
    invariants=(
        are_probabilities("chance_used"),
        Invariant("a jump that is used has a use", col("mean_uses") >= col("chance_used") - 1e-11),
        Invariant(
            "removing a jump that is never used changes nothing",
            (col("mean_uses") > 0) | col("turns_if_removed").eq_missing(0),
        ),
    ),
    equation=Equation(
        "Each count is what one roll adds, plus its mean after that roll: in the game, in the game "
        "that stops at the jump, and in the game without it.",
        COLUMNS,
        "absolute",
        claimed_error=1e-9,
        claimed_share=1e-11,
        residuals=errors,
        errors=errors,
    ),
    keys=_keys,
    bytes_per_row=200,
    seconds_per_row=1e-3,
)
