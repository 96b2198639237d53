"""Two ways to bound how far some values are from the solution of a chain's equation, x = Qx + b.

If values y miss it by r = Qy + b − y, then (I − Q)(x − y) = r, and no entry of (I − Q)⁻¹ is
negative. So y is within w of x, for any w with w − Qw ≥ |r|. Such a w is called a supersolution.

`Chain` corrects y by a solve, and takes for w a multiple of the mean steps. Its bounds are the true
errors to several digits. `relative_errors` solves nothing, and takes a w that shrinks with y, so it
suits chains of a million states and chances as small as 1e-30.
"""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np

from oddsbase.equations.precise import ROUNDING, UP, Floats, Integers, Precise, Step

_TOLERANCE = 1e-10
_RESTARTS = 6
_REFINEMENTS = 3


class Chain:
    """A step whose first columns are its own states. The others are its ends."""

    def __init__(self, step: Step, *, is_factored: bool = True) -> None:
        """Factoring suits a chain that may be very slow, and iterating one whose LU would fill."""
        self.step, self._is_factored = step, is_factored
        self.moves = step.rounded[:, : step.states]

    def enclose(self, guess: Floats, ends: Precise, reward: Precise) -> Precise:
        """The mean of the value at the end, plus a reward a step. Each column is solved apart."""

        def residual(values: Precise) -> Precise:
            return self.step.mean(Precise.stacked([values, ends])) + reward - values

        correction = self.solve(residual(Precise.exactly(guess)).rounded)
        largest = residual(Precise(guess, correction, np.zeros_like(guess))).size.max(axis=0)
        return Precise(guess, correction, largest * self.max_steps[:, None] * UP)

    def enclose_sums(self, reward: Precise) -> Precise:
        """From each state, the mean sum of each column of rewards, in a chain with one end."""
        nothing = Precise.exactly(np.zeros((1, reward.high.shape[1])))
        found = self.enclose(self.solve(reward.rounded), nothing, reward)
        for _ in range(_REFINEMENTS):  # a slow chain's first solution is poor
            if (found.radius <= 1e-13 * (1 + np.abs(found.high))).all():
                break
            found = self.enclose(found.rounded, nothing, reward)
        return found

    @cached_property
    def max_steps(self) -> Floats:
        """No less than the mean steps to the end: t/c, for any t ≥ 0 with t − Qt ≥ c > 0."""
        states, columns = self.step.rounded.shape
        steps = np.abs(self.solve(np.ones((states, 1))))
        after = self.step.mean(Precise.exactly(np.pad(steps, [(0, columns - states), (0, 0)])))
        gain = (Precise.exactly(steps) - after).least.min()
        return steps[:, 0] / gain * UP if gain > 0 else np.full(states, np.inf)

    @cached_property
    def solve(self) -> Callable[[Floats], Floats]:
        """Roughly (I − Q)⁻¹ times each column. No bound relies on how roughly."""
        from scipy.sparse import eye_array
        from scipy.sparse.linalg import splu

        if isinstance(self.moves, np.ndarray):
            inverse = np.linalg.inv(np.eye(self.step.states) - self.moves)
            return lambda columns: inverse @ columns
        # A diagonal just over 1 keeps a pivot from rounding to 0 in a game too slow for floats.
        system = (1 + 2 * ROUNDING) * eye_array(self.step.states, format="csr") - self.moves
        if self._is_factored:
            return splu(system.tocsc()).solve
        return lambda columns: np.column_stack([_iterated(system, c) for c in columns.T])


def _iterated(system: Any, target: Floats) -> Floats:
    """BiCGSTAB can break down, or drift from its true residual, so it starts again from that."""
    from scipy.sparse.linalg import bicgstab

    found, tolerance = np.zeros_like(target), _TOLERANCE * float(np.linalg.norm(target))
    for _ in range(_RESTARTS):
        residual = target - system @ found
        size = float(np.linalg.norm(residual))
        if not size > tolerance:
            break
        correction, _ = bicgstab(system, residual / size, rtol=tolerance / size / 2, maxiter=3000)
        found += size * correction
    return found


def relative_errors(
    values: Floats,
    stacks: Integers,
    means_after: Callable[[Floats], tuple[Floats, Floats]],
    end_error: Floats | float,
) -> Floats:
    """Bounds on a tower game's errors, as parts of the true values. Infinite where there is none.

    Row i of `values` is of the state in column i of `stacks`. `means_after(w)` gives Qy + b and Qw,
    and the values after a ruin in b are within `end_error` of the truth, relative.

    The product of the stacks, P, falls on average in each round, by at least (players/total)² of
    itself. The function w = y·log(P/y) is concave, so by Jensen's inequality it falls by about that
    part of y. Nothing rests on this argument: w − Qw is computed, and scaled until it covers r.
    """
    product = stacks.prod(axis=0, dtype=float) / stacks.sum(axis=0)
    cover = values * (1 + np.log((1 + product[:, None]) * values.max(axis=0) / values))
    after, cover_after = means_after(cover)
    rounding = (len(stacks) * (len(stacks) - 1) + 4) * ROUNDING * UP  # of a sum over the moves
    missed = np.abs(after - values) + rounding * after
    fall = cover - (1 + rounding) * cover_after
    is_valid = ((fall > 0) & (values > 0)).all(axis=0)
    factor = np.where(is_valid, (missed / fall).max(axis=0), np.inf)
    # This part of the stored value separates it from the solution with the given ends.
    part = factor * np.abs(cover / values) * UP
    bounds = np.full(part.shape, np.inf)
    np.divide((part + end_error) * UP, 1 - part, out=bounds, where=part < 1)
    return bounds
