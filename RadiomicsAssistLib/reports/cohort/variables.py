"""Reading a clinical variable as numbers or as categories."""

from typing import Any

import numpy as np

from RadiomicsAssistLib.images.volume import Array

# Text with more distinct values than this is a name or a note rather than a category.
MOST_LEVELS = 20


def is_known(values: Array) -> Array:
    return np.asarray(values != "" if values.dtype.kind in "OU" else np.isfinite(values))


def levels_of(known: Array) -> list[Any] | None:
    """The categories in order, or None for a measurement. Numbers with at most two values are categories."""
    levels: list[Any] = np.unique(known).tolist()
    return levels if known.dtype.kind in "OU" or len(levels) <= 2 else None


def level_name(level: str | float) -> str:
    return level if isinstance(level, str) else f"{level:g}"
