"""The public answers about a game of Snakes and Ladders. `snakes_game` makes the game.

A `square` of None is the start square. A square is refused if no turn can start on it, or if the
game might never be finished from it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from fractions import Fraction
from itertools import islice, product
from numbers import Real
from typing import get_args

from oddsbase.blas import one_blas_thread
from oddsbase.chance.odds import Ratio
from oddsbase.errors import InputError, one_of
from oddsbase.results import ResultDict, ResultList
from oddsbase.snakes.cube_actions import CubeAction, cube_action, terms_of
from oddsbase.snakes.game import Game
from oddsbase.snakes.jumps import JumpEffect, jump_effects, mean_visits
from oddsbase.snakes.lengths import Length, Unit, distributions, length_chain, quantiles, summaries
from oddsbase.snakes.matches import match_table
from oddsbase.snakes.players import SharedGame, shared_game
from oddsbase.snakes.races import MAX_PLAYERS, Wager, pair_wins, race_wins, wager_on
from oddsbase.snakes.simulation import Estimate, estimates
from oddsbase.snakes.turns import Turns, finishable_turns, turns_of
from oddsbase.values import Number, checked_int

SnakesGame = Game


@one_blas_thread()
def snakes_length(
    game: Game, *, square: int | None = None, exact: bool = False, players: int = 1
) -> Length:
    """How many turns and rolls a game takes: mean, deviation, median, mode and minimum.

    With `exact`, the two means are fractions. Two to eight `players` all start on the square, and
    all their turns count until the first finishes.
    """
    turns = _turns(game)
    if _are_several(players):
        if exact:
            raise InputError("Fractions are for one player only. Leave out --exact or --players.")
        return _shared(turns, square, players, "turns").summary()
    (length,) = summaries(turns, [_or_start(game, square)])
    if not exact:
        return length
    from oddsbase.snakes.exact import exact_means

    mean_turns, mean_rolls = exact_means(turns.table, length.square)
    return replace(length, mean_turns=mean_turns, mean_rolls=mean_rolls)


@one_blas_thread()
def snakes_distribution(
    game: Game, *, square: int | None = None, unit: Unit = "turns", players: int = 1
) -> ResultDict[int, float]:
    """The chance of each possible length, in turns or rolls, until less than 1e-15 is left."""
    turns, unit = _turns(game), one_of("unit", unit, get_args(Unit))
    if _are_several(players):
        chances = _shared(turns, square, players, unit).distribution()
    else:
        (chances,) = distributions(turns, [_or_start(game, square)], unit)
    possible = {length: chance for length, chance in enumerate(chances.tolist(), 1) if chance}
    return ResultDict(possible, (unit, "probability"))


@one_blas_thread()
def snakes_quantile(
    game: Game,
    level: float | Fraction,
    *,
    square: int | None = None,
    unit: Unit = "turns",
    players: int = 1,
) -> int | None:
    """The fewest turns or rolls within which at least `level` of games end.

    It is None where it lies too far out to find, as past 2⁴⁰.
    """
    if isinstance(level, bool) or not isinstance(level, Real) or not 0 < level < 1:
        raise InputError(f"A quantile's level must be above 0 and below 1, not {level}.")
    turns, unit, share = _turns(game), one_of("unit", unit, get_args(Unit)), Fraction(str(level))
    if _are_several(players):
        return _shared(turns, square, players, unit, tail=float(1 - share)).quantile(share)
    return quantiles(length_chain(turns, [_or_start(game, square)], unit), share)[0]


@one_blas_thread()
def snakes_visits(game: Game) -> ResultDict[int, float]:
    """For each square, the mean number of one player's turns that start there."""
    turns = _turns(game)
    visits = dict(zip(turns.squares, mean_visits(turns).tolist(), strict=True))
    return ResultDict(visits, ("square", "mean_visits"))


@one_blas_thread()
def snakes_jumps(game: Game) -> ResultList[JumpEffect]:
    """How often one player uses each snake and ladder, and what removing it does to the game."""
    return ResultList(jump_effects(_game(game)))


@one_blas_thread()
def snakes_race(game: Game, squares: Iterable[int]) -> ResultList[float]:
    """Each of two to eight players' chance of finishing first, rolling in the order given."""
    turns, seats = _turns(game), _listed(squares)
    wins = race_wins(turns, seats)
    rows = enumerate(zip(seats, wins, strict=True), 1)
    return ResultList(wins, [{"player": n, "square": int(s), "win": win} for n, (s, win) in rows])


@one_blas_thread()
def snakes_pairs(game: Game) -> ResultDict[tuple[int, int], float]:
    """The roller's chance in every race of two, by (roller's square, opponent's square)."""
    turns = finishable_turns(_game(game))
    pairs = product(turns.squares, turns.squares)
    wins = dict(zip(pairs, pair_wins(turns).ravel().tolist(), strict=True))
    return ResultDict(wins, ("roller", "opponent", "win"))


@one_blas_thread()
def snakes_cube(
    game: Game,
    roller: int,
    opponent: int,
    *,
    cube_value: int = 1,
    away: Sequence[int] | None = None,
    post_crawford: bool = False,
    beavers: bool = False,
) -> CubeAction:
    """The right cube action, with its three equities and the cost of each wrong choice.

    A `cube_value` of 1 is the centred cube. Above 1, the roller owns it. `away` makes it a match,
    in which the roller and the opponent need those points. With a side 1 away, this is the
    Crawford game unless `post_crawford`. `beavers` allows them in money play.
    """
    terms = terms_of(cube_value, away, post_crawford, beavers)
    return cube_action(_turns(game), roller, opponent, terms)


@one_blas_thread()
def snakes_match(game: Game, length: int) -> ResultDict[tuple[int, int, bool], float]:
    """The match equity table: a side's chance, by (away, opponent's away, post-Crawford).

    It is the chance before a coin decides who rolls first in the next game.
    """
    wins = match_table(_turns(game), length)
    by_score = {(a, b, post): win for (a, b, post), win in wins.items()}
    return ResultDict(by_score, ("away", "opponent_away", "post_crawford", "win"))


@one_blas_thread()
def snakes_wager(
    game: Game, squares: Iterable[int], *, pays: Ratio = "1:1", stake: Number = 1, to_roll: int = 1
) -> Wager:
    """The expected gain and the fair odds of a bet on the first of these players.

    At odds `pays` of n:m, a stake of m wins n. `to_roll` numbers the player who rolls next.
    """
    seats = _listed(squares)
    first = checked_int(to_roll, "player to roll", 1, max(len(seats), 1)) - 1
    wins = race_wins(_turns(game), seats[first:] + seats[:first])
    win = wins.pop(-first)
    return wager_on(win, sum(wins), pays, stake, first + 1, int(seats[first]))


@one_blas_thread()
def snakes_simulate(
    game: Game,
    *,
    games: int = 100_000,
    seed: int = 0,
    square: int | None = None,
    against: Iterable[int] = (),
) -> ResultList[Estimate]:
    """Play seeded games roll by roll, and set their estimates beside the exact values.

    `against` gives the squares of other players, who roll later, and adds each player's wins.
    """
    turns = _turns(game)
    return ResultList(estimates(turns, [_or_start(game, square), *_listed(against)], games, seed))


def _game(game: Game) -> Game:
    if not isinstance(game, Game):
        raise InputError(f"The first argument must be a game from snakes_game(), not {game!r}.")
    return game


def _turns(game: Game) -> Turns:
    return turns_of(_game(game))


def _are_several(players: int) -> bool:
    return checked_int(players, "number of players", 1, MAX_PLAYERS) > 1


def _shared(
    turns: Turns, square: int | None, players: int, unit: Unit, tail: float = 1
) -> SharedGame:
    game = turns.table.game
    if unit == "rolls" and game.rules.again:
        raise InputError(
            "Where a roll can go again, only the mean of several players' rolls is solved. "
            "Count turns, or one player."
        )
    return shared_game(turns, _or_start(game, square), int(players), tail)


def _or_start(game: Game, square: int | None) -> int:
    return game.rules.start if square is None else square


def _listed(squares: Iterable[int]) -> list[int]:
    if isinstance(squares, str | bytes) or not isinstance(squares, Iterable):
        raise InputError(f"Give the squares as a list, such as [75, 90], not {squares!r}.")
    return list(islice(squares, 1000))
