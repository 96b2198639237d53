"""Inverse real FFTs of any length, for spectra whose high modes are all zero.

A length with a large prime factor goes by Bluestein's identity kj = (k² + j² − (j − k)²)/2, which
makes the transform a convolution. Doing that here and not in the FFT library is
quicker: two real rows share one complex transform, and the missing modes shorten it.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import fft

Complex = NDArray[np.complex128]

_LARGEST_QUICK_FACTOR = 61


class RealSynthesis:
    def __init__(self, length: int) -> None:
        self._length = length
        self._is_quick = _is_smooth(length)
        if not self._is_quick:
            # exp(iπn²/length), reduced as integers so that large phases lose nothing.
            steps = (np.arange(length + length // 2) ** 2 + length) % (2 * length) - length
            self._chirp: Complex = np.exp(1j * np.pi / length * steps)

    def rows(self, spectra: Complex) -> NDArray[np.float64]:
        """`irfft` of each row, which holds the modes from 0 up to less than length/2."""
        if self._is_quick:
            return fft.irfft(spectra, self._length)
        count, top = len(spectra), spectra.shape[1] - 1
        if count % 2:
            spectra = np.vstack([spectra, np.zeros(top + 1)])
        real, imaginary = spectra[0::2], 1j * spectra[1::2]
        size = fft.next_fast_len(self._length + 2 * top, real=True)
        packed = np.zeros((len(real), size), dtype=np.complex128)
        packed[:, top::-1] = (real - imaginary).conj() * self._chirp[: top + 1]
        packed[:, top : 2 * top + 1] = (real + imaginary) * self._chirp[: top + 1]
        kernel = self._chirp[np.abs(np.arange(-top, self._length + top))].conj() / self._length
        packed = fft.fft(packed, overwrite_x=True)
        packed *= fft.fft(kernel, size)
        waves = fft.ifft(packed, overwrite_x=True)[:, 2 * top : 2 * top + self._length]
        waves *= self._chirp[: self._length]
        rows = np.empty((len(spectra), self._length))
        rows[0::2], rows[1::2] = waves.real, waves.imag
        return rows[:count]


def _is_smooth(length: int) -> bool:
    for factor in range(2, _LARGEST_QUICK_FACTOR + 1):
        while length % factor == 0:
            length //= factor
    return length == 1
