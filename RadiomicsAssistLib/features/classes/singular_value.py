"""The largest singular value of a square matrix, by Lanczos' method.

The GLCM's MCC needs just this one. A full decomposition does far more work, and numba cannot call one without importing
SciPy.
"""

import math

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel

_RELATIVE_RESIDUAL = 1e-7


@kernel
def largest_singular_value(matrix: Array) -> float:
    size = len(matrix)
    basis = np.empty((size + 1, size))
    diagonal, beside, products = np.empty(size), np.empty(size), np.empty(size)
    transposed = np.empty((size, size))
    for i in range(size):
        for j in range(size):
            transposed[j, i] = matrix[i, j]
    # Any fixed start serves that no structure of the matrix can be at right angles to.
    norm = 0.0
    for j in range(size):
        basis[0, j] = (j + 1) ** 2 * 0.7548776662466927 % 1 - 0.5
        norm += basis[0, j] ** 2
    largest, norm = 0.0, math.sqrt(norm)
    for k in range(size):
        for j in range(size):
            basis[k, j] /= norm
            basis[k + 1, j] = 0
        # Both products add up whole rows, which vectorises without reordering any sum.
        products[:] = 0
        for j in range(size):
            weight = basis[k, j]
            for i in range(size):
                products[i] += weight * transposed[j, i]
        for i in range(size):
            product = products[i]
            for j in range(size):
                basis[k + 1, j] += product * matrix[i, j]
        for earlier in range(k, -1, -1):
            overlap = 0.0
            for j in range(size):
                overlap += basis[k + 1, j] * basis[earlier, j]
            for j in range(size):
                basis[k + 1, j] -= overlap * basis[earlier, j]
            if earlier == k:
                diagonal[k] = overlap
        norm = 0.0
        for j in range(size):
            norm += basis[k + 1, j] ** 2
        norm = beside[k] = math.sqrt(norm)
        exhausted = k == size - 1 or norm <= 1e-9 * diagonal[0]
        if exhausted or k % 3 == 2:
            largest, last_component = _largest_eigenvalue(diagonal[: k + 1], beside)
            if exhausted or norm * last_component <= _RELATIVE_RESIDUAL * largest:
                break
    return math.sqrt(max(largest, 0.0))


@kernel
def _largest_eigenvalue(diagonal: Array, beside: Array) -> tuple[float, float]:
    """Of a symmetric tridiagonal matrix, with the size of its unit eigenvector's last component."""
    size = diagonal.size
    value = diagonal[0]
    if size == 1:
        return value, 1.0
    for i in range(size):
        value = max(value, diagonal[i] + (beside[i] if i < size - 1 else 0.0) + (beside[i - 1] if i else 0.0))
    value *= 1.001
    # Laguerre's iteration descends from that bound to the largest root of the characteristic polynomial.
    for _ in range(100):
        inverse = slope = curve = first = second = 0.0
        for i in range(size):
            coupling = beside[i - 1] ** 2 * inverse if i else 0.0
            pivot = value - diagonal[i] - coupling
            inverse = 1 / pivot if pivot > 0 else math.inf
            slope, curve = (1 + coupling * slope) * inverse, coupling * (curve - 2 * slope**2) * inverse
            first, second = first + slope, second + slope**2 - curve
        step = size / (first + math.sqrt((size - 1) * max(size * second - first**2, 0.0)))
        if not step > 1e-15 * value:
            break
        value -= step
    component, following, squares = 1.0, 0.0, 1.0
    for i in range(size - 1, 0, -1):
        component, following = ((value - diagonal[i]) * component - beside[i] * following) / beside[i - 1], component
        squares += component**2
    return value, 1 / math.sqrt(squares)
