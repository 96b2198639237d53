"""How much of each table a build is asked for."""

from dataclasses import dataclass

from oddsbase.snakes.game import DEFAULT_GAMES, Game
from oddsbase.snakes.limits import MAX_CUBE_TABLE_ROWS, MAX_CUBE_TABLE_SIZE, has_cube_table


@dataclass(frozen=True)
class Scope:
    max_total: int = 300
    max_exact_total: int = 30
    max_variant_total: int = 60
    max_tower4_total: int = 60
    extra_totals: tuple[int, ...] = ()
    games: tuple[Game, ...] = DEFAULT_GAMES
    redefined: tuple[Game, ...] = ()
    """Games that aren't asked for, but whose boards and rules replace any of the same names."""

    def nothing_new(self) -> "Scope":
        """The scope of a table that a build leaves out, which must still agree with the others."""
        return Scope(max_total=0, games=(), redefined=self.games)

    def omissions(self) -> list[str]:
        """What is asked for, but past the limit of one table."""
        return [
            f"snakes_cube leaves out {game}: it holds games of up to {MAX_CUBE_TABLE_SIZE} squares "
            f"and {MAX_CUBE_TABLE_ROWS:,} rows. `oddsbase snakes cube` goes further."
            for game in self.games
            if not has_cube_table(game)
        ]
