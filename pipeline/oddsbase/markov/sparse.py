"""Absorbing chains in floats: solve (I − Q)x = b so that even the tiniest entries are right.

A small residual norm says nothing about entries far below the largest. So an iterative solve is
refined, pass after pass, until every equation holds to a tolerance relative to its own unknown.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import bicgstab, lgmres, splu

from oddsbase.errors import OddsbaseError
from oddsbase.markov import Floats
from oddsbase.markov.multigrid import v_cycle

_TOLERANCE = 1e-13
# The error is about the residual times the mean steps, and a walk on a lattice takes many steps.
_NARROW_TOLERANCE, _WIDE_TOLERANCE = 3e-14, 5e-15
_PASSES = 40
_NEGLIGIBLE = 1e-100

Operator = Callable[[NDArray[Any]], NDArray[Any]]
Correction = Callable[[Floats, NDArray[np.bool_]], Floats]
"""A rough solve for each row of residuals. Only the marked unknowns need to change.

It may overwrite the residuals.
"""


class Solver(Protocol):
    def __call__(self, rewards: Floats, transposed: bool = False) -> Floats:
        """Solve (I − Q)x = b for each row b of the rewards, or the same with Q transposed."""


@dataclass(frozen=True)
class TwoStepMatrix:
    """diag(d) − Bᵀ diag(m) B, kept as its factors, which have far fewer entries than it has."""

    d: Floats
    b: sparse.csr_array
    m: Floats

    def __matmul__(self, vector: Floats) -> Floats:
        product: Floats = self.d * vector - self.b.T @ (self.m * (self.b @ vector))
        return product

    def tocsr(self) -> sparse.csr_array:
        two_steps = self.b.T.tocsr() @ (sparse.diags_array(self.m) @ self.b)
        return sparse.csr_array(sparse.diags_array(self.d, format="csr") - two_steps)


def factored(steps: sparse.csr_array) -> Solver:
    """Sparse LU, for small chains and for those that lie in a plane."""
    # I − Q needs no pivoting, and without it nothing cancels off the diagonal.
    factors = splu(
        _system(steps).tocsc(), "MMD_AT_PLUS_A", 0.0, relax=1, panel_size=1,
        options={"SymmetricMode": True},
    )  # fmt: skip

    def solve(rewards: Floats, transposed: bool = False) -> Floats:
        # SciPy's type stubs leave out the second argument.
        return np.array([factors.solve(row, "T" if transposed else "N") for row in rewards])  # type: ignore[call-overload]

    return solve


def iterated(steps: sparse.csr_array) -> Solver:
    """Krylov iteration, for any chain that is absorbed soon enough."""
    system = _system(steps)

    def solve(rewards: Floats, transposed: bool = False) -> Floats:
        matrix = system.T.tocsr() if transposed else system

        def rough(residual: Floats) -> Floats:
            with np.errstate(all="ignore"):
                step, failed = bicgstab(matrix, residual, rtol=1e-8, maxiter=3000)
            if failed:  # BiCGSTAB is the quicker, but it can break down
                step, _ = lgmres(matrix, residual, rtol=1e-8, maxiter=200)
            return np.asarray(step, dtype=np.float64)

        return _refined(matrix, matrix.diagonal(), _row_by_row(rough), _TOLERANCE, rewards)

    return solve


def weighted_system(steps: sparse.csr_array, weights: Floats) -> sparse.csr_array:
    """I − Q, with each row times its weight."""
    matrix = _system(steps)
    matrix.data *= np.repeat(weights, np.diff(matrix.indptr))
    return matrix


def reversible(
    matrix: sparse.csr_array | TwoStepMatrix, weights: Floats, points: NDArray[np.int64]
) -> Solver:
    """Conjugate gradients, for a walk on a lattice. Unknown i lies at `points[:, i]`.

    The matrix is I − Q with each row times its weight, which makes it symmetric.
    """
    # Iterations grow with the lattice's width. On a narrow one, multigrid costs more than it saves.
    is_wide = points.max() > 2 ** (len(points) + 2)
    if isinstance(matrix, TwoStepMatrix) and not is_wide:
        correct = _in_single_precision(matrix)
    else:
        matrix = matrix.tocsr()
        precondition = v_cycle(matrix, points) if is_wide else partial(np.multiply, 1 / weights)
        correct = _row_by_row(partial(_conjugate_gradients, matrix.dot, 1e-8, precondition))
    tolerance = _WIDE_TOLERANCE if is_wide else _NARROW_TOLERANCE
    refined = partial(_refined, matrix, weights, correct, tolerance)

    def solve(rewards: Floats, transposed: bool = False) -> Floats:
        if transposed:
            return weights * refined(rewards)
        return refined(np.multiply(weights, rewards, order="C"))

    return solve


def _system(steps: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array(sparse.eye_array(steps.shape[0], format="csr") - steps)


def _refined(
    matrix: sparse.csr_array | TwoStepMatrix,
    weights: Floats,
    correct: Correction,
    tolerance: float,
    rewards: Floats,
) -> Floats:
    """Iterative refinement. Equation i must hold to the tolerance times weight i and unknown i."""
    solutions, unsolved = np.zeros(rewards.shape), list(range(len(rewards)))
    roots = np.sqrt(weights)  # divided by these, a pass leaves residuals of about one size
    for passes in range(_PASSES):
        residuals, affected = {}, np.zeros(len(weights), bool)
        for row in unsolved:
            residual = rewards[row] - matrix @ solutions[row] if passes else rewards[row]
            missed = np.abs(residual) / roots
            allowed = tolerance * roots * np.abs(solutions[row]) + _NEGLIGIBLE
            if rewards[row].min() < 0:  # entries that cancel to nothing have no relative accuracy
                allowed[:] = allowed.max()
            if (missed <= allowed).all():
                solutions[row] += residual / weights  # a Jacobi step evens out what is left
            else:
                # Rounding in the equations that hold well would drown those of the tiny entries.
                is_failing = ~(2 * missed <= allowed)
                residuals[row] = residual * is_failing
                # A correction of this size can upset any equation that is allowed about as much.
                affected |= allowed < 4 * (missed * is_failing).max()
        if not (unsolved := list(residuals)):
            return solutions
        block = np.array([residuals.pop(row) for row in unsolved])
        sizes = np.array([[np.abs(row / roots).max()] for row in block])
        block /= sizes
        for row, size, step in zip(unsolved, sizes, correct(block, affected), strict=True):
            solutions[row] += size * step
    raise OddsbaseError(f"The solve of {len(weights):,} states didn't converge. Try fewer chips.")


def _row_by_row(rough: Operator) -> Correction:
    return lambda residuals, affected: np.array([rough(residual) for residual in residuals])


def _in_single_precision(matrix: TwoStepMatrix) -> Correction:
    """Solve for all the rows together, in single precision: moving memory is most of the cost.

    Scaled by its diagonal, the matrix is I − HᵀH. The later passes correct only the tiny entries,
    so they leave out the other unknowns.
    """
    scale = 1 / np.sqrt(matrix.d)
    b = matrix.b
    entries = np.sqrt(matrix.m).repeat(np.diff(b.indptr)) * b.data * scale[b.indices]
    whole = sparse.csr_array((entries.astype(np.float32), b.indices, b.indptr), shape=b.shape)

    def correct(residuals: Floats, affected: NDArray[np.bool_]) -> Floats:
        kept: slice | NDArray[np.bool_] = slice(None)
        half = whole
        if affected.mean() < 0.7:  # or cutting the matrix would cost more than it saves
            kept, half = affected, whole[:, affected]
            half = half[np.diff(half.indptr) > 0]
        back = half.T

        def times(block: NDArray[np.float32]) -> NDArray[np.float32]:
            product: NDArray[np.float32] = back @ (half @ block)
            return np.subtract(block, product, out=product)

        wanted = np.ascontiguousarray((residuals[:, kept] * scale[kept]).T, np.float32)
        steps = _conjugate_gradients(times, 1e-5, None, wanted)
        residuals[:, kept] = steps.T * scale[kept]  # the other residuals are 0
        return residuals

    return correct


def _conjugate_gradients(
    times: Operator, reduction: float, precondition: Operator | None, residual: NDArray[Any]
) -> NDArray[Any]:
    """Overwrites the residual. SciPy's version takes no blocks, and allocates at every step."""
    solution, direction = np.zeros_like(residual), np.zeros_like(residual)
    energy, first_energy = 1.0, 0.0
    for _ in range(10_000):
        preconditioned = precondition(residual) if precondition else residual
        previous, energy = energy, _dot(residual, preconditioned)
        first_energy = first_energy or energy
        if energy <= reduction**2 * first_energy:
            break
        direction *= energy / previous
        direction += preconditioned
        product = times(direction)
        step_size = energy / _dot(direction, product)
        residual -= np.multiply(step_size, product, out=product)
        solution += np.multiply(step_size, direction, out=product)
    return solution


def _dot(a: NDArray[Any], b: NDArray[Any]) -> float:
    # BLAS would round differently with each number of threads.
    return float(np.einsum("i,i", a.ravel(), b.ravel()))
