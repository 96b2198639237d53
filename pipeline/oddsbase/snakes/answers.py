"""The public answers about a game of Snakes and Ladders. `snakes_game` makes the game.

A `square` of None is the start square. A square is refused if no turn can start on it, or if the
game might never be finished from it.
"""

from collections.abc import Iterable
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from numbers import Real
from typing import get_args

from oddsbase.chance.odds import Ratio
from oddsbase.errors import InputError, unknown
from oddsbase.snakes.cube import CubeAction, cube_action
from oddsbase.snakes.game import Game
from oddsbase.snakes.lengths import Length, Unit, clock, distributions, quantiles, summaries
from oddsbase.snakes.races import pair_wins, race_wins
from oddsbase.snakes.simulation import Estimate, estimates
from oddsbase.snakes.turns import Turns, turns_of
from oddsbase.snakes.wagers import Wager, wager_on
from oddsbase.values import Number, whole

SnakesGame = Game


def snakes_length(game: Game, *, square: int | None = None, exact: bool = False) -> Length:
    """How many turns and rolls one player takes: mean, deviation, median, mode and minimum.

    With `exact`, the two means are fractions.
    """
    turns = _turns(game)
    (length,) = summaries(turns, [_or_start(game, square)])
    if not exact:
        return length
    from oddsbase.snakes.exact import exact_means

    mean_turns, mean_rolls = exact_means(turns.table, length.square)
    return replace(length, mean_turns=mean_turns, mean_rolls=mean_rolls)


def snakes_distribution(
    game: Game, *, square: int | None = None, unit: Unit = "turns"
) -> dict[int, float]:
    """The chance of each possible length, in turns or rolls, until less than 1e-15 is left."""
    (chances,) = distributions(_turns(game), [_or_start(game, square)], _checked(unit))
    return {length: chance for length, chance in enumerate(chances.tolist(), 1) if chance}


def snakes_quantile(
    game: Game, level: float | Fraction, *, square: int | None = None, unit: Unit = "turns"
) -> int | None:
    """The fewest turns or rolls within which at least `level` of games end.

    It is None where it lies too far out to find, as past 2⁴⁰.
    """
    if isinstance(level, bool) or not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"A quantile's level must be above 0 and below 1, not {level}.")
    watch = clock(_turns(game), [_or_start(game, square)], _checked(unit))
    return quantiles(watch, Fraction(str(level)))[0]


def snakes_race(game: Game, squares: Iterable[int]) -> list[float]:
    """Each of two to eight players' chance of finishing first, rolling in the order given."""
    return race_wins(_turns(game), _listed(squares))


def snakes_pairs(game: Game) -> dict[tuple[int, int], float]:
    """The roller's chance in every race of two, by (roller's square, opponent's square)."""
    turns = _turns(game)
    turns.index(game.rules.start)
    pairs = product(turns.squares, turns.squares)
    return dict(zip(pairs, pair_wins(turns).ravel().tolist(), strict=True))


def snakes_cube(game: Game, roller: int, opponent: int, *, cube_value: int = 1) -> CubeAction:
    """The right cube action, with its three equities and the cost of each wrong choice.

    A `cube_value` of 1 is the centred cube. Above 1, the roller owns it.
    """
    return cube_action(_turns(game), roller, opponent, cube_value)


def snakes_wager(
    game: Game, squares: Iterable[int], *, pays: Ratio = "1:1", stake: Number = 1, to_roll: int = 1
) -> Wager:
    """The expected gain and the fair odds of a bet on the first of these players.

    At odds `pays` of n:m, a stake of m wins n. `to_roll` numbers the player who rolls next.
    """
    seats = _listed(squares)
    first = whole(to_roll, "player to roll", 1, max(len(seats), 1)) - 1
    wins = race_wins(_turns(game), seats[first:] + seats[:first])
    win = wins.pop(-first)
    return wager_on(win, sum(wins), pays, stake)


def snakes_simulate(
    game: Game,
    *,
    games: int = 100_000,
    seed: int = 0,
    square: int | None = None,
    against: Iterable[int] = (),
) -> list[Estimate]:
    """Play seeded games roll by roll, and set their estimates beside the exact values.

    `against` gives the squares of other players, who roll later, and adds each player's wins.
    """
    return estimates(_turns(game), [_or_start(game, square), *_listed(against)], games, seed)


def _turns(game: Game) -> Turns:
    if not isinstance(game, Game):
        raise InputError(f"The first argument must be a game from snakes_game(), not {game!r}.")
    return turns_of(game)


def _or_start(game: Game, square: int | None) -> int:
    return game.rules.start if square is None else square


def _checked(unit: Unit) -> Unit:
    if unit not in get_args(Unit):
        raise unknown("unit", str(unit), get_args(Unit))
    return unit


def _listed(squares: Iterable[int]) -> list[int]:
    if isinstance(squares, str | bytes) or not isinstance(squares, Iterable):
        raise InputError(f"Give the squares as a list, such as [75, 90], not {squares!r}.")
    return list(islice(squares, 1000))
