"""The equation of `snakes_matches`: a score is worth one game, played for the scores that follow.

The table doesn't hold that game's positions, so it is played out here by plain iteration, for the
stored chances of the later scores. Arrays are the roller's chance of the match, by the roller's
square and the other's. The iteration's own error is at most its last change times the rounds of a
race, and only a gap beyond that error counts. It is negligible unless the work is cut short, as in
a game of hundreds of squares or thousands of turns.
"""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from oddsbase.equations.precise import Floats
from oddsbase.equations.race import summed_over_rounds
from oddsbase.equations.turn import turn_of

Score = tuple[int, int, bool]

_TOLERANCE = 3e-10
_MAX_PRODUCTS = 2e10  # for one table: some seconds
_ROUNDS_PER_TEST = 8


def scores_of(spec: Mapping[str, Any]) -> list[Score]:
    """In key order. Those with a side 1 away come twice: in the Crawford game, and after it."""
    aways = range(1, spec["max_match"] + 1)
    return [s for s in product(aways, aways, (False, True)) if 1 in s[:2] or not s[2]]


def residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    scores = scores_of(spec)
    wins = dict(zip(scores, rows["win"], strict=True))
    games, gaps = _Games(spec, wins), {}
    for a, b, post in scores:
        if a == b:  # the coin makes the two sides alike
            gaps[a, b, post] = abs(wins[a, b, post] - 0.5)
        elif a < b:
            win, error = games.from_the_start((a, b, post))
            gaps[a, b, post] = abs(wins[a, b, post] - win) - error
            gaps[b, a, post] = abs(wins[b, a, post] - (1 - win)) - error
    return {"win": np.maximum([gaps[score] for score in scores], 0)}


class _Games:
    def __init__(self, spec: Mapping[str, Any], wins: Mapping[Score, float]) -> None:
        from scipy.sparse import csr_array

        chain, _, self.start = turn_of(spec, from_any_square=False)
        self.wins, self.rounds = wins, float(chain.max_steps.max())
        self.moves, self.finish = csr_array(chain.moves), chain.step.rounded[:, -1:]
        cost = 2 * (self.moves.nnz * len(self.finish) + 20_000) * _ROUNDS_PER_TEST
        levels = len(wins) * spec["max_match"].bit_length() / 3
        self.max_tests = max(round(_MAX_PRODUCTS / cost / levels), 1)
        finishing = self.finish * np.ones(len(self.finish))
        self.race = summed_over_rounds(chain.moves, finishing, until=1e-9)
        """The roller's chance of a game with no cube."""

    def from_the_start(self, score: Score) -> tuple[float, float]:
        first, second, error = self._played(score, 1)
        return float((first + 1 - second)[self.start, self.start]) / 2, error

    def _after(self, score: Score, won: int, lost: int) -> float:
        a, b, _ = score
        if won >= a or lost >= b:
            return float(won >= a)
        return self.wins[a - won, b - lost, 1 in (a, b)]

    def _played(self, score: Score, value: int) -> tuple[Floats, Floats, float]:
        """Each side's chances when on roll, and their error. Above 1, the first owns the cube."""
        a, b, post = score
        win, lose = self._after(score, value, 0), self._after(score, 0, value)
        mine, my_error = self._doubled(score, value)
        theirs, their_error = self._doubled((b, a, post), 1) if value == 1 else (0.0, 0.0)
        # Rolling on is worth this, less Q times the other's chances.
        rest = self.moves.sum(axis=1)[:, None]
        my_roll, their_roll = self.finish * win + rest, self.finish * (1 - lose) + rest
        first = np.maximum(lose + (win - lose) * self.race, mine)
        second = np.maximum(their_roll - self.moves @ first.T, theirs)
        for _ in range(self.max_tests):
            for _ in range(_ROUNDS_PER_TEST):
                before, first = first, np.maximum(my_roll - self.moves @ second.T, mine)
                second = np.maximum(their_roll - self.moves @ first.T, theirs)
            error = float(np.abs(first - before).max()) * self.rounds
            if error <= _TOLERANCE:
                break
        return first, second, error + max(my_error, their_error)

    def _doubled(self, score: Score, value: int) -> tuple[Floats | float, float]:
        """A double's worth, or 0 if it isn't allowed or can't gain, and an error bound."""
        a, b, post = score
        if a <= value or (b == 1 and not post):
            return 0.0, 0.0
        _, taken, error = self._played((b, a, post), 2 * value)
        return np.minimum(taken, self._after(score, value, 0)), error
