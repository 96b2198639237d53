"""A game roll by roll: every position that it can reach, and where each roll leads."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from oddsbase.errors import InputError
from oddsbase.markov.arrays import Floats
from oddsbase.markov.dense import Flags
from oddsbase.markov.graph import reachable, reverse
from oddsbase.snakes.game import Game, Position, resting

Integers = NDArray[np.int64]

GOAL = 0
MAX_MOVES = 3_000_000
MIN_CHANCE = 1e-30


@dataclass(frozen=True, eq=False)
class RollTable:
    """Positions are known by their numbers, and number 0 is the goal."""

    game: Game
    positions: list[Position]
    graph: list[list[int]]
    after: Integers
    """`after[position, face]` is the next position. `graph` is the same, as lists."""
    chances: Floats
    """The chance of each face."""
    at_rest: Flags
    """Whether each position lies between turns."""
    resting_on: dict[int, int]
    """The position of each square on which a turn can start, in the order of the squares."""
    dead: set[int]
    """The positions from which the goal can't be reached."""
    unsure: set[int]
    """The positions from which a dead one can."""


def roll_table(game: Game) -> RollTable:
    _check_limits(game)
    goal, start = game.board.size, game.rules.start
    rolls = [value for value, _ in game.rules.die.faces]
    plain_squares = (square for square in range(1, goal) if square not in game.jump_ends)
    positions = [resting(square) for square in dict.fromkeys([goal, start, *plain_squares])]
    numbers = {position: number for number, position in enumerate(positions)}
    graph = [[GOAL] * len(rolls)]
    while len(graph) < len(positions):
        position, row = positions[len(graph)], []
        for roll in rolls:
            reached = game.play(position, roll)
            number = numbers.get(reached)
            if number is None:
                number = numbers[reached] = len(positions)
                positions.append(reached)
            row.append(number)
        graph.append(row)
    backwards = reverse(graph)
    dead = set(range(len(graph))) - reachable(backwards, [GOAL])
    rests = sorted((square, n) for (square, sixes, _), n in numbers.items() if n and not sixes)
    return RollTable(
        game,
        positions,
        graph,
        after=np.array(graph),
        chances=np.array([float(chance) for _, chance in game.rules.die.faces]),
        at_rest=np.array([not sixes for _, sixes, _ in positions]),
        resting_on=dict(rests),
        dead=dead,
        unsure=reachable(backwards, dead),
    )


def _check_limits(game: Game) -> None:
    rules = game.rules
    sixes = len(rules.again)
    within_turn = min(sixes, 1) if rules.third_six == "ordinary" else sixes + sixes**2
    moves = game.board.size * len(rules.die.faces) * (1 + within_turn)
    if moves > MAX_MOVES:
        raise InputError(
            f"{game} has {moves:,} moves to consider, and the limit is {MAX_MOVES:,}. "
            "Use a smaller board or die, or let fewer rolls go again."
        )
    if min(float(chance) for _, chance in rules.die.faces) < MIN_CHANCE:
        raise InputError(f"The die has a face with a chance below the limit of {MIN_CHANCE:g}.")
