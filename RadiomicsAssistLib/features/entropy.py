"""Shannon entropy as PyRadiomics computes it."""

import numpy as np

from RadiomicsAssistLib.features.jit import kernel
from RadiomicsAssistLib.images.volume import Array

_EPSILON = float(np.spacing(1))


@kernel
def entropy_term(probability: float) -> float:
    return float(-probability * np.log2(probability + _EPSILON))


@kernel
def entropy(probabilities: Array) -> float:
    total = 0.0
    for probability in probabilities:
        if probability > 0:
            total += entropy_term(probability)
    return total
