"""Images and segments of the scene as the engine's volumes.

Everything is expressed in the image's own coordinates, before any transform. The lesion is thus measured on the voxels
as they were acquired, and only where the outline lies relative to them matters.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
import slicer
import vtk
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.scan import differ
from RadiomicsAssistLib.images.volume import Array, Box, Grid, Volume
from RadiomicsAssistSlicer.scene.conversions import (
    LABELMAP,
    RAS_TO_LPS,
    from_vtk,
    ijk_to_ras,
    ras_points,
    resample_roi,
    to_vtk,
)
from RadiomicsAssistSlicer.scene.nodes import drawn_on
from RadiomicsAssistSlicer.scene.origins import declared_unit, patient_of, source_files, stored_facts
from RadiomicsAssistSlicer.scene.transforms import between, matrix_of
from RadiomicsAssistSlicer.selection import WHOLE_CASE, SegmentKey


class SceneVoxels:
    def image_state(self, image_id: str) -> Hashable:
        node = _image_node(image_id)
        return node.GetImageData().GetMTime(), _image(node).grid, declared_unit(node)

    def image_spacing(self, image_id: str) -> tuple[float, ...]:
        return _image(_image_node(image_id)).grid.spacing

    def image_around(self, image_id: str, roi: Volume | None, margin: int | None) -> dict[str, Any]:
        node = _image_node(image_id)
        image = _image(node)
        if margin is None:
            return _sent(node, image, image.box)
        if roi is None:
            return self.image_near(image_id, None, 0)
        # An ROI on another lattice is resampled, which can reach one voxel further.
        reach = margin + (not roi.grid.shares_lattice(image.grid, roi.box))
        return _sent(node, image, roi.grid.box_on(image.grid, roi.box).grown(reach))

    def image_near(self, image_id: str, points: Array | None, millimetres: float) -> dict[str, Any]:
        """Without points, a few voxels at its centre: enough to tell what it is."""
        node = _image_node(image_id)
        image = _image(node)
        indices = image.box.corners().mean(axis=0)[None] if points is None else image.grid.indices_of(points)
        reach = np.ceil(millimetres / np.array(image.grid.spacing)) + 2
        return _sent(node, image, Box.between(indices.min(axis=0), indices.max(axis=0) + 1).grown(reach))

    def image_as_seen_from(self, image_id: str, other_id: str) -> dict[str, Any]:
        """The whole image, in the other's coordinates."""
        sent = self.image_around(image_id, None, None)
        if not self.is_moved(image_id, other_id):
            return sent
        if (matrix := matrix_of(between(_image_node(image_id), _image_node(other_id)))) is None:
            raise Refusal("An image is under a transform that is not linear. Harden it first.")
        return sent | {"volume": sent["volume"].moved(matrix)}

    def own_points(self, image_id: str, ras: Array) -> Array:
        """Points of the world in the image's own coordinates."""
        to_image = between(None, _image_node(image_id))
        return np.asarray(np.array([to_image.TransformPoint(point) for point in ras]) @ RAS_TO_LPS[:3, :3])

    def roi(self, key: SegmentKey, image_id: str) -> Volume:
        image_node, node = _image_node(image_id), slicer.mrmlScene.GetNodeByID(key.segmentation_id)
        roi = segment_voxels(key)
        if (source := drawn_on(node)) and differ(patient_of(source), patient_of(image_node)):
            raise Refusal("The outline and the image are of different patients, by their DICOM IDs. Choose again.")
        if not roi.voxels.size:
            return roi
        to_image = between(node, image_node)
        if (matrix := matrix_of(to_image)) is None:
            return _warped(roi, to_image, _image(image_node).grid)
        axes = (matrix @ roi.grid.affine)[:3, :3]
        if not abs(np.linalg.det(axes / np.linalg.norm(axes, axis=0))) > 1e-3:
            raise Refusal("The outline's transform flattens it. Remove or correct the transform.")
        return roi.moved(matrix)

    def source_image(self, key: SegmentKey) -> str | None:
        node = slicer.mrmlScene.GetNodeByID(key.segmentation_id)
        return source.GetID() if node and (source := drawn_on(node)) else None

    def counterpart(self, key: SegmentKey, segmentation_id: str) -> SegmentKey:
        nodes = [slicer.mrmlScene.GetNodeByID(node_id) for node_id in (key.segmentation_id, segmentation_id)]
        if not all(nodes) or not segment_of(key):
            raise Refusal("The segment has been deleted.")
        own, others = ([SegmentKey(n.GetID(), i) for i in n.GetSegmentation().GetSegmentIDs()] for n in nodes)
        matches = (
            others if len(own) == 1 == len(others) else [k for k in others if segment_name(k) == segment_name(key)]
        )
        if len(matches) != 1:
            raise Refusal(f"{nodes[1].GetName()} has no one segment named '{segment_name(key)}'. Name the pair alike.")
        return matches[0]

    def is_moved(self, image_id: str, other_id: str) -> bool:
        matrix = matrix_of(between(_image_node(image_id), _image_node(other_id)))
        return matrix is None or not np.allclose(matrix, np.eye(4))


def segment_of(key: SegmentKey) -> Any:
    node = slicer.mrmlScene.GetNodeByID(key.segmentation_id)
    return node and node.GetSegmentation().GetSegment(key.segment_id)


def segment_name(key: SegmentKey) -> str | None:
    """None if it is gone."""
    if key == WHOLE_CASE:
        return str(_("Whole case"))
    return segment.GetName() if (segment := segment_of(key)) else None


def segment_voxels(key: SegmentKey) -> Volume:
    """A copy of the segment's box in its segmentation's coordinates, without the other segments of its layer."""
    if not (segment := segment_of(key)):
        raise Refusal("The segment has been deleted.")
    labelmap = segment.GetRepresentation(LABELMAP)
    if labelmap is None or labelmap.IsEmpty() or not labelmap.GetPointData().GetScalars():
        return Volume(np.zeros((0, 0, 0), bool), Grid((0, 0, 0), (1.0, 1.0, 1.0)))
    to_ras = vtk.vtkMatrix4x4()
    labelmap.GetImageToWorldMatrix(to_ras)
    return from_vtk(labelmap, to_ras).trimmed().where(segment.GetLabelValue()).detached()


def _image_node(image_id: str) -> Any:
    node = slicer.mrmlScene.GetNodeByID(image_id)
    if not node or not node.GetImageData() or not node.GetImageData().GetPointData().GetScalars():
        raise Refusal("The image is gone or has no voxels. Choose another.")
    if node.GetImageData().GetNumberOfScalarComponents() > 1 and node.GetImageData().GetDimensions()[2] > 1:
        raise Refusal("The image has several values per voxel (colour or 4D). Choose a scalar volume.")
    return node


def _image(node: Any) -> Volume:
    to_ras = vtk.vtkMatrix4x4()
    node.GetIJKToRASMatrix(to_ras)
    return from_vtk(node.GetImageData(), to_ras)


def _sent(node: Any, image: Volume, box: Box) -> dict[str, Any]:
    return {
        # A picture is small, and is compared as a whole with its file.
        "volume": image if image.grid.shape[0] == 1 else image.cropped(box),
        "files": source_files(node),
        "is_edited": node.GetModifiedSinceRead(),
        "facts": stored_facts(node),
        "unit": declared_unit(node),
        "lowest": node.GetImageData().GetScalarRange()[0],
    }


def _warped(roi: Volume, to_image: Any, image_grid: Grid) -> Volume:
    """`roi` through a non-linear transform, on the image's lattice. What falls outside the image is kept."""
    inside = np.argwhere(roi.voxels)
    probes = ras_points(roi.grid, np.vstack([inside[:: len(inside) // 2000 + 1], roi.box.corners()]))
    moved = np.array([[*to_image.TransformPoint(probe), 1] for probe in probes])
    indices = np.linalg.solve(RAS_TO_LPS @ image_grid.affine, moved.T)[:3]
    target = image_grid.cropped(Box.between(indices.min(axis=1), indices.max(axis=1)).grown(4))

    target_to_ras, last = ijk_to_ras(target), np.subtract(target.shape[::-1], 1)
    data = resample_roi(to_vtk(roi.voxels), ijk_to_ras(roi.grid), to_image, target_to_ras, np.zeros(3), last)
    return from_vtk(data, target_to_ras).where(1).detached()
