"""The intensity scales that Auto3DSeg networks are trained on."""

from typing import Literal

import numpy as np

from RadiomicsAssistLib.images.volume import Array

Mode = Literal["none", "range", "ct", "meanstd", "mri", "meanstdtanh", "pet"]


def normalized(voxels: Array, mode: Mode, bounds: tuple[float, ...] = ()) -> Array:
    """A float32 copy. The steps work in place, since a whole CT takes hundreds of megabytes."""
    values = voxels.astype(np.float32)
    if mode in ("range", "ct"):
        low, high = bounds
        _squash(values, (low + high) / 2, (high - low) / 2)
    elif mode == "pet":
        _squash(values, float(values.min()), float(values.std(dtype=np.float64)) or 1.0)
    elif mode != "none" and (tissue := values[filled := values != 0]).size:
        tissue -= float(tissue.mean(dtype=np.float64))
        tissue /= float(tissue.std(dtype=np.float64)) or 1.0
        values[filled] = 3 * np.tanh(tissue / 3) if mode == "meanstdtanh" else tissue
    return values


def _squash(values: Array, centre: float, width: float) -> None:
    """The logistic function of (values - centre) / width."""
    values -= centre
    values /= -width
    with np.errstate(over="ignore"):
        np.exp(values, out=values)
    values += 1
    np.reciprocal(values, out=values)
