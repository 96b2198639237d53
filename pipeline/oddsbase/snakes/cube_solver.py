"""When to double, given what a double is worth. Money play and match play both come down to this.

Equities are the roller's, from −1 for losing the cube's present value to 1 for winning it, in
arrays of the roller's square by the opponent's.
"""

from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov import Floats
from oddsbase.markov.fixed_point import fixed_point
from oddsbase.progress import Advance, track
from oddsbase.snakes.cube_steps import method_for, rolling_on
from oddsbase.snakes.limits import MAX_CUBE_MEAN_TURNS, MAX_CUBE_SIZE
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.turns import Turns

MAX_WORK = 55e9
"""The budget of one answer, as `Method.work` counts it: about a minute. It is counted and not
timed, so that every machine refuses the same games."""

_FEWEST_ROUNDS = 2  # that a level is likely to take
_NO_DOUBLE = -2.0  # below every equity, and finite since a chance of 0 may multiply it


class _OverBudgetError(Exception):
    pass


class CubeSolver:
    """Solves one level of the cube after another, for one game, within a budget of work."""

    def __init__(self, turns: Turns, levels: int, budget: float, advance: Advance) -> None:
        self.turns, self._horizon, self._method = turns, _horizon(turns), method_for(turns)
        self._budget, self._advance = budget, advance
        # Every level's least work is charged now, so that too large a question is refused early.
        self._least = _FEWEST_ROUNDS * self._method.steps_a_round * self._method.work
        self._spend(levels * self._least)
        self.wins = pair_wins(turns)
        self.cubeless = 2 * self.wins - 1
        self.roll_on = rolling_on(turns)

    def settle(
        self, mine: Floats, theirs: Floats | None, guess: Floats, tolerance: float
    ) -> Floats:
        """The equity of a roller to whom doubling is worth `mine`.

        `theirs` is the same for the opponent when on roll, or None if the roller owns the cube.
        """
        theirs = np.full_like(mine, _NO_DOUBLE) if theirs is None else theirs
        method = self._method
        step = method.step_for(self.turns, mine, theirs)
        self._budget += self._least

        def counted(equity: Floats) -> Floats:
            self._spend(method.work)
            return step(equity)

        guess = np.maximum(guess, mine)
        equity = fixed_point(counted, guess, self._horizon, tolerance, method.steps_a_round)
        self._advance(1)
        return equity

    def _spend(self, work: float) -> None:
        self._budget -= work
        if self._budget < 0:
            raise _OverBudgetError


@contextmanager
def cube_solver(
    turns: Turns,
    levels: int,
    budget: float = MAX_WORK,
    is_match: bool = False,
) -> Iterator[CubeSolver]:
    """A solver for that many calls of `settle`."""
    try:
        with track("Solving the cube", max(levels, 1)) as advance:
            yield CubeSolver(turns, levels, budget, advance)
    except _OverBudgetError:
        fewer = "a shorter match" if is_match else "a lower --cube-limit"
        raise InputError(
            f"The cube of {turns.table.game} would take more than the limit of about a minute. "
            f"Try {f'{fewer}, or ' if levels > 1 else ''}a smaller or quicker game."
        ) from None


def _horizon(turns: Turns) -> float:
    """No race has more rounds than this on average. A game past the cube's limits is refused."""
    game = turns.table.game
    if game.board.size > MAX_CUBE_SIZE:
        raise InputError(f"The cube is solved for boards of up to {MAX_CUBE_SIZE:,} squares.")
    longest = float(turns.means()[0].max())
    if longest > MAX_CUBE_MEAN_TURNS:
        raise InputError(
            f"{game} can last {longest:.6g} turns on average. The cube is solved for games of up "
            f"to {MAX_CUBE_MEAN_TURNS:,}, past which rounding could spoil its equities."
        )
    return longest
