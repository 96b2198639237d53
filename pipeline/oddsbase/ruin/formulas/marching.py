"""Three towers in exact fractions, every state of one total at once.

Let u(a, b) be the chance that a wins and b is second. It is the mean of its six neighbours, so the
equations of the row a + b = d fix the next row, up to one new unknown. Marching from the corner
makes every value an integer combination of the unknowns, and the side where the third player is
out gives as many equations. This is hopeless in floats, and quick in integers. The parts of u that
are even and odd under swapping a and b don't mix, which halves each system.
"""

from collections import deque
from collections.abc import Iterator
from typing import Any

import numpy as np
from flint import fmpq, fmpz_mat
from numpy.typing import NDArray

Integers = NDArray[Any]
"""Python's integers, of any size."""


class ExactTriangle:
    """u(a, b) for one total."""

    def __init__(self, total: int) -> None:
        (even, even_scale), (odd, odd_scale) = _solve(total, 1), _solve(total, -1)
        self._parts = (even, 2 * total * even_scale), (odd, 2 * total * odd_scale)

    def win_and_second(self, a: int, b: int) -> fmpq:
        even, odd = (fmpq(rows[a + b][a, 0], scale) for rows, scale in self._parts)
        return even + odd

    def outlast(self, a: int, b: int) -> fmpq:
        """The chance that the third player is ruined first."""
        rows, scale = self._parts[0]
        return fmpq(2 * rows[a + b][a, 0], scale)


def _solve(total: int, parity: int) -> tuple[list[Integers], int]:
    """The rows of S·(u(a, b) + parity·u(b, a)), as integers, and their common denominator."""
    count = total // 2 if parity == 1 else (total - 1) // 2
    (side,) = deque(_march(total, parity, np.identity(count, dtype=object)), maxlen=1)
    wanted = fmpz_mat([[a + parity * (total - a)] for a in range(1, count + 1)])
    solution: Any = fmpz_mat(side[1 : count + 1].tolist()).solve(wanted)
    unknowns, scale = solution.numer_denom()
    values = np.array([[int(value)] for value in unknowns.entries()], dtype=object)
    return list(_march(total, parity, values)), int(scale)


def _march(total: int, parity: int, unknowns: Integers) -> Iterator[Integers]:
    """Rows d = 0 … total, each indexed by a = 0 … d, with a column for each column of unknowns."""
    fresh = iter(unknowns)
    before, row = (np.zeros((d + 1, unknowns.shape[1]), dtype=object) for d in (0, 1))
    yield from (before, row)
    for d in range(2, total + 1):
        half = d // 2
        # pairs[a − 1] is the sum of the new row's values at a and a + 1.
        near = slice(0, (d - 1) // 2)
        pairs = 6 * row[1:-1][near] - row[:-2][near] - row[2:][near]
        pairs -= before[:-1][near] + before[1:][near]
        new = np.zeros((d + 1, unknowns.shape[1]), dtype=object)
        if (d % 2 == 0) == (parity == 1):
            new[half] = next(fresh)
        elif parity == 1:
            new[half] = pairs[half - 1] // 2
        for a in range(half - 1, 0, -1):
            new[a] = pairs[a - 1] - new[a + 1]
        new[d - half :] = new[half::-1] if parity == 1 else -new[half::-1]
        before, row = row, new
        yield row
