"""All that a result depends on, in a form that outlasts saving the scene. Plain Python."""

import zlib
from collections.abc import Callable
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from RadiomicsAssistLib.files import sha256_of
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistSlicer.selection import Inputs, Scene

_NAMES = {"model": "The model", "rois": "The outline", "images": "The image", "clinical": "A clinical value"}
# Files round positions, NIfTI to single precision.
_SAME_PLACE_MM = 1e-3

# How many voxels around the ROI a model reads of each image; None for all.
Margins = dict[str, int | None]


def digest_of(model: Path) -> str:
    return _digest(model, model.stat().st_mtime_ns) if model.is_file() else ""


@lru_cache(maxsize=16)
def _digest(model: Path, modified: int) -> str:
    return sha256_of(model)


def seal_of(inputs: Inputs, margins: Margins, scene: Scene) -> dict[str, Any]:
    return {part: describe() for part, describe in _parts(inputs, margins, scene).items()}


def change_from(seal: dict[str, Any], inputs: Inputs, margins: Margins, scene: Scene) -> str:
    """What differs, or nothing."""
    changed = (part for part, describe in _parts(inputs, margins, scene).items() if not _agree(describe(), seal[part]))
    return next((f"{_NAMES[part]} has changed." for part in changed), "")


def _parts(inputs: Inputs, margins: Margins, scene: Scene) -> dict[str, Callable[[], Any]]:
    """The dearest last. Of each image only the part counts that the model reads."""

    def image(name: str) -> dict[str, Any]:
        part = scene.image_around(inputs.images[name][0], inputs.rois.get(name), margins.get(name))
        return _traits(part["volume"]) | {"unit": part["unit"]}

    return {
        "model": lambda: digest_of(inputs.model[0]),
        "clinical": lambda: {name: repr(float(value)) for name, value in inputs.clinical.items()},
        "rois": lambda: {name: _traits(roi) for name, roi in inputs.rois.items()},
        "images": lambda: {name: image(name) for name in inputs.images},
    }


def _traits(volume: Volume) -> dict[str, Any]:
    corners = volume.grid.points(volume.box.corners())
    return {"voxels": zlib.crc32(np.ascontiguousarray(volume.voxels).ravel().data), "corners": corners.tolist()}


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_agree(one[key], other[key]) for key in one)
    return bool(np.allclose(one, other, rtol=0, atol=_SAME_PLACE_MM) if isinstance(one, list) else one == other)
