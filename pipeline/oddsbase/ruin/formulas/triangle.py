"""The triangle of three towers: its sorted states, its orders of going out, and its waves."""

from itertools import permutations

import numpy as np
from numpy.typing import NDArray

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.chains.states import all_states
from oddsbase.ruin.rules import Stacks

ORDERS = tuple(permutations((1, 2, 3)))
"""Players as they go out, the winner last."""


def count_states(total: int) -> int:
    """How many ways there are to split a total into three positive stacks, ignoring order."""
    return (total * total + 6) // 12


def sorted_states(total: int) -> Stacks:
    """The three rows stack_1 ≥ stack_2 ≥ stack_3 ≥ 1, with a column a state, in rising order."""
    return all_states(total, 3, range(3))


def decay_rate(theta: NDArray[np.floating]) -> Floats:
    """μ, the root of cosh μ = 2/cos θ − cos θ: how fast a wave along a side fades with depth."""
    return np.asarray(
        2 * np.arcsinh(np.sin(theta / 2) * np.sqrt((2 + np.cos(theta)) / np.cos(theta)))
    )
