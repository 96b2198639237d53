"""`snakes_matches`: the match equity table of each game of Snakes and Ladders."""

from collections.abc import Sequence
from math import inf

import polars as pl
from polars import col

from oddsbase.equations import matches
from oddsbase.snakes import limits
from oddsbase.snakes.game import Game
from oddsbase.snakes.matches import Score, match_table
from oddsbase.snakes.turns import turns_of
from oddsbase.tables.by_game import GAME, ByGame, game_of, with_game_key
from oddsbase.tables.declare import (
    Column,
    Equation,
    Invariant,
    Partition,
    Spec,
    Table,
    are_probabilities,
)
from oddsbase.tables.scope import Bound, Scope

MAX_MATCH = Bound("max_match", "The longest match in snakes_matches", 5, limits.MAX_AWAY, least=1)


class _ByMatch(ByGame):
    """A file for each game. All go as far as the longest match that was ever asked for."""

    def partitions(self, scope: Scope, kept: Sequence[Spec]) -> list[Partition]:
        longest = max([MAX_MATCH(scope), *(spec["max_match"] for spec in kept)])
        rows = len(matches.scores_of({"max_match": longest}))
        return [
            Partition(game.label, {**game.spec, "max_match": longest}, rows)
            for game in super().partitions(scope, kept)
        ]

    def identify(self, spec: Spec) -> tuple[str, Spec]:
        label, game = super().identify(spec)
        return label, {**game, "max_match": min(max(spec["max_match"], 1), MAX_MATCH.limit)}

    def units(self, spec: Spec) -> list[tuple[Game, int]]:
        return [(game_of(spec), spec["max_match"])]

    def coverage(self, specs: Sequence[Spec]) -> str:
        longest = max((spec["max_match"] for spec in specs), default=0)
        return f"up to {longest} away; {super().coverage(specs)}"


def _match_rows(unit: tuple[Game, int]) -> pl.DataFrame:
    game, longest = unit
    rows = [
        (*score, win) for score, win in match_table(turns_of(game), longest, budget=inf).items()
    ]
    return with_game_key(game, pl.DataFrame(rows, [*Score._fields, "win"], orient="row"))


def _keys(spec: Spec) -> list[pl.DataFrame]:
    names = ["away", "opponent_away", "post_crawford"]
    return [
        with_game_key(game_of(spec), pl.DataFrame(matches.scores_of(spec), names, orient="row"))
    ]


_win = col("win")

SNAKES_MATCHES = Table(
    name="snakes_matches",
    description=(
        "Snakes and Ladders: the chance of a match at each score, with the doubling cube and the "
        "Crawford rule."
    ),
    omissions=lambda scope: (
        f"snakes_matches leaves out {game}: the cube is solved for up to {limits.MAX_CUBE_SIZE:,}"
        f" squares and a mean of {limits.MAX_CUBE_MEAN_TURNS:,} turns."
        for game in scope.games
        if not limits.has_cube(game)
    ),
    accuracy="Within 1e-9.",
    key=(
        *GAME,
        Column("away", "integer", "The points that one side needs."),
        Column("opponent_away", "integer", "The points that the other needs."),
        Column(
            "post_crawford", "boolean", "Whether a side is 1 away and the Crawford game is over."
        ),
    ),
    values=(Column("win", "number", "The first side's chance, before a coin decides who rolls."),),
    partitioning=_ByMatch(lambda game: 1, holds=limits.has_cube),
    compute=_match_rows,
    invariants=(
        are_probabilities("win"),
        Invariant(
            "the two sides' chances add to 1",
            (_win + _win.sort_by("opponent_away", "away", "post_crawford") - 1).abs() <= 1e-12,
        ),
        Invariant(
            "needing more points never helps",
            (_win.diff().over("opponent_away", "post_crawford") <= 1e-9).fill_null(True),
        ),
    ),
    equation=Equation(
        "A score is worth one game under best play, whose results are the scores that follow.",
        ("win",),
        "absolute",
        claimed_error=1e-9,
        residuals=matches.residuals,
    ),
    keys=_keys,
    bytes_per_row=100,
    seconds_per_row=4e-3,
)
