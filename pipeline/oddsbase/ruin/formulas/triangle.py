"""The sorted states of three towers, and the orders in which their players can go out."""

from itertools import permutations

import numpy as np

from oddsbase.ruin.rules import Stacks

ORDERS = tuple(permutations((1, 2, 3)))
"""Players as they go out, the winner last."""


def count_states(total: int) -> int:
    """How many ways there are to split a total into three positive stacks, ignoring order."""
    return (total * total + 6) // 12


def sorted_states(total: int) -> Stacks:
    """The three rows stack_1 ≥ stack_2 ≥ stack_3 ≥ 1, with a column a state, in rising order."""
    largest = np.arange(-(-total // 3), total - 1)
    lowest = (total - largest + 1) // 2
    counts = np.minimum(largest, total - largest - 1) - lowest + 1
    states = np.empty((3, counts.sum()), dtype=np.int64)
    states[0] = np.repeat(largest, counts)
    states[1] = np.arange(states.shape[1]) + np.repeat(lowest - counts.cumsum() + counts, counts)
    states[2] = total - states[0] - states[1]
    return states
