"""The equation of `snakes_matches`: a score is worth one game, played for the scores that follow.

The table doesn't hold that game's positions, so it is played out here by plain iteration, for the
stored chances of the later scores. Arrays are the roller's chance of the match, by the roller's
square and the other's. Iteration leaves a doubt, at most its last change times the rounds of a
race, and only a gap beyond that doubt counts. It is negligible unless the work is cut short, as in
a game of hundreds of squares or thousands of turns.
"""

from collections.abc import Mapping
from itertools import product
from typing import Any

import numpy as np
import polars as pl

from oddsbase.equations.chain import Chain
from oddsbase.equations.precise import Floats
from oddsbase.equations.snakes_rolls import Rolls
from oddsbase.equations.turn import turn_of

Score = tuple[int, int, bool]

_ENOUGH = 3e-10
_MOST_PRODUCTS = 2e10  # for one table: some seconds
_ROUNDS_A_LOOK = 8
_MOST_SQUARINGS = 64


def match_residuals(spec: Mapping[str, Any], rows: pl.DataFrame) -> dict[str, Floats]:
    wins = {(a, b, post): win for a, b, post, win in rows.drop("board", "rules").rows()}
    aways = range(1, spec["max_match"] + 1)
    scores = [s for s in product(aways, aways, (False, True)) if 1 in s[:2] or not s[2]]
    if list(wins) != scores:
        raise ValueError("a score is missing, or is past the longest match")
    games, gaps = _Games(spec, wins), {}
    for a, b, post in scores:
        if a == b:  # the coin makes the two sides alike
            gaps[a, b, post] = abs(wins[a, b, post] - 0.5)
        elif a < b:
            win, doubt = games.from_the_start((a, b, post))
            gaps[a, b, post] = abs(wins[a, b, post] - win) - doubt
            gaps[b, a, post] = abs(wins[b, a, post] - (1 - win)) - doubt
    return {"win": np.maximum([gaps[score] for score in scores], 0)}


class _Games:
    def __init__(self, spec: Mapping[str, Any], wins: Mapping[Score, float]) -> None:
        from scipy.sparse import csr_array

        chain = Chain(turn_of(spec, Rolls(spec).squares).step)
        self.wins, self.rounds = wins, float(chain.most_steps.max())
        self.moves, self.finish = csr_array(chain.moves), chain.step.rounded[:, -1:]
        cost = 2 * (self.moves.nnz * len(self.finish) + 20_000) * _ROUNDS_A_LOOK
        levels = len(wins) * spec["max_match"].bit_length() / 3
        self.most_looks = max(round(_MOST_PRODUCTS / cost / levels), 1)
        # With no cube, W = f + Q·W·Qᵀ. Each squaring doubles the rounds summed.
        self.race, power = self.finish * np.ones(len(self.finish)), chain.moves
        for _ in range(_MOST_SQUARINGS):
            if power.sum(axis=1).max() < 1e-9:
                break
            self.race, power = self.race + power @ self.race @ power.T, power @ power

    def from_the_start(self, score: Score) -> tuple[float, float]:
        first, second, doubt = self._played(score, 1)
        return float(first[0, 0] + 1 - second[0, 0]) / 2, doubt

    def _after(self, score: Score, won: int, lost: int) -> float:
        a, b, _ = score
        if won >= a or lost >= b:
            return float(won >= a)
        return self.wins[a - won, b - lost, 1 in (a, b)]

    def _played(self, score: Score, value: int) -> tuple[Floats, Floats, float]:
        """Each side's chances when on roll, and the doubt. Above 1, the first owns the cube."""
        a, b, post = score
        win, lose = self._after(score, value, 0), self._after(score, 0, value)
        mine, my_doubt = self._doubled(score, value)
        theirs, their_doubt = self._doubled((b, a, post), 1) if value == 1 else (0.0, 0.0)
        # Rolling on is worth this, less Q times the other's chances.
        rest = self.moves.sum(axis=1)[:, None]
        my_roll, their_roll = self.finish * win + rest, self.finish * (1 - lose) + rest
        first = np.maximum(lose + (win - lose) * self.race, mine)
        second = np.maximum(their_roll - self.moves @ first.T, theirs)
        for _ in range(self.most_looks):
            for _ in range(_ROUNDS_A_LOOK):
                before, first = first, np.maximum(my_roll - self.moves @ second.T, mine)
                second = np.maximum(their_roll - self.moves @ first.T, theirs)
            doubt = float(np.abs(first - before).max()) * self.rounds
            if doubt <= _ENOUGH:
                break
        return first, second, doubt + max(my_doubt, their_doubt)

    def _doubled(self, score: Score, value: int) -> tuple[Floats | float, float]:
        """What a double is worth, which is 0 if it isn't allowed or can't gain, and the doubt."""
        a, b, post = score
        if a <= value or (b == 1 and not post):
            return 0.0, 0.0
        _, taken, doubt = self._played((b, a, post), 2 * value)
        return np.minimum(taken, self._after(score, value, 0)), doubt
