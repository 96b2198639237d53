"""A game roll by roll: every position that it can reach, and where each roll leads."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from oddsbase.errors import InputError
from oddsbase.markov import Flags, Floats
from oddsbase.markov.graph import leading_to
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
    after: Integers
    """`after[position, face]` is the next position."""
    chances: Floats
    """The chance of each face."""
    steps: Any
    """The sparse matrix of the chances that one roll leads from each position to each other."""
    at_rest: Flags
    """Whether each position lies between turns."""
    resting_on: dict[int, int]
    """The position of each square on which a turn can start, in the order of the squares."""
    dead: set[int]
    """The positions from which the goal can't be reached."""
    may_not_end: set[int]
    """The positions from which a dead one can be reached."""


def roll_table(game: Game, extra: Iterable[Position] = ()) -> RollTable:
    """With any `extra` positions, which the game may never reach."""
    from scipy.sparse import csr_array  # on use, as planning a build imports this module

    chances = [float(chance) for _, chance in game.rules.die.faces]
    _check_limits(game, chances)
    positions, graph = _explore(game, extra)
    after, size = np.array(graph, np.int64), len(graph)
    cells = np.arange(size).repeat(len(chances)), after.ravel()
    steps = csr_array((np.tile(chances, size), cells), shape=(size, size))
    dead = set(range(size)) - leading_to(steps, {GOAL})
    rests = sorted((square, n) for n, (square, sixes, _) in enumerate(positions) if n and not sixes)
    return RollTable(
        game,
        positions,
        after,
        np.array(chances),
        steps,
        at_rest=np.array([not sixes for _, sixes, _ in positions]),
        resting_on=dict(rests),
        dead=dead,
        may_not_end=leading_to(steps, dead) if dead else set(),
    )


def _explore(game: Game, extra: Iterable[Position]) -> tuple[list[Position], list[list[int]]]:
    """Every position, and for each the numbers of those that its rolls lead to."""
    rules = game.rules
    plain_squares = (square for square, end in enumerate(game.landing) if 0 < square == end)
    first = [*map(resting, [game.board.goal, rules.start, *plain_squares]), *extra]
    numbers = {position: number for number, position in enumerate(dict.fromkeys(first))}
    number = numbers.setdefault  # a new position gets the next number
    rolls = [roll for roll, _ in rules.die.faces]
    sixes = [(face, roll) for face, roll in enumerate(rolls) if roll in rules.again]
    others = [roll for roll in rolls if roll not in rules.again]
    graph = [[GOAL] * len(rolls)]
    moves: dict[int, list[int]] = {}
    while unexplored := list(numbers)[len(graph) :]:
        for position in unexplored:
            square = position[0]
            if square not in moves:  # only a six depends on the turn so far
                moves[square] = [
                    number((game.move(square, roll), 0, 0), len(numbers)) for roll in others
                ]
            row = moves[square].copy()
            for face, roll in sixes:
                row.insert(face, number(game.roll_six(position, roll), len(numbers)))
            graph.append(row)
    return list(numbers), graph


def _check_limits(game: Game, chances: list[float]) -> None:
    rules = game.rules
    sixes = len(rules.again)
    within_turn = min(sixes, 1) if rules.third_six == "ordinary" else sixes + sixes**2
    moves = game.board.size * len(rules.die.faces) * (1 + within_turn)
    if moves > MAX_MOVES:
        raise InputError(
            f"{game} has {moves:,} moves to consider, and the limit is {MAX_MOVES:,}. "
            "Use a smaller board or die, or let fewer rolls go again."
        )
    if min(chances) < MIN_CHANCE:
        raise InputError(f"The die has a face with a chance below the limit of {MIN_CHANCE:g}.")
