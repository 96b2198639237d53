"""What a chain can and can't do, read from its sparse matrix of steps with no arithmetic.

Planning a build imports this module, so SciPy is imported on use.
"""

from collections.abc import Iterable
from typing import Any

import numpy as np

from oddsbase.markov import Flags, Floats


def reachable(steps: Any, origins: Iterable[int]) -> set[int]:
    """The origins, and every state that a path from one of them leads to."""
    from scipy.sparse.csgraph import dijkstra

    distances = dijkstra(steps, indices=list(origins), min_only=True)
    return set(np.flatnonzero(distances < np.inf).tolist())


def leading_to(steps: Any, targets: Iterable[int]) -> set[int]:
    """The targets, and every state from which a path leads to one of them."""
    return reachable(steps.T, targets)


def fewest_counted(steps: Any, target: int, counted: Flags) -> Floats:
    """From each state, the fewest counted states that a path to the target leaves, or infinity."""
    from scipy.sparse.csgraph import dijkstra

    backwards = steps.T.tocsr(copy=True)
    backwards.data = counted[backwards.indices].astype(float)  # a stored 0 is still a step
    return np.asarray(dijkstra(backwards, indices=[target])[0])
