"""A multigrid preconditioner for a reversible walk on a lattice, by smoothed aggregation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from oddsbase.markov.arrays import Floats

_COARSEST = 600
_CELL = 3


def v_cycle(matrix: sparse.csr_array, points: NDArray[np.int64]) -> Callable[[Floats], Floats]:
    """A rough inverse of a symmetric positive definite matrix, for conjugate gradients.

    Unknown i lies at `points[:, i]`. Cubes of neighbouring points make the next coarser level.
    """
    size = matrix.shape[0]
    if size <= _COARSEST:
        return splu(matrix.tocsc()).solve
    cells = points // _CELL
    labels = np.ravel_multi_index(tuple(cells), tuple(cells.max(axis=1) + 1))
    _, first, cell_of = np.unique(labels, return_index=True, return_inverse=True)
    flat = sparse.csr_array(
        (np.ones(size), cell_of.astype(np.int32), np.arange(size + 1, dtype=np.int32))
    )
    # Dividing by absolute row sums keeps every eigenvalue of the sweep inside (−1, 1).
    damping = 1.8 / (abs(matrix) @ np.ones(size))
    spread = (flat - sparse.diags_array(damping) @ (matrix @ flat)).tocsr()
    gather = spread.T.tocsr()
    pushed = (matrix @ spread).tocsr()
    coarse = v_cycle((gather @ pushed).tocsr(), cells[:, first])

    def apply(residual: Floats) -> Floats:
        guess: Floats = damping * residual
        left = residual - matrix @ guess
        correction = coarse(gather @ left)
        guess += spread @ correction
        left -= pushed @ correction
        left *= damping
        guess += left
        return guess

    return apply
