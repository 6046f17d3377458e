"""What the user has chosen, and what of the scene that amounts to. Plain Python: the scene is handed in."""

from __future__ import annotations

from collections.abc import Hashable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.needs import Needs, needs_of


class SegmentKey(NamedTuple):
    segmentation_id: str
    segment_id: str


# Stands for the segment where a model needs no outline.
WHOLE_CASE = SegmentKey("", "")


class Scene(Protocol):
    """Each method raises `Refusal` if what it is asked about is gone or unusable."""

    def image_state(self, image_id: str) -> Hashable:
        """Changes whenever the image's voxels, geometry or unit do."""

    def image_spacing(self, image_id: str) -> tuple[float, ...]: ...

    def roi(self, key: SegmentKey, image_id: str) -> Volume:
        """The segment's voxels, placed in the image's own coordinates."""

    def image_around(self, image_id: str, roi: Volume | None, margin: int | None) -> dict[str, Any]:
        """The worker's `SceneImage`."""

    def source_image(self, key: SegmentKey) -> str | None:
        """The image that the segment was drawn on, if that is known."""

    def counterpart(self, key: SegmentKey, segmentation_id: str) -> SegmentKey:
        """The same lesion among other outlines."""

    def is_moved(self, image_id: str, other_id: str) -> bool:
        """Whether a transform lies between the two."""


@dataclass(frozen=True)
class Selection:
    model: Path | None = None
    # Node IDs by the model's names for its inputs: the images, and the outlines of those that have their own.
    images: dict[str, str] = field(default_factory=dict)
    outlines: dict[str, str] = field(default_factory=dict)
    # As typed.
    clinical: dict[str, str] = field(default_factory=dict)

    @property
    def needs(self) -> Needs:
        if self.model is None or not self.model.is_file():
            raise Refusal("The model file is missing. Choose a model.")
        return needs_of(self.model)


@dataclass(frozen=True)
class Inputs:
    """All that a result depends on."""

    model: tuple[Path, int]  # The file and its time of change.
    images: dict[str, tuple[str, Hashable]]
    rois: dict[str, Volume]  # First that of the image which the segment was drawn on.
    carried: list[str]
    clinical: dict[str, float]

    def change_from(self, earlier: Inputs) -> str:
        """What differs, or nothing."""
        if self.model != earlier.model:
            return "The model has changed."
        if self.images != earlier.images:
            return "The image has changed."
        if self.clinical != earlier.clinical:
            return "A clinical value has changed."
        is_same = (list(self.rois), self.carried) == (list(earlier.rois), earlier.carried) and all(
            roi.equals(earlier.rois[name]) for name, roi in self.rois.items()
        )
        return "" if is_same else "The outline has changed."


def parsed(fields: dict[str, ClinicalField], typed: dict[str, str]) -> dict[str, float]:
    return {name: wanted.parse(name, typed.get(name, "")) for name, wanted in fields.items()}


def gather(selection: Selection, key: SegmentKey, scene: Scene) -> Inputs:
    needs, ids = selection.needs, selection.images
    for name, wanted in needs.inputs.items():
        if name not in ids and wanted.region != "none":
            raise Refusal(f"No image is chosen{f' for {name}' * (len(needs.inputs) > 1)}. Choose one.")
    if needs.roi == (key == WHOLE_CASE):
        raise Refusal("The model has changed.")
    images = {name: (ids[name], scene.image_state(ids[name])) for name in needs.inputs if name in ids}
    clinical = parsed(needs.clinical, selection.clinical)

    rois, carried = {}, []
    if needs.roi:
        source = scene.source_image(key)
        owner = next((name for name in images if ids[name] == source), next(iter(images)))
        for name in dict.fromkeys([owner, *(name for name in images if needs.inputs[name].region == "roi")]):
            if name in selection.outlines:
                rois[name] = scene.roi(scene.counterpart(key, selection.outlines[name]), ids[name])
            else:
                rois[name] = scene.roi(key, ids[name])
                carried += [name] * (name != owner and not scene.is_moved(ids[name], ids[owner]))
    model = Path(str(selection.model))
    return Inputs((model, model.stat().st_mtime_ns), images, rois, carried, clinical)
