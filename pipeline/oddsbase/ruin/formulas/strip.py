"""Three towers, every state of one total at once, by reflection and FFT.

With stacks a + b + c = S, let u(a, b) be the chance that c goes out first and a wins. It is the
mean of its six neighbours, a/S on the side c = 0, and 0 on the other two sides. Reflecting the
triangle in those two sides gives

    u(a, b) = H[a + b, a] − H[b, −a] − H[a, a + b],

where H[d, j] is harmonic on the strip 0 ≤ d ≤ S, has period 3S in j, and equals the side's values
along d = S. With θ = πk/(3S) and cosh μ = 2/cos θ − cos θ, Fourier mode k of that side reaches row
d multiplied by

    exp(iθ(S − d)) · (sinh μd − (−1)^k sinh μ(S − d)) / sinh μS.

docs/methods.md has the accuracy.
"""

from collections.abc import Iterator

import numpy as np
from numpy.lib.stride_tricks import as_strided

from oddsbase.markov.arrays import Floats
from oddsbase.ruin.formulas.synthesis import RealSynthesis
from oddsbase.ruin.formulas.triangle import ORDERS
from oddsbase.ruin.rules import Stacks

_BLOCK = 32  # rows of the strip in hand at once, so that they stay in the cache
_NEGLIGIBLE = 39.0  # a mode that has shrunk by exp(−39) is below rounding
_SMALLEST_CORNER = 4


def order_chances(total: int, states: Stacks) -> Floats:
    """The chance of each of ORDERS (a row) from each of the states of this total (a column)."""
    u = win_and_second(total)
    chances = np.empty((len(ORDERS), states.shape[1]))
    for row, (_, second, winner) in zip(chances, ORDERS, strict=True):
        u.take(states[winner - 1] * u.shape[1] + states[second - 1], out=row, mode="clip")
    return chances


def win_and_second(total: int) -> Floats:
    """u[a, b]: the chance that stack a wins and stack b is second.

    Only the entries with a, b ≥ 1 and a + b < total mean anything.
    """
    u = _harmonic(np.arange(1, total) / total)
    # Near a = b = 1 the three terms cancel down to 1/S³. That corner is itself a game, whose side
    # is known to full precision, so solving it again restores the lost digits.
    corner = total // 3
    while corner >= _SMALLEST_CORNER:
        a = np.arange(1, corner)
        inside = a[:, None] + a < corner
        again = _harmonic(u[a, corner - a])
        np.copyto(u[1:corner, 1:corner], again[1:corner, 1:corner], where=inside)
        corner //= 3
    return u


def _harmonic(side: Floats) -> Floats:
    """u[a, b] on the triangle whose side c = 0 has these values at a = 1 … S − 1."""
    total = len(side) + 1
    # The margin takes what a block of diagonals spills past the triangle.
    u = np.zeros((total, total + 2 * _BLOCK))
    step, cell = u.strides
    diagonals = as_strided(u, (total, total), (cell, step - cell))  # [a + b, a]
    for first, rows in _strip_rows(side):
        count = len(rows)
        along = as_strided(  # [d, j − d]
            rows[:, first:], (count, 2 * total), (sum(rows.strides), cell), writeable=False
        )
        last, wide = first + count, total - first
        near = slice(first, last)
        diagonals[near, 1:last] += rows[:, 1:last]
        u[1:wide, near] -= rows[:, :-wide:-1].T
        u[near, 1:wide] -= along[:, 1:wide]
        # Row S − d is row d again: H[S − d, j] = −H[d, j + S + d].
        if 2 * (last - 1) == total:
            rows, along, last = rows[:-1], along[:-1], last - 1
        far = slice(total - first, total - last, -1)
        diagonals[far, 1:wide] -= along[:, total + 1 : total + wide]
        u[1:last, far] += along[:, total - 1 : total - last : -1].T
        u[far, 1:last] += rows[:, 2 * total + 1 : 2 * total + last]
    return u


def _strip_rows(side: Floats) -> Iterator[tuple[int, Floats]]:
    """Rows 1 … S/2 of H, a block at a time, each block with the number of its first row."""
    total = len(side) + 1
    period = 3 * total
    k = np.arange((period + 1) // 2)
    theta = np.pi * k / period
    mu = 2 * np.arcsinh(np.sin(theta / 2) * np.sqrt((2 + np.cos(theta)) / np.cos(theta)))
    sign = 1 - 2 * (k % 2)
    modes = np.fft.rfft(np.r_[0, side], period)[: len(k)]
    modes[1:] /= 1 - sign[1:] * np.exp(-mu[1:] * total)
    synthesis = RealSynthesis(period)
    for first in range(1, total // 2 + 1, _BLOCK):
        d = np.arange(first, min(first + _BLOCK, total // 2 + 1))[:, None]
        alive = slice(np.searchsorted(mu, _NEGLIGIBLE / first))
        gain = _decay(mu[alive] * (total - d)) - sign[alive] * _decay(mu[alive] * d)
        gain[:, :1] = (2 * d - total) / total
        shift = synthesis.half_turns(k[alive] * (total - d))
        yield first, synthesis.rows(modes[alive] * gain * shift)


def _decay(exponent: Floats) -> Floats:
    # The floor keeps clear of subnormal numbers, which are slow.
    return np.exp(-np.minimum(exponent, 3 * _NEGLIGIBLE))
