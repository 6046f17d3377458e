"""The transforms between nodes."""

from typing import Any

import numpy as np
import slicer
import vtk

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistSlicer.scene.conversions import RAS_TO_LPS

_ROUNDING_MM = 0.25


def between(source: Any, target: Any) -> Any:
    """From one node's own coordinates to another's. None stands for the world."""
    transform = vtk.vtkGeneralTransform()
    slicer.vtkMRMLTransformNode.GetTransformBetweenNodes(_parent(source), _parent(target), transform)
    return transform


def matrix_of(transform: Any) -> Array | None:
    """For LPS points; None if it is not linear."""
    linear = vtk.vtkTransform()
    if not slicer.vtkMRMLTransformNode.IsGeneralTransformLinear(transform, linear):
        return None
    return np.asarray(RAS_TO_LPS @ slicer.util.arrayFromVTKMatrix(linear.GetMatrix()) @ RAS_TO_LPS)


def _parent(node: Any) -> Any:
    """Slicer's DICOM module warps a series even for the rounding of its positions, which the engine takes as even."""
    parent = node and node.GetParentTransformNode()
    is_acquisition = parent and parent.IsA("vtkMRMLGridTransformNode") and "acquisition transform" in parent.GetName()
    if (
        is_acquisition
        and parent.GetTransformToParent().GetDisplacementGrid().GetPointData().GetScalars().GetMaxNorm() < _ROUNDING_MM
    ):
        return parent.GetParentTransformNode()
    return parent
