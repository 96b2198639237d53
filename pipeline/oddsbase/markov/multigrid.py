"""A multigrid preconditioner for a reversible walk on a lattice, by smoothed aggregation."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.linalg import splu

from oddsbase.markov import Floats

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
    aggregation = sparse.csr_array(
        (np.ones(size), cell_of.astype(np.int32), np.arange(size + 1, dtype=np.int32))
    )
    # Dividing by absolute row sums keeps every eigenvalue of a Jacobi sweep inside (−1, 1).
    damping = 1.8 / (abs(matrix) @ np.ones(size))
    prolongation = (aggregation - sparse.diags_array(damping) @ (matrix @ aggregation)).tocsr()
    restriction = prolongation.T.tocsr()
    prolonged_matrix = (matrix @ prolongation).tocsr()
    coarse = v_cycle((restriction @ prolonged_matrix).tocsr(), cells[:, first])

    def apply(residual: Floats) -> Floats:
        guess: Floats = damping * residual
        remainder = residual - matrix @ guess
        correction = coarse(restriction @ remainder)
        guess += prolongation @ correction
        remainder -= prolonged_matrix @ correction
        remainder *= damping
        guess += remainder
        return guess

    return apply
