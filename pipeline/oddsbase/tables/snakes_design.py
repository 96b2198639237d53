"""`snakes_visits` and `snakes_jump_effects`: why a game of Snakes and Ladders lasts as it does."""

from dataclasses import astuple

import polars as pl
from polars import col

from oddsbase.equations import snakes_design as equations
from oddsbase.snakes.game import Game
from oddsbase.tables.by_game import ByGame
from oddsbase.tables.declare import Column, Equation, Invariant, Table, are_probabilities
from oddsbase.tables.snakes import FROM_SQUARE, GAME, SQUARE, TO_SQUARE
from oddsbase.tables.snakes_rows import named, whole_game

_ACCURACY = "Within 1e-9, or 1e-11 of the game's largest value if that is more."


def _claimed_error(rows: pl.DataFrame) -> float:
    sizes = rows.select(col(pl.Float64).abs().max().fill_null(0)).row(0)
    return max(1e-9, 1e-11 * float(max(sizes)))


def _visit_rows(game: Game) -> pl.DataFrame:
    from oddsbase.snakes.jumps import mean_visits
    from oddsbase.snakes.turns import turns_of

    turns = turns_of(game)
    return named(game, pl.DataFrame({"square": turns.squares, "mean_visits": mean_visits(turns)}))


def _effect_rows(game: Game) -> pl.DataFrame:
    from oddsbase.snakes.jumps import jump_effects

    schema = list(SNAKES_JUMP_EFFECTS.schema.items())[len(GAME) :]
    return named(game, pl.DataFrame(list(map(astuple, jump_effects(game))), schema, orient="row"))


SNAKES_VISITS = Table(
    name="snakes_visits",
    description="Snakes and Ladders: where one player's turns are spent.",
    accuracy=_ACCURACY,
    key=(*GAME, SQUARE),
    values=(Column("mean_visits", "number", "The mean number of turns that start there."),),
    partitioning=ByGame(lambda game: game.board.size, whole_game),
    compute=_visit_rows,
    invariants=(
        Invariant("visits aren't negative", col("mean_visits") >= 0),
        Invariant("the start has a visit", col("mean_visits").max() >= 1 - 1e-11),
    ),
    equation=Equation(
        "A square's visits are the turns that end on it, and one more if the game starts there.",
        ("mean_visits",),
        "absolute",
        _claimed_error,
        residuals=equations.visit_residuals,
        errors=equations.visit_errors,
    ),
    bytes_per_row=40,
    seconds_per_row=1e-4,
)

SNAKES_JUMP_EFFECTS: Table[Game] = Table(
    name="snakes_jump_effects",
    description="Snakes and Ladders: how often one player uses each jump, and what it changes.",
    accuracy=_ACCURACY,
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
    partitioning=ByGame(lambda game: len(game.board.jumps), whole_game),
    compute=_effect_rows,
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
        equations.EFFECTS,
        "absolute",
        _claimed_error,
        residuals=equations.effect_errors,
        errors=equations.effect_errors,
    ),
    bytes_per_row=200,
    seconds_per_row=1e-3,
)
