"""Which games have their cube solved, and which the dataset can hold."""

from oddsbase.markov.dense import variance_of_steps
from oddsbase.snakes.boards import FIXED_BOARDS
from oddsbase.snakes.game import Game
from oddsbase.snakes.lengths import MAX_LENGTH_ROWS, check_distributions
from oddsbase.snakes.rules import PRESETS
from oddsbase.snakes.turns import finishable_turns, turns_of

INDIFFERENCE = 1e-9
"""Cube choices that are this close are a tie, since equities are stated no more closely."""

MAX_CUBE_SIZE = 1000
MAX_CUBE_MEAN_TURNS = 100_000
MAX_AWAY = 25
MAX_CUBE_TABLE_SIZE = 500
MAX_CUBE_TABLE_ROWS = 6_000_000


def cube_rows(game: Game) -> int:
    """At most: each pair of squares, with the cube centred or owned by either at each value."""
    return game.board.size**2 * (2 * game.rules.cube_limit.bit_length() - 1)


def has_cube_table(game: Game) -> bool:
    fits = game.board.size <= MAX_CUBE_TABLE_SIZE and cube_rows(game) <= MAX_CUBE_TABLE_ROWS
    return fits and has_cube(game)


def has_cube(game: Game) -> bool:
    if _is_built_in(game):
        return True
    is_small = game.board.size <= MAX_CUBE_SIZE
    return is_small and bool(turns_of(game).means()[0].max(initial=0) <= MAX_CUBE_MEAN_TURNS)


def length_rows(game: Game) -> int:
    """Roughly, and on the high side: a tail falls to 1e-15 within about 35 standard deviations."""
    if _is_built_in(game):
        return 80_000
    turns = turns_of(game)
    means, _ = turns.means()
    lengths = means + 35 * variance_of_steps(turns.moves, turns.finish, means) ** 0.5
    return min(round(len(lengths) * lengths.max(initial=0)), MAX_LENGTH_ROWS)


def check_tabulable(game: Game) -> None:
    """Refuse a game that may never end, or whose lengths would overflow their table."""
    if not _is_built_in(game):
        check_distributions(finishable_turns(game))


def _is_built_in(game: Game) -> bool:
    """These are known to be small, so a default build with nothing to do solves nothing."""
    return game.board in FIXED_BOARDS.values() and game.rules in PRESETS.values()
