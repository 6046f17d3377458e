"""Images and segments of the scene as the engine's volumes.

Everything is expressed in the image's own coordinates, before any transform. The lesion is thus measured on the voxels
as they were acquired, and only where the outline lies relative to them matters.
"""

from collections.abc import Hashable
from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Box, Grid, Volume
from RadiomicsAssistSlicer.analyses import SegmentKey

_RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_IJK_TO_ARRAY_ORDER = np.eye(4)[[2, 1, 0, 3]]
_LABELMAP = slicer.vtkSegmentationConverter.GetBinaryLabelmapRepresentationName()


class SceneVoxels:
    def image_state(self, image_id: str) -> Hashable:
        node = _image_node(image_id)
        return node.GetImageData().GetMTime(), _image(node).grid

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
            moved = _RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(linear.GetMatrix()) @ _RAS_TO_LPS @ roi.grid.affine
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
    return _volume(labelmap, to_ras).trimmed().where(segment.GetLabelValue()).detached()


def ras_corners(volume: Volume) -> Array:
    return _ras_points(volume.grid, volume.box.corners())


def _ras_points(grid: Grid, indices: Array) -> Array:
    affine = _RAS_TO_LPS @ grid.affine
    return np.asarray(indices @ affine[:3, :3].T + affine[:3, 3])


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
    return _volume(node.GetImageData(), to_ras)


def _volume(data: Any, ijk_to_ras: Any) -> Volume:
    """A view of VTK's voxels, valid until the scene changes. Their extent need not begin at index 0."""
    shape = data.GetDimensions()[::-1]
    grid = Grid.from_affine(shape, _RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(ijk_to_ras) @ _IJK_TO_ARRAY_ORDER)
    return Volume(vtk_to_numpy(data.GetPointData().GetScalars()).reshape(shape), grid, data.GetExtent()[4::-2])


def _vtk_matrix(grid: Grid) -> Any:
    return slicer.util.vtkMatrixFromArray(_RAS_TO_LPS @ grid.affine @ _IJK_TO_ARRAY_ORDER)


def _warped(roi: Volume, to_image: Any, image_grid: Grid) -> Volume:
    """`roi` through a non-linear transform, on the image's lattice. What falls outside the image is kept."""
    inside = np.argwhere(roi.voxels)
    probes = _ras_points(roi.grid, np.vstack([inside[:: len(inside) // 2000 + 1], roi.box.corners()]))
    moved = np.array([[*to_image.TransformPoint(probe), 1] for probe in probes])
    indices = np.linalg.solve(_RAS_TO_LPS @ image_grid.affine, moved.T)[:3]
    target = image_grid.cropped(Box.between(indices.min(axis=1), indices.max(axis=1)).grown(4))

    source = vtk.vtkImageData()
    source.SetDimensions(roi.voxels.shape[::-1])
    source.AllocateScalars(vtk.VTK_UNSIGNED_CHAR, 1)
    vtk_to_numpy(source.GetPointData().GetScalars())[:] = roi.voxels.ravel()
    from_source_index = vtk.vtkGeneralTransform()
    from_source_index.PostMultiply()
    to_target_index = _vtk_matrix(target)
    to_target_index.Invert()
    for step in (_vtk_matrix(roi.grid), to_image, to_target_index):
        from_source_index.Concatenate(step)

    reslice = vtk.vtkImageReslice()
    reslice.SetInputData(source)
    reslice.SetResliceTransform(from_source_index.GetInverse())
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    reslice.SetOutputExtent([bound for length in target.shape[::-1] for bound in (0, length - 1)])
    reslice.Update()
    return _volume(reslice.GetOutput(), _vtk_matrix(target)).where(1).detached()
