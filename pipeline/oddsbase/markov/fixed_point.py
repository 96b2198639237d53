"""The fixed point of a slow contraction, such as the value of a game with choices in it."""

from collections import deque
from collections.abc import Callable

import numpy as np

from oddsbase.errors import OddsbaseError
from oddsbase.markov.arrays import Floats

Step = Callable[[Floats], Floats]

_ROUNDS_REMEMBERED = 6
_STEPS_EXTRAPOLATED = 6400
_ROUNDING = 1e-15


def fixed_point(
    step: Step, guess: Floats, horizon: float, tolerance: float, steps_a_round: int
) -> Floats:
    """Solve x = step(x), for values from −1 to 1, in a game of at most `horizon` steps on average.

    The error is at most `horizon` times the change that the last step made. It stops when that is
    within the tolerance, or the change is only rounding. Anderson's extrapolation from the last
    few rounds removes the slowest modes, and has no part in that bound.
    """
    ends: deque[Floats] = deque(maxlen=_ROUNDS_REMEMBERED)
    changes: deque[Floats] = deque(maxlen=_ROUNDS_REMEMBERED)
    values = guess
    for taken in range(0, _STEPS_EXTRAPOLATED + int(48 * horizon), steps_a_round):
        start = values
        for _ in range(steps_a_round):
            before, values = values, step(values)
        if np.abs(values - before).max() <= max(tolerance / horizon, _ROUNDING):
            return values
        ends.append(values.ravel())
        changes.append((values - start).ravel())
        # Extrapolation isn't sure to converge, and plain steps are.
        if 0 < taken < _STEPS_EXTRAPOLATED:
            values = _extrapolate(np.array(ends), np.array(changes)).reshape(values.shape)
    raise OddsbaseError("The values didn't settle, so no answer is given. The game is too slow.")


def _extrapolate(ends: Floats, changes: Floats) -> Floats:
    """The mixture of the rounds whose change would be least."""
    differences = np.diff(changes, axis=0)
    scales = np.linalg.norm(differences, axis=1) + 1e-100
    differences /= scales[:, None]
    gram = differences @ differences.T
    weights = np.linalg.lstsq(gram, differences @ changes[-1], rcond=1e-12)[0] / scales
    mixture: Floats = ends[-1] - weights @ np.diff(ends, axis=0)
    return mixture.clip(-1, 1)
