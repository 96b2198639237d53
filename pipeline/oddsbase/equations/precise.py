"""Arithmetic in about twice a float's precision, which keeps a bound on its own rounding."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from typing import Any, SupportsInt

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Integers = NDArray[np.signedinteger[Any]]

ROUNDING = 2.0**-53
"""The largest relative error of one operation on floats."""
UP = 1 + 1e-9
"""Enlarges a bound by more than the rounding in working it out."""
UNDERFLOW = 1e-300

RATIO_GRID = 2.0**-46
_PRODUCT_GRID = 2.0**-25  # two numbers on it multiply exactly, with room to add the products


@dataclass(frozen=True, eq=False)
class Precise:
    """An array of numbers, each within `radius` of the exact sum `high + low`."""

    high: Floats
    low: Floats
    radius: Floats

    @classmethod
    def exactly(cls, values: Any) -> "Precise":
        high = np.asarray(values, dtype=np.float64)
        return cls(high, np.zeros_like(high), np.zeros_like(high))

    @classmethod
    def ratio(cls, tops: Integers, bottoms: Integers | int) -> "Precise":
        """For whole tops below 2¹⁷. `high` is a multiple of `RATIO_GRID`."""
        whole, rest = np.divmod(tops * round(1 / RATIO_GRID), bottoms)
        low = rest / bottoms * RATIO_GRID
        return cls(whole * RATIO_GRID, low, low * ROUNDING * UP)

    @classmethod
    def fractions(cls, tops: Iterable[int], bottom: int) -> "Precise":
        """For whole numbers of any size."""

        @cache
        def split(top: int) -> tuple[float, float]:
            return top / bottom, float(Fraction(top, bottom) - Fraction(top / bottom))

        high, low = np.array([split(top) for top in tops]).T
        return cls(high, low, np.abs(low) * ROUNDING * UP + UNDERFLOW)

    @classmethod
    def stacked(cls, parts: Sequence["Precise"]) -> "Precise":
        fields = ((part.high, part.low, part.radius) for part in parts)
        return cls(*map(np.concatenate, zip(*fields, strict=True)))

    @property
    def rounded(self) -> Floats:
        return self.high + self.low

    @property
    def size(self) -> Floats:
        """No less than each number's absolute value."""
        return (np.abs(self.rounded) + self.radius) * UP

    @property
    def least(self) -> Floats:
        """No more than each number, where that is positive."""
        return (self.rounded / UP - self.radius * UP) / UP

    @property
    def T(self) -> "Precise":
        return Precise(self.high.T, self.low.T, self.radius.T)

    def __getitem__(self, index: Any) -> "Precise":
        return Precise(self.high[index], self.low[index], self.radius[index])

    def __setitem__(self, index: Any, part: "Precise") -> None:
        self.high[index], self.low[index], self.radius[index] = part.high, part.low, part.radius

    def __neg__(self) -> "Precise":
        return Precise(-self.high, -self.low, self.radius)

    def __add__(self, other: "Precise") -> "Precise":
        high = self.high + other.high
        taken = high - self.high
        lost = (self.high - (high - taken)) + (other.high - taken)  # exactly: Knuth's TwoSum
        rounding = 2 * ROUNDING * (np.abs(lost) + np.abs(self.low) + np.abs(other.low))
        radius = (self.radius + other.radius + rounding) * UP
        return Precise(high, lost + self.low + other.low, radius)

    def __sub__(self, other: "Precise") -> "Precise":
        return self + -other


class Step:
    """The chances of one move: a row for each state, and a column for each place it can lead."""

    def __init__(self, chances: Precise, cells: Any = None, shape: Any = None) -> None:
        """A whole matrix of chances, or a list of them with their `(rows, columns)`."""

        def matrix(values: Floats) -> Any:
            from scipy.sparse import csr_array

            if cells is None:
                return values
            return csr_array((values, cells), shape=shape)

        def largest_row(values: Floats) -> float:
            sums = values.sum(axis=1) if cells is None else np.bincount(cells[0], values)
            return float(sums.max()) * UP

        coarse = on_grid(chances.high, _PRODUCT_GRID)
        fine = (chances.high - coarse) + chances.low
        self._coarse, self._fine = matrix(coarse), matrix(fine)
        self._fine_sum = largest_row(np.abs(fine))
        terms = largest_row(1.0 * ((coarse != 0) | (fine != 0)))
        self.rounded = self._coarse + self._fine
        """The chances as floats."""
        self.rounding = 2 * (terms + 4) * ROUNDING
        """A bound on the rounding of a row's sum of products, relative to their sizes' sum."""
        self.chance_error = largest_row(chances.radius) + self.rounding * self._fine_sum
        """A bound on the total error of a row's chances, beyond their rounding to floats."""

    @property
    def states(self) -> int:
        return int(self.rounded.shape[0])

    def mean(self, values: Precise) -> Precise:
        """From each state, the mean of each column of values after the move."""
        rounded = values.rounded
        largest = np.maximum(np.abs(values.high), np.abs(rounded)).max(axis=0) + UNDERFLOW**0.5
        coarse = on_grid(values.high, np.ldexp(_PRODUCT_GRID, np.frexp(largest)[1]))
        fine = (values.high - coarse) + values.low
        high = self._coarse @ coarse  # exact, in whatever order it is added up
        low = self._coarse @ fine + self._fine @ rounded
        rounding = self.rounding * np.abs(fine).max(axis=0) + 2 * self.chance_error * largest
        radius = (rounding + values.radius.max(axis=0) + UNDERFLOW) * UP
        return Precise(high, low, np.broadcast_to(radius, high.shape))


def on_grid(values: Floats, grid: Floats | float) -> Floats:
    """The nearest multiples of a power of two. What that drops is a float, exactly."""
    return np.rint(values / grid) * grid


def exact_size(top: SupportsInt, bottom: SupportsInt) -> float:
    """A fraction's absolute value, which is 0 only if the fraction is."""
    return max(abs(int(top)) / int(bottom), 5e-324) if top else 0.0


def relative(gap: Floats, scale: Floats) -> Floats:
    """Each gap as a part of its scale: 0 if there is none, and infinite without a scale."""
    with np.errstate(all="ignore"):
        return np.where(gap == 0, 0, np.abs(gap) / np.maximum(scale, 0))


def relative_error(stored: Floats, truth: Precise) -> Floats:
    """A bound on each stored value's error, as a part of the true value, which is positive."""
    return relative((truth - Precise.exactly(stored)).size, truth.least) * UP
