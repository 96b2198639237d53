"""A whole turn of Snakes and Ladders as one step of a chain, added up from its rolls."""

from collections import Counter
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import Precise, Step
from oddsbase.equations.rolls import Rolls

Weights = Counter[tuple[int, int]]
"""For each row and column, its chance times a common denominator."""


class Turn(NamedTuple):
    chain: Chain
    """From each square to each square, in rising order. The last column is the goal."""
    rolls: Precise
    """The mean rolls in a turn from each square."""
    start: int
    """The start square's row."""


def squares_of(spec: Mapping[str, Any]) -> list[int]:
    """The squares that have rows in a game's tables."""
    return list(Rolls(spec, from_any_square=True).turn_starts)


def turn_of(spec: Mapping[str, Any], from_any_square: bool = True) -> Turn:
    """Among `squares_of` the game, or else among the squares that its start can lead to."""
    game = Rolls(spec, from_any_square=from_any_square)
    columns = {n: column for column, n in enumerate([*game.turn_starts.values(), game.end])}
    chances, rolls = (_endless_turn if game.has_endless_turns else _short_turn)(game, columns)
    return Turn(Chain(Step(chances)), rolls, columns[0])


def _short_turn(game: Rolls, columns: Mapping[int, int]) -> tuple[Precise, Precise]:
    """Follow every run of rolls in whole numbers. There are at most three rolls in a run."""
    after, one, rows = game.after.tolist(), game.denominator**3, len(columns) - 1
    ends, rolls = Weights(), Weights()
    for row, origin in enumerate(list(columns)[:-1]):
        rolling = Counter({origin: one})
        while rolling:
            rolls[row, 0] += rolling.total()
            before, rolling = rolling, Counter[int]()
            for position, weight in before.items():
                for to, part in zip(after[position], game.weights, strict=True):
                    if to in columns:
                        ends[row, columns[to]] += weight // game.denominator * part
                    else:
                        rolling[to] += weight // game.denominator * part
    return _matrix(ends, (rows, rows + 1), one), _matrix(rolls, (rows, 1), one)[:, 0]


def _endless_turn(game: Rolls, columns: Mapping[int, int]) -> tuple[Precise, Precise]:
    """With no limit on its rolls, a turn is itself a chain, whose ends are the squares."""
    from scipy.sparse.csgraph import shortest_path

    # Sixes aren't counted, so one state serves a square both at a turn's start and within it.
    starts = len(columns) - 1
    numbers = [*list(columns)[:-1], *np.flatnonzero(game.always_finishes).tolist()]
    positions = {game.positions[n][0]: n for n in numbers}
    states = {square: state for state, square in enumerate(positions)}
    size, weights = len(states), Weights()
    for state, position in enumerate(positions.values()):
        for to, part in zip(game.after[position].tolist(), game.weights, strict=True):
            column = size + columns[to] if to in columns else states[game.positions[to][0]]
            weights[state, column] += part
    roll = _matrix(weights, (size, size + len(columns)), game.denominator)
    chain, again, ending = Chain(Step(roll)), roll.high[:, :size], roll.high[:, size:]
    # A column for each end, and a last one that counts the rolls.
    unit = np.eye(len(columns) + 1)
    guess = chain.solve(np.column_stack([ending, np.ones(size)]))
    found = chain.enclose(guess, Precise.exactly(unit[:-1]), Precise.exactly(unit[-1]))[:starts]
    # The solve leaves rounding where the true chance is 0, which would allow impossible lengths.
    can_end = np.isfinite(shortest_path(again > 0, indices=np.arange(starts))) @ ending > 0
    chances = (part[:, :-1] * can_end for part in (found.high, found.low, found.radius))
    return Precise(*chances), found[:, -1]


def _matrix(weights: Weights, shape: tuple[int, int], denominator: int) -> Precise:
    chances, parts = Precise.fractions(weights.values(), denominator), np.zeros((3, *shape))
    rows, columns = np.array(list(weights)).T
    parts[:, rows, columns] = chances.high, chances.low, chances.radius
    return Precise(*parts)
