"""The triangle of three towers: its states, and who is ruined first from one of them, in floats.

Those chances have a small absolute error, and take under a millisecond. They price deals, where
thousands of tables may be waiting. `closed_form` has the formula, and keeps tiny chances right too.
"""

import math
from collections.abc import Sequence
from functools import cache
from itertools import permutations

import numpy as np
from numpy.typing import ArrayLike, NDArray

from oddsbase.markov import Floats
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.rules import Stacks

ORDERS = tuple(permutations((1, 2, 3)))
"""Players as they go out, the winner last."""
BOUND = 1e-12
"""On each chance's absolute error, for the series and for the limit: see docs/methods.md."""

_SUMMED_TOTAL, _MOST_TERMS = 3000, 4500  # a total of 3,000 has under 4,500 terms
_SMOOTH_STACK = 1000  # with a middle stack of this, the limit is right to rounding
_DIXON_TERMS = 26
_DIXON_SIDE = math.gamma(1 / 3) ** 2 / (3 * math.gamma(2 / 3))


def sorted_states(total: int) -> Stacks:
    """The three rows stack_1 ≥ stack_2 ≥ stack_3 ≥ 1, with a column a state, in rising order."""
    return all_states(total, 3, range(3))


def decay_rate(theta: NDArray[np.floating]) -> Floats:
    """μ, the root of cosh μ = 2/cos θ − cos θ: how fast a wave along a side fades with depth."""
    return np.asarray(
        2 * np.arcsinh(np.sin(theta / 2) * np.sqrt((2 + np.cos(theta)) / np.cos(theta)))
    )


def is_summed(stacks: Sequence[int]) -> bool:
    """Whether the series is short enough to sum. If not, `first_out` starts from the limit."""
    return _terms(stacks) <= _MOST_TERMS


def first_out(stacks: Sequence[int]) -> Floats:
    """Each player's chance of being ruined first, with bets of one chip."""
    low, middle, high = sorted(stacks)
    if is_summed(stacks):
        return _summed(stacks)
    if middle >= _SMOOTH_STACK:
        return limit_first_out(stacks)
    # The game leaves its limit only near a corner, and does so in the same way at any total.
    smaller = [_SUMMED_TOTAL - low - middle if stack == high else stack for stack in stacks]
    limit, smaller_limit = limit_first_out(np.transpose([stacks, smaller])).T
    return np.asarray(np.maximum(limit + (_summed(smaller) - smaller_limit), 0))


def limit_first_out(stacks: ArrayLike) -> Floats:
    """The same chances in the limit of small bets. A row is a player, and a column a state.

    The limit is Brownian motion in an equilateral triangle. The cube of Dixon's function sm maps
    that onto the upper half plane, with the leader's corner at 0. There the chance of reaching a
    side is the angle that it subtends, over π.
    """
    chips = np.asarray(stacks, dtype=float)
    low, middle, high = np.sort(chips, axis=0)
    point = (middle + low * (1 + 1j * math.sqrt(3)) / 2) * _DIXON_SIDE / (low + middle + high)
    image = point * np.polyval(_dixon_series()[::-1], point**3)
    leader, second = -np.angle(1 - image**3) / math.pi, 3 * np.angle(image) / math.pi
    others = np.where(chips == middle, second, 1 - leader - second)
    return np.asarray(np.where(chips == high, leader, others))


@cache
def _dixon_series() -> list[float]:
    """The coefficients of z, z⁴, z⁷, … in sm z, from sm′ = cm² and cm′ = −sm²."""
    sm, cm = [1.0], [1.0]
    for n in range(1, _DIXON_TERMS):
        cm.append(-float(np.dot(sm, sm[::-1])) / (3 * n))
        sm.append(float(np.dot(cm, cm[::-1])) / (3 * n + 1))
    return sm


def _terms(stacks: Sequence[int]) -> int:
    """All of the series, or as far as its terms have fallen by exp(−40)."""
    return min((3 * sum(stacks) - 1) // 2, 22 * sum(stacks) // min(stacks))


def _summed(stacks: Sequence[int]) -> Floats:
    """The closed form, with the value 1 along the side where a player is out."""
    total = sum(stacks)
    k = np.arange(1, _terms(stacks) + 1)
    step, period = math.pi / (3 * total), 6 * total
    theta, sign = k * step, 1 - 2 * (k % 2)
    mu = decay_rate(theta)
    weights = np.sin((total - 1) * k % period * step) / np.sin(theta) / -np.expm1(-2 * total * mu)

    def row(d: int) -> Floats:
        near, far = (np.exp(-np.minimum(mu * x, 100)) for x in (d, total - d))
        return np.asarray(weights * (far * (1 - near * near) - sign * near * (1 - far * far)))

    rows = {stack: row(stack) for stack in stacks}

    def h(t: int, d: int) -> float:
        series = float((rows[d] * np.cos(k * t % period * step)).sum())
        return ((total - 1) * (2 * d - total) / total + 2 * series) / (3 * total)

    def ruined(c: int, a: int, b: int) -> float:
        return -h(a - b + 3 * total, c) - h(-2 * a - b, b) - h(a + 2 * b, a)

    low, middle, high = sorted(stacks)
    leader, second = ruined(high, low, middle), ruined(middle, low, high)
    chances = {low: 1 - leader - second, middle: second, high: leader}
    return np.array([chances[stack] for stack in stacks])
