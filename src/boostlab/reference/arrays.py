"""Names for the array types, and arrays that suit vector instructions."""

import math
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.integer[Any]]
Array: TypeAlias = NDArray[Any]
Features: TypeAlias = Any  # rows x features: an array of floats or a SciPy CSC matrix


def aligned_zeros(shape: tuple[int, ...]) -> Floats:
    """Starting on a cache line, so that no vector of them straddles two."""
    size = math.prod(shape)
    cells = np.zeros(size + 8)
    return cells[-cells.ctypes.data % 64 // 8 :][:size].reshape(shape)
