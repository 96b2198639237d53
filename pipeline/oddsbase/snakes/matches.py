"""Match play, with the Crawford rule and no gammons.

At any score a game is like one for money, but for what its two results are worth. So equities run
from −1 for losing the cube's present value to 1 for winning it, and `_stakes` turns them into
chances of the match. A side that needs no more than the cube's value has no use for it, so the
cube needs no limit.
"""

from itertools import product
from typing import NamedTuple

import numpy as np

from oddsbase.markov import Floats
from oddsbase.snakes.cube import CubeState, Owner
from oddsbase.snakes.cube_solver import MAX_WORK, CubeSolver, cube_solver
from oddsbase.snakes.limits import MAX_AWAY
from oddsbase.snakes.turns import Turns
from oddsbase.values import checked_int

# Looser than in money play, where an error doubles at each level. Here the errors only add up.
_TOLERANCE = 2e-11


class Score(NamedTuple):
    """The points that each side needs."""

    away: int
    opponent_away: int
    post_crawford: bool = False

    @property
    def swapped(self) -> "Score":
        return Score(self.opponent_away, self.away, self.post_crawford)

    @property
    def is_match_point(self) -> bool:
        return 1 in (self.away, self.opponent_away)

    @property
    def is_crawford(self) -> bool:
        return self.is_match_point and not self.post_crawford

    def after(self, won: int, lost: int) -> "Score":
        return Score(self.away - won, self.opponent_away - lost, self.is_match_point)

    def may_double(self, value: int) -> bool:
        return self.away > value and not self.is_crawford


def match_table(turns: Turns, longest: int, budget: float = MAX_WORK) -> dict[Score, float]:
    """The chance of the match at every score, before a coin decides who rolls first."""
    longest = checked_int(longest, "match's length", 1, MAX_AWAY)
    scores = _scores_to(longest, longest)
    with cube_solver(turns, _levels_of(scores), budget, is_match=True) as solver:
        match = _Match(solver)
        return {score: match.win(score) for score in scores}


def match_cube(turns: Turns, score: Score, value: int) -> tuple[Floats, CubeState]:
    """Every pair's chance of the game, and the roller's choice at this score."""
    later = [s for s in _scores_to(score.away, score.opponent_away) if s[:2] != score[:2]]
    levels = _levels_of(later) + _levels(score, value)
    with cube_solver(turns, levels, is_match=True) as solver:
        match = _Match(solver)
        for reached in later:  # in this order, each needs only those before it
            match.win(reached)
        return solver.wins, match.state(score, value)


def _scores_to(away: int, opponent_away: int) -> list[Score]:
    scores = product(range(1, away + 1), range(1, opponent_away + 1), (False, True))
    return [s for s in map(Score._make, scores) if s.is_match_point or not s.post_crawford]


def _levels_of(scores: list[Score]) -> int:
    """A score and its reverse are solved as one, and a level score needs no solving."""
    pairs = {(min(a, b), max(a, b)) for a, b, _ in scores if a != b}
    return sum(_levels(Score(a, b), 1) for a, b in pairs)


def _levels(score: Score, value: int) -> int:
    """The values and owners of the cube, from this one up, at which both sides can use it."""
    values = ((min(score.away, score.opponent_away) - 1) // value).bit_length()
    return max(2 * values - 1, 0) if value == 1 else values


class _Match:
    def __init__(self, solver: CubeSolver) -> None:
        self._solver = solver
        self._start = solver.turns.index(solver.turns.table.game.rules.start)
        self._wins: dict[Score, float] = {}

    def win(self, score: Score) -> float:
        if min(score.away, score.opponent_away) <= 0:
            return float(score.away <= 0)
        if score.away == score.opponent_away:
            return 0.5
        if score.away < score.opponent_away:  # solve the smaller chance, to keep its digits
            return 1 - self.win(score.swapped)
        if score not in self._wins:
            first, second, _ = self._both_sides(score, 1)
            equity = float((first - second)[self._start, self._start]) / 2
            self._wins[score] = worth(equity, self._stakes(score, 1))
        return self._wins[score]

    def state(self, score: Score, value: int) -> CubeState:
        """The roller's choice, with the cube centred if its value is 1, and otherwise theirs."""
        _, reply, double_take = self._both_sides(score, value)
        owner: Owner = "centre" if value == 1 else "roller"
        no_double = self._solver.roll_on(reply)
        return CubeState(value, owner, no_double, double_take, stakes=self._stakes(score, value))

    def _both_sides(self, score: Score, value: int) -> tuple[Floats, Floats, Floats | None]:
        """Each side's equity when on roll, and the first side's for a double and a take."""
        solver, other = self._solver, score.swapped
        if not score.may_double(value):
            if value > 1 or not other.may_double(value):
                return solver.cubeless, solver.cubeless, None
            reply, equity, _ = self._both_sides(other, value)
            return equity, reply, None
        double_take = self._double_take(score, value)
        mine = np.minimum(double_take, 1)
        if not other.may_double(value):
            # Losing this game loses the match anyway, so doubling at once is never wrong.
            return mine, solver.roll_on(mine), double_take
        theirs = np.minimum(self._double_take(other, 1), 1) if value == 1 else None
        equity = solver.settle(mine, theirs, solver.cubeless, _TOLERANCE)
        reply = solver.roll_on(equity)
        return equity, reply if theirs is None else np.maximum(reply, theirs), double_take

    def _double_take(self, score: Score, value: int) -> Floats:
        _, facing, _ = self._both_sides(score.swapped, 2 * value)
        lose, win = self._stakes(score, value)
        least, most = (2 * (x - lose) / (win - lose) - 1 for x in self._stakes(score, 2 * value))
        return least + (facing + 1) * ((most - least) / 2)

    def _stakes(self, score: Score, value: int) -> tuple[float, float]:
        return self.win(score.after(0, value)), self.win(score.after(value, 0))


def worth(equity: float, stakes: tuple[float, float]) -> float:
    """An equity in the units of the stakes."""
    lose, win = stakes
    return (lose + win) / 2 + equity * (win - lose) / 2
