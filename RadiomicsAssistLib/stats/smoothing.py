"""A smooth curve through a scatter."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import ratio


def lowess(x: Array, y: Array, at: Array, share: float = 0.5) -> Array:
    """At each place, a straight line through the nearest `share` of the points, with tricube weights."""
    offsets = x - at[:, None]
    reach = np.sort(np.abs(offsets), axis=1)[:, [max(int(share * len(x)), 2) - 1]]
    # Widened by a hair, so that tied points at the very edge still count where nothing lies nearer.
    reach = reach * (1 + 1e-9) + 1e-12 * np.ptp(x)
    weights = np.clip(1 - ratio(np.abs(offsets), reach) ** 3, 0, None) ** 3
    weights /= weights.sum(axis=1, keepdims=True)
    centres = (weights * offsets).sum(axis=1, keepdims=True)
    spread = (weights * (offsets - centres) ** 2).sum(axis=1)
    slopes = ratio((weights * (offsets - centres)) @ y, spread * (spread > 1e-12 * reach[:, 0] ** 2))
    return np.asarray(weights @ y - np.nan_to_num(slopes) * centres[:, 0])
