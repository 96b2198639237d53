"""Small absorbing chains in floats, accurate however slowly they are absorbed.

Q is `moves`, and `exits` is each state's chance of being absorbed in one step. Nothing here finds
`exits` as one minus a row of Q: for a slow chain, that subtraction would lose every digit.
"""

from collections.abc import Iterator
from itertools import count
from typing import NamedTuple

import numpy as np

from oddsbase.markov import Floats

# Products of smaller chances would be subnormal, which processors multiply very slowly.
NEGLIGIBLE = 1e-150

_HARMLESS_SQUARINGS = 5


def expected_rewards(moves: Floats, exits: Floats, rewards: Floats) -> Floats:
    """Solve X = R + QX, for rewards of zero or more. Every state must be able to exit.

    This is elimination in the manner of Grassmann, Taksar and Heyman: a pivot is the sum of the
    chances of leaving its state. With no subtraction, each value has a small relative error.
    """
    moves, exits, values = moves.copy(), exits.copy(), rewards.copy()
    for last in reversed(range(len(exits))):
        leaving = exits[last] + moves[last, :last].sum()
        moves[last, :last] /= leaving
        exits[last] /= leaving
        values[last] /= leaving
        sources = moves[:last, last].nonzero()[0]
        chances = moves[sources, last]
        moves[sources, :last] += np.multiply.outer(chances, moves[last, :last])
        exits[sources] += chances * exits[last]
        values[sources] += np.multiply.outer(chances, values[last])
    for state in range(len(exits)):
        targets = moves[state, :state].nonzero()[0]
        values[state] += moves[state, targets] @ values[targets]
    return values


def variance_of_steps(moves: Floats, exits: Floats, means: Floats) -> Floats:
    """The variance of the number of steps until absorption, given its mean from each state."""
    # E[T²] − E[T]² cancels where T hardly varies. The law of total variance doesn't, but it
    # takes differences of means, which cancel where T is huge. Each is used where it is sound.
    step_variance = (moves * (1 + means - means[:, None]) ** 2).sum(axis=1) + exits * (
        1 - means
    ) ** 2
    square, total = expected_rewards(
        moves, exits, np.column_stack([2 * means - 1, step_variance])
    ).T
    variance: Floats = np.where(square > 1.01 * means**2, square - means**2, total)
    return variance


class MatrixPower(NamedTuple):
    """Many steps as one: a power of Q, and each state's chances of ending in them and of not."""

    moves: Floats
    absorbed: Floats
    left: Floats


def squarings(moves: Floats, exits: Floats) -> Iterator[MatrixPower]:
    """The powers for 1, 2, 4, … steps."""
    power, absorbed, ones = moves, exits, np.ones_like(exits)
    for squared in count():
        left = power @ ones
        # Squaring doubles the rounding error in a row's sum, which would soon swamp a small
        # chance of absorption. So that chance is kept separately, and each row is rescaled to it.
        if squared > _HARMLESS_SQUARINGS and (slow := absorbed < 0.5).any():
            power = (
                power * np.divide(1 - absorbed, left, out=np.ones_like(left), where=slow)[:, None]
            )
            power[power < NEGLIGIBLE] = 0
            left = np.where(slow, 1 - absorbed, left)
        yield MatrixPower(power, absorbed, left)
        absorbed = absorbed + power @ absorbed
        power = power @ power
