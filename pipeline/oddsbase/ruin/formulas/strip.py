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
from scipy.fft import irfft

from oddsbase.markov import Floats
from oddsbase.ruin.formulas.triangle import ORDERS, decay_rate
from oddsbase.ruin.rules import Stacks

_BLOCK = 96  # rows of the strip computed at once, so that they stay in the cache
_FFT_BLOCK = 16  # rows that are cut off at the same mode
_EDGE_ROWS = 16
_NEGLIGIBLE = 39.0  # a mode that has shrunk by exp(−39) is below rounding
_INTERPOLATED = 32.0  # more nodes than make the error exp(−32) were measured to gain nothing
_SMALLEST_CORNER = 4


def order_chances(total: int, states: Stacks) -> Floats:
    """The chance of each of ORDERS (a row) from each of the states of this total (a column)."""
    u = win_and_second(total)
    chances = np.empty((len(ORDERS), states.shape[1]))
    row_starts = states * u.shape[1]
    for row, (_, second, winner) in zip(chances, ORDERS, strict=True):
        u.take(row_starts[winner - 1] + states[second - 1], out=row, mode="clip")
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
    """Rows 1 … S/2 of H, a block at a time, each block with the number of its first row.

    Away from the edge H is smooth in log d, so the deep rows are interpolated from a few dozen.
    """
    depths = np.arange(1.0, (len(side) + 1) // 2 + 1)
    if len(depths) <= _BLOCK:
        yield 1, _rows_at(side, depths)
        return
    nodes, weights = _interpolation(depths[_EDGE_ROWS:])
    rows = _rows_at(side, np.concatenate([depths[:_EDGE_ROWS], nodes]))
    yield 1, rows[:_EDGE_ROWS]
    for start in range(0, len(weights), _BLOCK):
        yield _EDGE_ROWS + start + 1, weights[start : start + _BLOCK] @ rows[_EDGE_ROWS:]


def _interpolation(depths: Floats) -> tuple[Floats, Floats]:
    """Chebyshev nodes in log d, and the barycentric weights that carry them to these depths.

    Each mode is bounded within π/3 of the real axis of log d, which says how many nodes suffice.
    """
    low, high = np.log(depths[[0, -1]] + (-0.25, 0.25))
    count = int(_INTERPOLATED / np.arcsinh(2 * np.pi / 3 / (high - low)))
    angles = np.pi * (np.arange(count) + 0.5) / count
    nodes = np.exp((high + low) / 2 - (high - low) / 2 * np.cos(angles))
    distances = np.log1p((depths[:, None] - nodes) / nodes)
    weights = (-1) ** np.arange(count) * np.sin(angles) / distances
    return nodes, weights / weights.sum(axis=1, keepdims=True)


def _rows_at(side: Floats, depths: Floats) -> Floats:
    """The rows of H at these rising depths, which need not be whole."""
    total = len(side) + 1
    period = 3 * total
    k = np.arange((period + 1) // 2)
    theta = np.pi * k / period
    mu = decay_rate(theta)
    sign = 1 - 2 * (k % 2)
    modes = np.fft.rfft(side, period)[: len(k)] * np.exp(1j * (np.pi / 3 * (k % 6) - 2 * theta))
    modes[1:] /= 1 - sign[1:] * _decay(mu[1:] * total)
    rows = np.empty((len(depths), period))
    for start in range(0, len(depths), _FFT_BLOCK):
        d = depths[start : start + _FFT_BLOCK, None]
        near, far = np.searchsorted(mu, _NEGLIGIBLE / np.array([d[0, 0], total - d[-1, 0]]))
        gain = -sign[:near] * _decay(mu[:near] * d)
        gain[:, :far] += _decay(mu[:near][:far] * (total - d))
        gain[:, :1] = (2 * d - total) / total
        # exp(−iθd) from the tangent of half its angle, at a quarter of a complex exp's cost.
        tangent = np.tan(theta[:near] * (d / -2))
        doubled = 2 * gain / (1 + tangent * tangent)
        spectra = np.empty(gain.shape, complex)
        np.subtract(doubled, gain, out=spectra.real)
        np.multiply(doubled, tangent, out=spectra.imag)
        rows[start : start + _FFT_BLOCK] = irfft(spectra * modes[:near], period)
    return rows


def _decay(exponent: Floats) -> Floats:
    # The floor keeps clear of subnormal numbers, which are slow.
    return np.exp(-np.minimum(exponent, 3 * _NEGLIGIBLE))
