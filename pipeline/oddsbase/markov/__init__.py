"""Absorbing Markov chains, in floats and in fractions, and the solvers' array types."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]
