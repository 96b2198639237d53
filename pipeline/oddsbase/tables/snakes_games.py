"""`snakes_games`: the rules of each game."""

import polars as pl
from polars import col

from oddsbase.snakes.game import Game
from oddsbase.tables.by_game import GAME, ByGame, game_of, with_game_key
from oddsbase.tables.declare import Column, Invariant, Table


def _rows(game: Game) -> pl.DataFrame:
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
    return with_game_key(game, pl.DataFrame([row]))


SNAKES_GAMES = Table(
    name="snakes_games",
    description="Snakes and Ladders: each game that is built, with its rules spelled out.",
    accuracy="Exact.",
    key=GAME,
    values=(
        Column("size", "integer", "The last square."),
        Column("overshoot", "string", "A roll past it: stay, win, bounce or bounce-rest."),
        Column("die", "string", "The die, such as d6."),
        Column("again", "string", "The rolls that earn another, such as 6, or none."),
        Column(
            "third_six",
            "string",
            "The third such roll in a turn: ordinary, square-1, square-1-climb, start or cancel.",
        ),
        Column("enter", "string", "The rolls that let a counter leave the start square, or any."),
        Column(
            "entry", "string", "What a roll that is needed to enter does: move or first-square."
        ),
        Column("start", "integer", "The start square. 0 is off the board."),
        Column("chained", "boolean", "Whether one jump can lead on to another."),
        Column("cube_limit", "integer", "The highest value of the doubling cube."),
    ),
    partitioning=ByGame(lambda game: 1, ignores=()),
    compute=_rows,
    invariants=(Invariant("the start is before the goal", col("start") < col("size")),),
    keys=lambda spec: [_rows(game_of(spec))],
    bytes_per_row=5000,
    seconds_per_row=2e-3,
)
