"""When to double, given what a double is worth. Money play and match play both come down to this.

Equities are the roller's, from −1 for losing the cube's present value to 1 for winning it, in
arrays of the roller's square by the opponent's.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from math import inf, log

import numpy as np

from oddsbase.errors import InputError
from oddsbase.markov.arrays import Floats
from oddsbase.markov.fixed_point import enough_change, fixed_point
from oddsbase.progress import SILENT, Advance, Progress
from oddsbase.snakes.cube_steps import Method, methods, rolling_on
from oddsbase.snakes.limits import MAX_CUBE_MEAN_TURNS, MAX_CUBE_SIZE
from oddsbase.snakes.races import pair_wins
from oddsbase.snakes.turns import Turns

MAX_SECONDS = 45.0
"""The most work that one answer may be expected to take, as `Method.seconds` counts it."""

_TRIAL_SECONDS = 2.0  # of the real work, before its pace is judged
_LEEWAY = 1.3  # how far that pace may exceed the limit
_OVERRUN = 2  # how far work that has passed its trial may exceed the limit
_MOST_PILOT_STEPS = 4000
_NEVER = -2.0  # below every equity, and finite since a chance of 0 may multiply it


class _TooSlowError(Exception):
    pass


@dataclass(eq=False)
class CubeSolver:
    """Settles one level of the cube after another, for one game, within a limit on the work."""

    turns: Turns
    _horizon: float
    _method: Method
    _usual_steps: float
    _levels: int
    _seconds: float
    _advance: Advance

    def __post_init__(self) -> None:
        self.wins = pair_wins(self.turns)
        self.cubeless = 2 * self.wins - 1
        self.roll_on = rolling_on(self.turns)
        self._done, self._spent, self._is_on_trial = 0, 0.0, True

    def settle(
        self, mine: Floats, theirs: Floats | None, guess: Floats, tolerance: float
    ) -> Floats:
        """The equity of a roller to whom doubling is worth `mine`.

        `theirs` is the same for the opponent when on roll, or None if the roller owns the cube.
        """
        method, steps, unshown = self._method, 0, 1.0
        theirs = np.full_like(mine, _NEVER) if theirs is None else theirs
        step = method.step_for(self.turns, mine, theirs)
        enough = enough_change(self._horizon, tolerance)

        def paced(equity: Floats) -> Floats:
            nonlocal steps, unshown
            improved, steps = step(equity), steps + 1
            self._spent += method.seconds
            if self._spent > _OVERRUN * self._seconds:
                raise _TooSlowError
            if self._is_on_trial and self._spent > _TRIAL_SECONDS:
                # Once the pilot has proved wrong, the digits settled tell how far the level is.
                change = max(np.abs(improved - equity).max(), enough)
                is_late = steps > self._usual_steps
                self._judge(log(change, enough) if is_late else steps / self._usual_steps)
            self._advance(part := unshown / self._usual_steps)
            unshown -= part
            return improved

        guess = np.maximum(guess, mine)
        equity = fixed_point(paced, guess, self._horizon, tolerance, method.steps_a_round)
        self._advance(unshown)
        self._done += 1
        return equity

    def _judge(self, part: float) -> None:
        """Refuse a pace that would pass the limit. The trial lasts for at least the first level."""
        if self._spent * self._levels > _LEEWAY * self._seconds * (self._done + max(part, 0.01)):
            raise _TooSlowError
        self._is_on_trial = not self._done


@contextmanager
def cube_solver(
    turns: Turns,
    levels: int,
    progress: Progress = SILENT,
    seconds: float = MAX_SECONDS,
    is_match: bool = False,
) -> Iterator[CubeSolver]:
    """For that many calls of `settle`.

    A game that would take too long is refused by a pilot on one counter, or else by the pace at
    which the real work begins.
    """
    horizon = _horizon(turns)
    method, steps = _fastest(turns, horizon)
    try:
        if levels * steps * method.seconds > seconds:
            raise _TooSlowError
        with progress.track("Solving the cube", max(levels, 1)) as advance:
            yield CubeSolver(turns, horizon, method, steps, levels, seconds, advance)
    except _TooSlowError:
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


def _fastest(turns: Turns, horizon: float) -> tuple[Method, float]:
    """The best method, and about how many steps it takes for a level."""
    tried: list[tuple[Method, float]] = []
    best = inf
    for method in methods(turns):
        most = min(_MOST_PILOT_STEPS, min(best, MAX_SECONDS) / method.seconds)
        steps = _pilot(method, len(turns.squares), horizon, most)
        tried.append((method, steps))
        best = min(best, steps * method.seconds)
    return min(tried, key=lambda pair: pair[0].seconds * pair[1])


def _pilot(method: Method, size: int, horizon: float, most: float) -> float:
    """The steps in which an error in one counter's game dies away."""
    steps = 0

    def counted(error: Floats) -> Floats:
        nonlocal steps
        steps += 1
        if steps > most:
            raise _TooSlowError
        return method.solo(error)

    try:
        fixed_point(counted, np.ones(size), horizon, 1e-13, method.steps_a_round)
    except _TooSlowError:
        return 10 * steps  # a guess, since it was cut short
    return steps
