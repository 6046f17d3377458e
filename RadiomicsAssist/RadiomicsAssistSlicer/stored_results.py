"""Results as a scene keeps them, each under a seal of all that it depends on. Plain Python."""

import hashlib
import zlib
from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistSlicer.analyses import Analysis, State
from RadiomicsAssistSlicer.selection import Inputs, Scene, SegmentKey, Selection, gather

_CHANGES = {"model": "The model", "images": "The image", "rois": "The outline", "clinical": "A clinical value"}
# Files round positions, NIfTI to single precision.
_SAME_PLACE_MM = 1e-3


def digest_of(model: Path) -> str:
    return hashlib.sha256(model.read_bytes()).hexdigest()


class StoredResults:
    """For one saving or opening, in which each image is read once."""

    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._images: dict[str, dict[str, Any]] = {}

    def store(self, analysis: Analysis) -> dict[str, Any] | None:
        """A result that has gone stale since it was computed is dropped."""
        if analysis.prediction and analysis.seal:
            return {"prediction": asdict(analysis.prediction), "seal": analysis.seal}
        if analysis.prediction and analysis.inputs and analysis.state is State.CURRENT:
            return {"prediction": asdict(analysis.prediction), "seal": self._seal(analysis.inputs)}
        return None

    def restore(self, stored: dict[str, Any], key: SegmentKey, selection: Selection) -> Analysis:
        prediction = Prediction.from_json(stored["prediction"])
        try:
            seal = self._seal(inputs := gather(selection, key, self._scene))
            changed = [words for part, words in _CHANGES.items() if not _agree(seal[part], stored["seal"][part])]
            if not changed:
                return Analysis(State.CURRENT, "", inputs, prediction)
            cause = f"{changed[0]} has changed."
        except Refusal as refusal:
            cause = str(refusal)
        saved = f"It was saved as {wording.headline(prediction)}, by {prediction.model} {prediction.model_version}."
        return Analysis(State.STALE, f"{cause} {saved}", None, prediction, seal=stored["seal"])

    def _seal(self, inputs: Inputs) -> dict[str, Any]:
        for image_id, _ in inputs.images.values():
            if image_id not in self._images:
                whole = self._scene.image_around(image_id, None, None)
                self._images[image_id] = _traits(whole["volume"]) | {"unit": whole["unit"]}
        return {
            "model": digest_of(inputs.model[0]),
            "images": {name: self._images[image_id] for name, (image_id, _) in inputs.images.items()},
            "rois": {name: _traits(roi) for name, roi in inputs.rois.items()},
            "clinical": {name: repr(float(value)) for name, value in inputs.clinical.items()},
        }


def _traits(volume: Volume) -> dict[str, Any]:
    corners = volume.grid.points(volume.box.corners())
    return {"voxels": zlib.crc32(np.ascontiguousarray(volume.voxels).data), "corners": corners.tolist()}


def _agree(one: Any, other: Any) -> bool:
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(_agree(one[key], other[key]) for key in one)
    return bool(np.allclose(one, other, rtol=0, atol=_SAME_PLACE_MM) if isinstance(one, list) else one == other)
