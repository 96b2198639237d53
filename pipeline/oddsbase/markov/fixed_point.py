"""The fixed point of a slow contraction, such as the value of a game with choices in it."""

from collections.abc import Callable

import numpy as np

from oddsbase.errors import OddsbaseError
from oddsbase.markov import Floats

Step = Callable[[Floats], Floats]

_ROUNDS_REMEMBERED = 5
_STEPS_EXTRAPOLATED = 6400
_ROUNDING = 1e-15
_ROUNDS_STUCK = 20
_ERROR_WHEN_STUCK = 2e-10


def fixed_point(
    step: Step, guess: Floats, horizon: float, tolerance: float, steps_a_round: int
) -> Floats:
    """Solve x = step(x), for values from −1 to 1, in a game of at most `horizon` steps on average.

    The error is at most `horizon` times the change that the last step made. It stops when that is
    within the tolerance, or the change is only rounding. Anderson's extrapolation from the last
    few rounds removes the slowest modes, and has no part in that bound.
    """
    # How each round's end and change differ from the last's, written in place: allocating them
    # afresh costs as much as the steps.
    end_gaps, change_gaps = np.empty((2, _ROUNDS_REMEMBERED, guess.size))
    values, least, least_at = guess, np.inf, 0
    enough = max(tolerance / horizon, _ROUNDING)
    end = change = guess.ravel()
    for done, taken in enumerate(range(0, _STEPS_EXTRAPOLATED + int(48 * horizon), steps_a_round)):
        start = values
        for _ in range(steps_a_round):
            before, values = values, step(values)
        if (size := np.abs(values - before).max()) < least:
            least, least_at = size, done
        # In a nearly periodic game, rounding errors can cycle without dying away.
        is_stuck = done - least_at >= _ROUNDS_STUCK and size * horizon <= _ERROR_WHEN_STUCK
        if size <= enough or (is_stuck and size <= 10 * _ROUNDING):
            return values
        last_end, last_change, end, change = end, change, values.ravel(), (values - start).ravel()
        # Extrapolation isn't sure to converge, and plain steps are.
        if 0 < taken < _STEPS_EXTRAPOLATED:
            np.subtract(end, last_end, out=end_gaps[(done - 1) % _ROUNDS_REMEMBERED])
            np.subtract(change, last_change, out=change_gaps[(done - 1) % _ROUNDS_REMEMBERED])
            mixture = end - _weights(change_gaps[:done], change) @ end_gaps[:done]
            values = mixture.clip(-1, 1).reshape(values.shape)
    raise OddsbaseError("The values didn't settle, so no answer is given. The game is too slow.")


def _weights(gaps: Floats, change: Floats) -> Floats:
    """Anderson's weights: the mixture of the last rounds whose change is least."""
    gram = gaps @ gaps.T
    scales = np.sqrt(gram.diagonal()) + 1e-100
    scaled = np.linalg.lstsq(gram / np.outer(scales, scales), gaps @ change / scales, rcond=1e-12)
    weights: Floats = scaled[0] / scales
    return weights
