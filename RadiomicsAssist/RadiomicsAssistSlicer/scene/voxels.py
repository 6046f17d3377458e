"""Images and segments of the scene as the engine's volumes.

Everything is expressed in the image's own coordinates, before any transform. The lesion is thus measured on the voxels
as they were acquired, and only where the outline lies relative to them matters.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
import slicer
import vtk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Box, Grid, Volume
from RadiomicsAssistSlicer.analyses import SegmentKey
from RadiomicsAssistSlicer.scene.conversions import (
    RAS_TO_LPS,
    from_vtk,
    ijk_to_ras,
    ras_points,
    resample_roi,
    roi_to_vtk,
)

_LABELMAP = slicer.vtkSegmentationConverter.GetBinaryLabelmapRepresentationName()


class SceneVoxels:
    def image_state(self, image_id: str) -> Hashable:
        node = _image_node(image_id)
        return node.GetImageData().GetMTime(), _image(node).grid

    def image_spacing(self, image_id: str) -> tuple[float, ...]:
        return _image(_image_node(image_id)).grid.spacing

    def image_around(self, image_id: str, roi: Volume, margin: int | None) -> Volume:
        image = _image(_image_node(image_id))
        if margin is None:
            return image
        # An ROI on another lattice is resampled, which can reach one voxel further.
        reach = margin + (not roi.grid.shares_lattice(image.grid, roi.box))
        return image.cropped(roi.grid.box_on(image.grid, roi.box).grown(reach))

    def roi(self, key: SegmentKey, image_id: str) -> Volume:
        image_node, node = _image_node(image_id), slicer.mrmlScene.GetNodeByID(key.segmentation_id)
        roi = segment_voxels(key)
        if not roi.voxels.size:
            return roi
        parents = node.GetParentTransformNode(), image_node.GetParentTransformNode()
        to_image, linear = vtk.vtkGeneralTransform(), vtk.vtkTransform()
        slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(*parents, to_image)
        if slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(to_image, linear):
            moved = RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(linear.GetMatrix()) @ RAS_TO_LPS @ roi.grid.affine
            axes = moved[:3, :3] / np.linalg.norm(moved[:3, :3], axis=0)
            if abs(np.linalg.det(axes)) > 1e-3:
                return Volume(roi.voxels, Grid.from_affine(roi.grid.shape, moved))
            raise Refusal("The outline's transform flattens it. Remove or correct the transform.")
        return _warped(roi, to_image, _image(image_node).grid)


def segment_of(key: SegmentKey) -> Any:
    node = slicer.mrmlScene.GetNodeByID(key.segmentation_id)
    return node and node.GetSegmentation().GetSegment(key.segment_id)


def segment_voxels(key: SegmentKey) -> Volume:
    """A copy of the segment's box in its segmentation's coordinates, without the other segments of its layer."""
    if not (segment := segment_of(key)):
        raise Refusal("The segment has been deleted.")
    labelmap = segment.GetRepresentation(_LABELMAP)
    if labelmap is None or labelmap.IsEmpty() or not labelmap.GetPointData().GetScalars():
        return Volume(np.zeros((0, 0, 0), bool), Grid((0, 0, 0), (1.0, 1.0, 1.0)))
    to_ras = vtk.vtkMatrix4x4()
    labelmap.GetImageToWorldMatrix(to_ras)
    return from_vtk(labelmap, to_ras).trimmed().where(segment.GetLabelValue()).detached()


def _image_node(image_id: str) -> Any:
    node = slicer.mrmlScene.GetNodeByID(image_id)
    if not node or not node.GetImageData() or not node.GetImageData().GetPointData().GetScalars():
        raise Refusal("The image is gone or has no voxels. Choose another.")
    if node.GetImageData().GetNumberOfScalarComponents() > 1:
        raise Refusal("The image has several values per voxel (colour or 4D). Choose a scalar volume.")
    return node


def _image(node: Any) -> Volume:
    to_ras = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(to_ras)
    return from_vtk(node.GetImageData(), to_ras)


def _warped(roi: Volume, to_image: Any, image_grid: Grid) -> Volume:
    """`roi` through a non-linear transform, on the image's lattice. What falls outside the image is kept."""
    inside = np.argwhere(roi.voxels)
    probes = ras_points(roi.grid, np.vstack([inside[:: len(inside) // 2000 + 1], roi.box.corners()]))
    moved = np.array([[*to_image.TransformPoint(probe), 1] for probe in probes])
    indices = np.linalg.solve(RAS_TO_LPS @ image_grid.affine, moved.T)[:3]
    target = image_grid.cropped(Box.between(indices.min(axis=1), indices.max(axis=1)).grown(4))

    target_to_ras, last = ijk_to_ras(target), np.subtract(target.shape[::-1], 1)
    data = resample_roi(roi_to_vtk(roi), ijk_to_ras(roi.grid), to_image, target_to_ras, np.zeros(3), last)
    return from_vtk(data, target_to_ras).where(1).detached()
