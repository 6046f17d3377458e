"""A worklist's case as nodes of the scene. Its outlines are written beside the list whenever they are edited."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.cohorts.worklist import outline_file
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistSlicer.scene import nodes
from RadiomicsAssistSlicer.scene.origins import is_picture
from RadiomicsAssistSlicer.scene.voxels import segment_voxels
from RadiomicsAssistSlicer.selection import SegmentKey


@dataclass
class ListedCase:
    case_list: Path
    case_id: str
    images: dict[str, Any]
    # Under "" the outlines that carry over, and under an input's name its own.
    outlines: dict[str, Any]
    _written: list[tuple[str, Volume]] = field(init=False)

    def __post_init__(self) -> None:
        self._written = self._segments()

    @classmethod
    def add(
        cls, case_list: Path, case_id: str, loaded: dict[str, Any], *, needs_roi: bool, replaced: "ListedCase | None"
    ) -> "ListedCase":
        """It takes over each window that the user has set for the `replaced` case."""
        windows = replaced._windows() if replaced and replaced.is_present else {}
        if replaced:
            replaced.remove()
        images = {name: nodes.add_image("", one["volume"], one["facts"]) for name, one in loaded["images"].items()}
        for name, image in images.items():
            # Slicer would number a name that it has seen before, which would read as another case's.
            image.SetName(case_id + f" {name}" * (len(images) > 1))
        for name in windows.keys() & images.keys():
            images[name].GetDisplayNode().SetAutoWindowLevel(False)
            images[name].GetDisplayNode().SetWindowLevel(*windows[name])
        outlines: dict[str, Any] = {}
        empty: dict[str, Any] = {name: [] for name in list(images)[:needs_roi]}
        for name, rois in (loaded["outlines"] or empty).items():
            node = outlines[name if outlines else ""] = nodes.new_segmentation(images[name])
            node.SetName(_("{image} lesions").format(image=images[name].GetName()))
            nodes.add_segments(node, rois)
        return cls(case_list, case_id, images, outlines)

    @property
    def is_present(self) -> bool:
        return all(node and slicer.mrmlScene.IsNodePresent(node) for node in self._nodes)

    def remove(self) -> None:
        for node in filter(slicer.mrmlScene.IsNodePresent, self._nodes):
            slicer.mrmlScene.RemoveNode(node)

    def write_edits(self) -> bool:
        """Whether there were any."""
        if not self.is_present:
            return False
        segments = self._segments()
        if len(segments) == len(self._written) and all(
            name == other_name and roi.equals(other)
            for (name, roi), (other_name, other) in zip(segments, self._written, strict=True)
        ):
            return False
        # The one that carries over comes last, since it is by that one that a case counts as edited.
        for name, node in reversed(self.outlines.items()):
            _write(node, outline_file(self.case_list, self.case_id, name))
        self._written = segments
        return True

    @property
    def _nodes(self) -> list[Any]:
        return [*self.outlines.values(), *self.images.values()]

    def _windows(self) -> dict[str, tuple[float, float]]:
        displays = ((name, image.GetDisplayNode()) for name, image in self.images.items())
        return {name: (one.GetWindow(), one.GetLevel()) for name, one in displays if not one.GetAutoWindowLevel()}

    def _segments(self) -> list[tuple[str, Volume]]:
        return [
            (node.GetSegmentation().GetSegment(key).GetName(), segment_voxels(SegmentKey(node.GetID(), key)))
            for node in filter(None, self.outlines.values())
            for key in node.GetSegmentation().GetSegmentIDs()
        ]


def _write(segmentation: Any, path: Path) -> None:
    storage = slicer.vtkMRMLSegmentationStorageNode()
    # That keeps the brush from waiting. A picture's mask pairs by pixel, so it has to be whole.
    storage.SetCropToMinimumExtent(not is_picture(nodes.drawn_on(segmentation)))
    with replacing(path) as scratch:
        storage.SetFileName(str(scratch))
        if not storage.WriteData(segmentation):
            raise Refusal(_("Cannot write {path}. Free some space, or save the outline yourself.").format(path=path))
