"""A game turn by turn. With a whole turn as one step, any house rules make a Markov chain."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import takewhile

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.markov.dense import expected_rewards
from oddsbase.markov.graph import reachable
from oddsbase.phrases import merged_spans, spans_text
from oddsbase.snakes.game import Game
from oddsbase.snakes.rolls import GOAL, Integers, RollTable, roll_table
from oddsbase.values import checked_int

MAX_MEAN_TURNS = 1e100


@dataclass(frozen=True, eq=False)
class Turns:
    """One turn, among the squares from which the game is sure to be finished."""

    table: RollTable
    squares: list[int]
    moves: Floats
    """`moves[i, j]` is the chance that a turn from `squares[i]` ends on `squares[j]`."""
    finish: Floats
    """The chance that a turn from each square ends the game."""
    rolls: Floats
    """The mean number of rolls in a turn from each square."""

    def index(self, square: int) -> int:
        """The row of a square. A square that has none is refused, with the reason."""
        return self.squares.index(check_square(self.table, square))

    def means(self) -> tuple[Floats, Floats]:
        """The mean turns, and the mean rolls, that it takes to finish from each square."""
        return self._means

    @cached_property
    def _means(self) -> tuple[Floats, Floats]:
        rewards = np.column_stack([np.ones_like(self.rolls), self.rolls])
        with np.errstate(all="ignore"):
            turns, rolls = expected_rewards(self.moves, self.finish, rewards).T
        if not (rolls <= MAX_MEAN_TURNS).all():
            raise too_slow(self.table.game)
        return turns, rolls


def turns_of(game: Game) -> Turns:
    return turns_from(roll_table(game))


def finishable_turns(game: Game) -> Turns:
    """Refuses a game that might never end from its start."""
    check_square(table := roll_table(game), game.rules.start)
    return turns_from(table)


def turns_from(table: RollTable) -> Turns:
    squares, ends, rolls = _one_turn(table, without=table.may_not_end)
    return Turns(table, squares, ends[:, :-2].copy(), ends[:, -2].copy(), rolls)


def too_slow(game: Game) -> InputError:
    return InputError(f"{game} can last more than {MAX_MEAN_TURNS:g} rolls, which is the limit.")


def check_square(table: RollTable, square: int) -> int:
    """Refuse a square on which no turn starts, or from which the game may never end."""
    game = table.game
    board = game.board
    square = checked_int(square, "counter's square", 0, board.size - (board.goal == board.size))
    if square == board.goal:
        raise InputError(f"No turn starts on {square}: it is the goal, where the game is over.")
    if square in table.resting_on:
        if table.resting_on[square] in table.may_not_end:
            raise InputError(_why_unfinished(table, square))
        return square
    end = game.landing[square]
    if end == square:
        raise InputError(f"No turn starts on {square}: the game starts on {game.rules.start}.")
    jump = "ladder takes the counter up" if end > square else "snake takes the counter down"
    raise InputError(f"No turn starts on square {square}: its {jump} to {end}.")


def _one_turn(table: RollTable, without: set[int]) -> tuple[list[int], Floats, Floats]:
    """The squares, the chances of where a turn from each ends, and its mean number of rolls.

    The last two columns of chances are for the goal and for all the positions in `without`.
    """
    squares = [square for square, number in table.resting_on.items() if number not in without]
    origins = np.array([table.resting_on[square] for square in squares], dtype=np.int64)
    columns = np.full(len(table.positions), -1)
    columns[origins] = np.arange(len(squares))
    columns[GOAL], columns[list(without)] = len(squares), len(squares) + 1
    rules = table.game.rules
    follow = _follow_endless_sixes if rules.again and rules.third_six == "ordinary" else _follow
    return squares, *follow(table, origins, columns, len(squares) + 2)


def _follow(
    table: RollTable, origins: Integers, columns: Integers, width: int
) -> tuple[Floats, Floats]:
    """Follow every run of rolls from each origin, until it meets a position that has a column."""
    ends, rolls = np.zeros(len(origins) * width), np.zeros(len(origins))
    rows, positions, chances = np.arange(len(origins)), origins, np.ones(len(origins))
    while len(rows):
        np.add.at(rolls, rows, chances)
        rows, positions = rows.repeat(len(table.chances)), table.after.take(positions, 0).ravel()
        chances, reached = (chances[:, None] * table.chances).ravel(), columns[positions]
        over, going = reached >= 0, (reached < 0).nonzero()
        np.add.at(ends, (rows * width + reached)[over], chances[over])
        rows, positions, chances = rows[going], positions[going], chances[going]
    return ends.reshape(len(origins), width), rolls


def _follow_endless_sixes(
    table: RollTable, origins: Integers, columns: Integers, width: int
) -> tuple[Floats, Floats]:
    """The same where a turn can last any number of rolls, and so is itself an absorbing chain."""
    midway = np.flatnonzero(columns < 0)
    columns = columns.copy()
    columns[midway] = width + np.arange(len(midway))
    first, _ = _follow(table, origins, columns, width + len(midway))
    later, ones = _follow(table, midway, columns, width + len(midway))
    rewards = np.column_stack([later[:, :width], ones])
    with np.errstate(all="ignore"):  # a turn too long for floats is refused by `Turns.means`
        rest = expected_rewards(later[:, width:], later[:, :width].sum(axis=1), rewards)
        rest = first[:, width:] @ rest
    return first[:, :width] + rest[:, :-1], 1 + rest[:, -1]


def _why_unfinished(table: RollTable, square: int) -> str:
    game, origin = table.game, table.resting_on[square]
    met = reachable(table.steps, [origin]) & table.dead
    dead = sorted({table.positions[number][0] for number in met})
    chance = 0 if origin in table.dead else _chance_of_finishing(table, square)
    shown = f"{chance:.9g}" if chance < 1 - 1e-9 else "just under 1"
    verdict = f"can't {'' if origin in table.dead else 'always '}be finished from square {square}"
    ahead = list(takewhile(lambda s: game.landing[s] < s, range(dead[-1] + 1, game.board.goal)))
    wall = f" Nobody can pass the snakes on {_spans(ahead)}." if len(ahead) > 1 else ""
    return (
        f"{game} {verdict}: the chance of finishing is {shown}.{wall}\n"
        f"The dead squares, from which {game.board.goal} can't be reached: {_spans(dead)}. "
        "Change the board, the die or the overshoot rule."
    )


def _chance_of_finishing(table: RollTable, square: int) -> float:
    squares, ends, _ = _one_turn(table, without=table.dead)
    with np.errstate(all="ignore"):
        chances = expected_rewards(ends[:, :-2], ends[:, -2:].sum(axis=1), ends[:, -2])
    return float(chances[squares.index(square)])


def _spans(squares: Sequence[int], most: int = 30) -> str:
    """Such as `3, 7 to 12, 20`."""
    spans = merged_spans((square, square) for square in squares)
    return spans_text(spans[:most]) + (f" and more, up to {squares[-1]}" if spans[most:] else "")
