"""Shannon entropy of counts, as PyRadiomics computes it."""

import math

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned

# PyRadiomics takes the logarithm of p plus this, which takes about as much off each term.
_EPSILON_BITS = float(np.spacing(1)) / math.log(2)
# Most counts are small whole numbers, and their logarithms would dominate the time.
_LOG2 = np.log2(np.arange(1024).clip(1))


@kernel
def log2(count: float) -> float:
    return float(_LOG2[unsigned(int(count))] if count < _LOG2.size and count == int(count) else np.log2(count))


@kernel
def entropy_term(count: float, per_count: float, log2_total: float) -> float:
    """`per_count` is 1 over the total."""
    return count * per_count * (log2_total - log2(count)) - _EPSILON_BITS


@kernel
def entropy(counts: Array, total: float) -> float:
    bits, per_count, log2_total = 0.0, 1 / total, log2(total)
    for count in counts:
        if count > 0:
            bits += entropy_term(float(count), per_count, log2_total)
    return bits
