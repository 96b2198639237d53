"""Games played roll by roll: a check on the solvers that shares only the rules with them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import sqrt

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.results import Result
from oddsbase.snakes.lengths import length_chain, quantiles, summaries
from oddsbase.snakes.races import race_wins
from oddsbase.snakes.rolls import GOAL, Integers, RollTable
from oddsbase.snakes.turns import Turns
from oddsbase.values import checked_int

MAX_ROLLS = 5 * 10**9
MAX_MEAN_ROLLS = 100_000

_GAMES_AT_ONCE = 2**16


@dataclass(frozen=True)
class Estimate(Result):
    """What played games gave for one quantity, beside its solved value."""

    quantity: str
    estimate: float
    standard_error: float
    exact: float
    z: float | None
    """The estimate's distance from the exact value, in standard errors. None if that is 0."""


def estimates(turns: Turns, squares: Sequence[int], games: int, seed: int) -> list[Estimate]:
    """Play from the first square, and race against any others."""
    games = checked_int(games, "number of games", 2, MAX_ROLLS)
    random = seeded(seed)
    check_playable(turns, squares, games, MAX_ROLLS)
    (length,) = summaries(turns, squares[:1])
    exact = {"mean_turns": float(length.mean_turns), "mean_rolls": float(length.mean_rolls)}
    chain = length_chain(turns, squares[:1])
    marks = dict.fromkeys(quantiles(chain, level)[0] or 1 for level in (0.1, 0.5, 0.9))
    exact |= {f"within_{mark}_turns": chain.ended_by(mark) for mark in marks}
    if len(squares) > 1:
        wins = race_wins(turns, squares)
        exact |= {f"win_{player}": win for player, win in enumerate(wins, 1)}

    sums, squared = np.zeros(len(exact)), np.zeros(len(exact))
    for played in range(0, games, _GAMES_AT_ONCE):
        count = min(_GAMES_AT_ONCE, games - played)
        lengths = [play(turns.table, square, count, random) for square in squares]
        winners = np.argmin([taken for taken, _ in lengths], axis=0)  # a tie goes to the earlier
        seen = [*lengths[0], *(lengths[0][0] <= mark for mark in marks)]
        seen += [winners == player for player in range(len(squares)) if len(squares) > 1]
        samples = np.array(seen, dtype=float)
        sums += samples.sum(axis=1)
        squared += (samples**2).sum(axis=1)
    means = sums / games
    variances = np.maximum(squared - sums * means, 0) / (games - 1)
    return [
        _estimate(quantity, float(mean), sqrt(variance / games), value)
        for (quantity, value), mean, variance in zip(exact.items(), means, variances, strict=True)
    ]


def play(
    table: RollTable, square: int, games: int, random: np.random.Generator
) -> tuple[Integers, Integers]:
    """The turns and the rolls that each game took. All the games roll together."""
    turns, rolls = np.zeros(games, dtype=np.int64), np.zeros(games, dtype=np.int64)
    playing, positions = np.arange(games), np.full(games, table.resting_on[square])
    turns_so_far, rolls_so_far = np.zeros(games, dtype=np.int64), 0
    after = table.after.ravel()
    while len(playing):
        faces = _throw(table.chances, len(playing), random)
        positions = after[positions * len(table.chances) + faces]
        turns_so_far += table.at_rest[positions]
        rolls_so_far += 1
        if (over := positions == GOAL).any():
            turns[playing[over]], rolls[playing[over]] = turns_so_far[over], rolls_so_far
            playing, positions, turns_so_far = playing[~over], positions[~over], turns_so_far[~over]
    return turns, rolls


def played_rolls(
    table: RollTable, square: int, random: np.random.Generator
) -> Iterator[tuple[int, int, int]]:
    """For each roll of one game: the turn's number, the roll, and the square that it leads to."""
    position, turn = table.resting_on[square], 0
    while position != GOAL:
        turn += int(table.at_rest[position])
        (face,) = _throw(table.chances, 1, random)
        position = table.after[position, face]
        yield turn, table.game.rules.die.faces[face][0], table.positions[position][0]


def seeded(seed: int) -> np.random.Generator:
    return np.random.default_rng(checked_int(seed, "seed", 0, 2**64))


def check_playable(turns: Turns, squares: Sequence[int], games: int, most_rolls: int) -> None:
    means = turns.means()[1][[turns.index(square) for square in squares]]
    if means.max() > MAX_MEAN_ROLLS:
        raise InputError(
            f"{turns.table.game} takes {means.max():.6g} rolls on average, and games of over "
            f"{MAX_MEAN_ROLLS:,} aren't played out. `oddsbase snakes length` solves it."
        )
    if games * means.sum() > most_rolls:
        raise InputError(
            f"{games:,} games would take about {games * means.sum():,.0f} rolls, and the limit is "
            f"{most_rolls:,}. Play at most {int(most_rolls / means.sum()):,}."
        )


def _throw(chances: Floats, count: int, random: np.random.Generator) -> Integers:
    """The indices of so many faces."""
    if (chances == chances[0]).all():
        return random.integers(len(chances), size=count)
    return chances.cumsum()[:-1].searchsorted(random.random(count), side="right")


def _estimate(quantity: str, mean: float, error: float, exact: float) -> Estimate:
    return Estimate(quantity, mean, error, exact, (mean - exact) / error if error else None)
