"""Putting what the engine returns into the scene, as ordinary nodes."""

from collections.abc import Iterable
from typing import Any

import slicer
import vtk
from slicer.i18n import tr as _

from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistSlicer.scene.conversions import LABELMAP, RAS_TO_LPS, ijk_to_ras, to_vtk
from RadiomicsAssistSlicer.scene.origins import store_facts


def add_image(name: str, volume: Volume, facts: dict[str, Any]) -> Any:
    node = slicer.util.addVolumeFromArray(volume.voxels, ijk_to_ras(volume.grid), _unique(name))
    store_facts(node, facts)
    # Only this makes Slicer work out a window for the voxels.
    node.GetDisplayNode().Modified()
    return node


def new_segmentation(image: Any) -> Any:
    name = _unique(_("{image} lesions").format(image=image.GetName()))
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode", name)
    node.CreateDefaultDisplayNodes()
    # Under the image's transform, the outline stays on the lesion when the image is moved.
    node.SetAndObserveTransformNodeID(image.GetTransformNodeID())
    # Without a reference geometry, painting is clipped to the box of the segments that exist.
    node.SetReferenceImageGeometryParameterFromVolumeNode(image)
    return node


def drawn_on(segmentation: Any) -> Any:
    """The volume node that a segmentation was made for, if it is known."""
    return segmentation.GetNodeReference(segmentation.GetReferenceImageGeometryReferenceRole())


def add_segments(segmentation: Any, rois: Iterable[tuple[str, Volume]]) -> list[str]:
    """Returns their IDs. The ROIs are in the segmentation's own coordinates."""
    segments, ids = segmentation.GetSegmentation(), []
    with slicer.util.NodeModify(segmentation):
        for name, roi in rois:
            ids.append(segments.AddEmptySegment("", unused_name(segments, name)))
            if roi.voxels.size:
                labelmap = slicer.vtkOrientedImageData()
                labelmap.ShallowCopy(to_vtk(roi.voxels))
                bounds = zip(roi.box.start[::-1], roi.box.stop[::-1], strict=True)
                labelmap.SetExtent([bound for start, stop in bounds for bound in (start, stop - 1)])
                labelmap.SetImageToWorldMatrix(ijk_to_ras(roi.grid))
                # In a layer of its own, so that it takes nothing from the segments that it overlaps.
                segments.GetSegment(ids[-1]).SetLabelValue(1)
                segments.GetSegment(ids[-1]).AddRepresentation(LABELMAP, labelmap)
    segments.InvokeEvent(slicer.vtkSegmentation.SourceRepresentationModified)
    return ids


def unused_name(segments: Any, name: str, *, always_numbered: bool = False) -> str:
    names = {segments.GetSegment(segment_id).GetName() for segment_id in segments.GetSegmentIDs()}
    numbered = (f"{name} {number}" for number in range(2 - always_numbered, len(names) + 3))
    return name if name not in names and not always_numbered else next(n for n in numbered if n not in names)


def move(image: Any, matrix: Array, reference: Any) -> None:
    """Puts `image`, with its outlines, under a transform that takes its LPS points to those of `reference`."""
    name = _unique(_("{image} to {reference}").format(image=image.GetName(), reference=reference.GetName()))
    transform = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLinearTransformNode", name)
    transform.SetMatrixTransformToParent(slicer.util.vtkMatrixFromArray(RAS_TO_LPS @ matrix @ RAS_TO_LPS))
    transform.SetAndObserveTransformNodeID(reference.GetTransformNodeID())
    outlines = [node for node in slicer.util.getNodesByClass("vtkMRMLSegmentationNode") if drawn_on(node) == image]
    for node in [*(node for node in outlines if node.GetTransformNodeID() == image.GetTransformNodeID()), image]:
        node.SetAndObserveTransformNodeID(transform.GetID())


def pair_by_pixel(segmentation: Any, picture: Any) -> None:
    """Lays a mask that was a picture too over `picture`. Slicer scales each of the two by the DPI in its file."""
    segments, source, size = (
        segmentation.GetSegmentation(),
        drawn_on(segmentation),
        picture.GetImageData().GetDimensions(),
    )
    if source and not source.IsA("vtkMRMLLabelMapVolumeNode"):
        return
    converter, reference = slicer.vtkSegmentationConverter, slicer.vtkOrientedImageData()
    geometry = segments.GetConversionParameter(converter.GetReferenceImageGeometryParameterName())
    if (
        geometry
        and converter.DeserializeImageGeometry(geometry, reference, False)
        and reference.GetDimensions() != size
    ):
        return
    labelmaps = [segments.GetSegment(key).GetRepresentation(LABELMAP) for key in segments.GetSegmentIDs()]
    # A picture begins at the origin, and its one slice is number 0.
    if labelmaps and all(one and not any(one.GetOrigin()) and not any(one.GetExtent()[4:]) for one in labelmaps):
        picture.GetIJKToRASMatrix(to_ras := vtk.vtkMatrix4x4())
        for labelmap in labelmaps:
            labelmap.SetImageToWorldMatrix(to_ras)
        segmentation.SetReferenceImageGeometryParameterFromVolumeNode(picture)


def _unique(name: str) -> str:
    return str(slicer.mrmlScene.GetUniqueNameByString(name))
