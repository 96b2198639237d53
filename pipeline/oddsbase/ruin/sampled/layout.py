"""What the compiled loop is told, and what it fills in."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats

HEDGES, ROWS = 7, 7
"""How many sums of luck a player has in each stage, and how many rows the loop works in."""


class Play(NamedTuple):
    bet: float
    """Infinite where the rule sets no limit."""
    drawn: bool
    antes: bool
    centred: bool
    beats: Floats
    """The chance that one seat (a row) beats another. Empty if the game is fair."""
    total: float
    deep: Floats
    caution: float
    until: int
    """Play stops when no more than this many are left."""
    timed: bool
    """Whether the rounds matter, so that even the shortest stack must be deep for the limit."""
    ceiling: float
    """Play also stops once the chips that must be lost before `until` have grown to this."""
    seed: np.uint64
    stage_of: NDArray[np.int64]
    """For each number of players left, which sums take the luck."""
    quantiles: NDArray[np.float32]
    rows: Floats
    sums: Floats
    seats: NDArray[np.int64]


class Games(NamedTuple):
    """A row a game. A player took, or shared, the places after `outlasted_by` up to `among`.

    Both are 0 for those who are still in when play stops.
    """

    stacks: Floats
    among: NDArray[np.int64]
    outlasted_by: NDArray[np.int64]
    rounds: Floats
    in_limit: NDArray[np.bool_]
    hedges: NDArray[np.float32]
    """Each player's sums of luck. Each has mean zero."""
