"""The rules of the tower games: the states of a total, and every way that a round can go.

An array of stacks has a row for each seat, and a column for each state.
"""

from collections.abc import Iterator
from itertools import combinations, permutations
from typing import Any

import numpy as np

from oddsbase.equations.precise import Floats, Integers, Precise, Step

_MOVES_AT_ONCE = 2**17


def every_state(total: int, players: int, alike: int) -> Integers:
    """In ascending order, with the first `alike` stacks falling."""
    stacks, left = list[Integers](), np.array([total])
    for seat in range(players - 1):
        seats_left = players - seat
        least = -(-left // seats_left) if alike == players else 1
        most = left - (seats_left - 1)
        most = np.minimum(most, stacks[-1]) if 0 < seat < alike else most
        counts = np.maximum(most - least + 1, 0)
        own = np.arange(counts.sum()) + np.repeat(least - (counts.cumsum() - counts), counts)
        stacks, left = [*(stack.repeat(counts) for stack in stacks), own], left.repeat(counts) - own
    return np.array([*stacks, left])


class Round:
    """One round from every state, as a matrix with a row for each state and player.

    Its columns are those same rows, and then one for each player in each state of `ruined`. Under
    the model `icm`, a pair meets with a chance proportional to the product of their stacks.
    """

    def __init__(self, total: int, players: int, model: str = "tower", bet: int = 1) -> None:
        self._model, self._bet, self._alike = model, bet, players - (model == "centric")
        self._grid = (total + 1,) * players
        seatings = every_state(total + players, players, self._alike) - 1  # with empty seats too
        empty = (seatings == 0).sum(axis=0)
        self.ruined = seatings[:, empty >= 1 if model == "symmetric" else empty == 1]
        self.stacks = seatings[:, empty == 0].astype(np.int16)
        codes = np.ravel_multi_index(tuple(np.hstack([self.stacks, self.ruined])), self._grid)
        self._order, self._codes = codes.argsort().astype(np.int32), np.sort(codes)

    def step(self) -> Step:
        tops, bottoms, cells, shape = self._moves(self.stacks)
        chances = Precise.ratio(tops, bottoms)[np.tile(np.arange(len(tops)), len(self.stacks))]
        return Step(chances, cells, shape)

    def mean(self, values: Floats) -> Floats:
        """In floats, and some states at a time, so that the whole matrix is never in memory."""
        parts = 1 + self.stacks.size * len(self.stacks) // _MOVES_AT_ONCE
        return np.vstack([self.matrix(s) @ values for s in np.array_split(self.stacks, parts, 1)])

    def matrix(self, stacks: Integers) -> Any:
        """The rows of these states, in floats."""
        from scipy.sparse import coo_array

        tops, bottoms, cells, shape = self._moves(stacks)
        return coo_array((np.tile(tops / bottoms, len(stacks)), cells), shape=shape)

    def _moves(self, stacks: Integers) -> tuple[Integers, Integers, Any, tuple[int, int]]:
        """Each move's chance as a ratio, its cells for each seat in turn, and the shape."""
        ways = zip(*self._ways(stacks), strict=True)
        source, after, tops, bottoms = (np.concatenate(part, axis=-1) for part in ways)
        falling, seat_after = _sorted_seats(after, self._alike)
        target = self._order[self._codes.searchsorted(np.ravel_multi_index(falling, self._grid))]
        players, seats = len(stacks), np.arange(len(stacks), dtype=np.int32)[:, None]
        cells = (source * players + seats).ravel(), (target * players + seat_after).ravel()
        return tops, bottoms, cells, (stacks.size, len(self._codes) * players)

    def _ways(self, stacks: Integers) -> Iterator[tuple[Integers, Integers, Integers, Integers]]:
        """Each meeting's moves: their states, the stacks after them, and the chances as ratios."""
        seats, model = range(len(stacks)), self._model
        meetings = [(winner, [loser]) for winner, loser in permutations(seats, 2)]
        if model == "symmetric":
            meetings = [(winner, [seat for seat in seats if seat != winner]) for winner in seats]
        elif model == "centric":
            meetings = [(one, other) for one, other in meetings if seats[-1] in (one, *other)]
        odds = np.ones((len(meetings), stacks.shape[1]), np.int64)
        if model == "icm":
            odds *= [stacks[winner] * stacks[loser] for winner, [loser] in meetings]
        source: Integers = np.arange(stacks.shape[1], dtype=np.int32)
        whole = odds.sum(axis=0)
        for (winner, losers), tops in zip(meetings, odds, strict=True):
            shortest = stacks[[winner, *losers]].min(axis=0)
            stake = shortest if model == "all-in" else np.minimum(shortest, self._bet)
            after, bottoms = stacks.copy(), whole
            if model == "uniform":
                source, less = np.nonzero(np.arange(shortest.max()) < shortest[:, None])
                stake, after = less + 1, stacks[:, source]
                tops, bottoms = tops[source], (whole * shortest)[source]
            after[winner] += stake * len(losers)
            after[losers] -= stake
            yield source, after, tops, bottoms


def _sorted_seats(stacks: Integers, alike: int) -> tuple[tuple[Integers, ...], Integers]:
    """The first seats' stacks in falling order, and the seat that each player has then."""
    seats = np.arange(len(stacks), dtype=np.int8)[:, None].repeat(stacks.shape[1], axis=1)
    falling = list(stacks)
    for one, other in combinations(range(alike), 2):
        is_passed = stacks[one] < stacks[other]
        seats[one] += is_passed
        seats[other] -= is_passed
        pair = falling[one], falling[other]
        falling[one], falling[other] = np.maximum(*pair), np.minimum(*pair)
    return tuple(falling), seats
