"""How much of each table a build is asked for."""

from dataclasses import dataclass

from oddsbase.snakes.game import DEFAULT_GAMES, Game


@dataclass(frozen=True)
class Scope:
    max_total: int = 300
    max_exact_total: int = 30
    max_variant_total: int = 60
    max_tower4_total: int = 60
    extra_totals: tuple[int, ...] = ()
    games: tuple[Game, ...] = DEFAULT_GAMES
