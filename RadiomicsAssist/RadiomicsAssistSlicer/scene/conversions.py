"""The engine's volumes (z, y, x; LPS) as VTK's images (i, j, k; RAS), and back."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import vtk_to_numpy

from RadiomicsAssistLib.images.pictures import luminance
from RadiomicsAssistLib.images.volume import Array, Grid, Volume

LABELMAP = slicer.vtkSegmentationConverter.GetBinaryLabelmapRepresentationName()
RAS_TO_LPS = np.diag([-1.0, -1.0, 1.0, 1.0])
_IJK_TO_ARRAY_ORDER = np.eye(4)[[2, 1, 0, 3]]


def from_vtk(data: Any, ijk_to_ras: Any) -> Volume:
    """A view of VTK's voxels, valid until the scene changes. Their extent need not begin at index 0."""
    shape = data.GetDimensions()[::-1]
    grid = Grid.from_affine(shape, RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(ijk_to_ras) @ _IJK_TO_ARRAY_ORDER)
    voxels = vtk_to_numpy(data.GetPointData().GetScalars())
    voxels = luminance(voxels.reshape(-1, shape[2], voxels.shape[1])) if voxels.ndim > 1 else voxels
    return Volume(voxels.reshape(shape), grid, data.GetExtent()[4::-2])


def to_vtk(voxels: Array) -> Any:
    """As bytes, placed by index alone. A fourth axis holds colours."""
    data = vtk.vtkImageData()
    data.SetDimensions(voxels.shape[2::-1])
    data.AllocateScalars(vtk.VTK_UNSIGNED_CHAR, voxels.shape[3] if voxels.ndim > 3 else 1)
    vtk_to_numpy(data.GetPointData().GetScalars()).reshape(-1)[:] = voxels.ravel()
    return data


def ijk_to_ras(grid: Grid) -> Any:
    return slicer.util.vtkMatrixFromArray(RAS_TO_LPS @ grid.affine @ _IJK_TO_ARRAY_ORDER)


def ras_points(grid: Grid, indices: Array) -> Array:
    return np.asarray(grid.points(indices) @ RAS_TO_LPS[:3, :3])


def resample_roi(data: Any, source_to_ras: Any, between: Any, target_to_ras: Any, first: Array, last: Array) -> Any:
    """`data`, moved by the transform `between`, on the target's voxels from index `first` to `last`."""
    to_target = vtk.vtkMatrix4x4()
    vtk.vtkMatrix4x4.Invert(target_to_ras, to_target)
    forward, linear = vtk.vtkGeneralTransform(), vtk.vtkTransform()
    forward.PostMultiply()
    for step in (source_to_ras, between, to_target):
        forward.Concatenate(step)
    is_linear = slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(forward, linear)

    reslice = vtk.vtkImageReslice()
    reslice.SetInputData(data)
    # VTK has a much faster path for transforms that it knows to be linear.
    reslice.SetResliceTransform((linear if is_linear else forward).GetInverse())
    reslice.SetOutputOrigin(0, 0, 0)
    reslice.SetOutputSpacing(1, 1, 1)
    reslice.SetOutputExtent([int(bound) for bounds in zip(first, last, strict=True) for bound in bounds])
    reslice.Update()
    return reslice.GetOutput()
