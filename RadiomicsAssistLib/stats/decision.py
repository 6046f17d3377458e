"""Decision curves."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array


def net_benefit(outcomes: Array, risks: Array, thresholds: Array) -> Array:
    """For each case, of treating those whose risk reaches each threshold. Risks of 1 give "treat all"."""
    positive, treated = np.asarray(outcomes, dtype=bool), risks >= thresholds[:, None]
    true, false = (treated & positive).mean(axis=1), (treated & ~positive).mean(axis=1)
    return np.asarray(true - false * thresholds / (1 - thresholds))
