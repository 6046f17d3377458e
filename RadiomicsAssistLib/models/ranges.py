"""How far a probability moves with the classifier that is asked, and with a small change to the outline."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.ensemble import Ensemble
from RadiomicsAssistLib.models.result import CLASSIFIERS, OUTLINE


def alternatives(ensemble: Ensemble, row: Array, shaved_row: Array) -> dict[str, Array]:
    """Other probabilities (any number x classes) for one prepared row, by what gives them."""
    found = {}
    if len(ensemble.vote.weights) > 1:
        found[CLASSIFIERS] = ensemble.opinions(row)[:, 0]
    if (shaved_row != row).any():
        # A larger outline could leave the image, so the opposite change of each feature stands in for it.
        probabilities = ensemble.probabilities(np.vstack([shaved_row, row + (row - shaved_row)]))
        if np.isfinite(probabilities).all():
            found[OUTLINE] = probabilities
    return found
