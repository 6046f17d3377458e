"""The scene's nodes for the case on show. They are used again for each case, under names that tell nothing."""

from typing import Any

import numpy as np
import slicer
import vtk
from vtk.util.numpy_support import numpy_to_vtk

from RadiomicsAssistLib.images.volume import Array, Grid, Volume
from RadiomicsAssistLib.study.voxel_files import StoredImage
from RadiomicsAssistSlicer.scene.conversions import ijk_to_ras

# The same for every case and arm, and none of the colours that stand for a probability.
_OUTLINE_COLOR = (0.35, 0.85, 0.45)


class CaseVolumes:
    def __init__(self) -> None:
        self.images: list[StoredImage] = []
        self._voxels: list[Array] = []
        self._data: list[Any] = []
        self.rois: list[Volume] = []
        self._nodes: dict[tuple[str, int], Any] = {}
        self._outline_colors = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLColorTableNode", "Outline")
        self._outline_colors.SetTypeToUser()
        self._outline_colors.SetNumberOfColors(2)
        self._outline_colors.SetColor(0, "", 0, 0, 0, 0)
        self._outline_colors.SetColor(1, "ROI", *_OUTLINE_COLOR, 1)

    def load(self, images: list[StoredImage], voxels: list[Array]) -> None:
        self.set_rois([])
        for node in self._nodes.values():
            node.SetAndObserveImageData(None)
        self.images, self._voxels, self._data = images, voxels, list(map(_viewed, voxels))

    def set_rois(self, rois: list[Volume]) -> None:
        self.rois = rois
        for (kind, _), node in self._nodes.items():
            if kind == "ROI":
                node.SetAndObserveImageData(None)

    def image_node(self, place: int, *, as_overlay: bool = False) -> Any:
        image = self.images[place]
        kind = "Picture" if image.channels > 1 else "Overlay" if as_overlay else "Image"
        node = self._node(kind, place, self._data[place], image.grid)
        if kind != "Picture":
            # Nuclear medicine reads a PET alone as dark on white.
            grey = "vtkMRMLColorTableNodeInvertedGrey" if image.modality == "PT" else "vtkMRMLColorTableNodeGrey"
            node.GetDisplayNode().SetAndObserveColorNodeID(
                "vtkMRMLPETProceduralColorNodePET-Heat" if as_overlay else grey
            )
        return node

    def roi_node(self, place: int) -> Any:
        if not self.rois:
            return None
        # Slicer draws no outline along a volume's own edge.
        roi = self.rois[place]
        box = roi.box.grown(1)
        node = self._node("ROI", place, _viewed(roi.padded_to(box, np.uint8)[..., None]), roi.grid.cropped(box))
        node.GetDisplayNode().SetAndObserveColorNodeID(self._outline_colors.GetID())
        node.GetDisplayNode().SetSliceIntersectionThickness(1)
        return node

    def centre(self, place: int) -> Array:
        """In LPS, the voxel that is nearest to the middle of the ROI, or without one, of the image."""
        if not self.rois:
            return self.images[place].grid.points(np.floor_divide(self.images[place].grid.shape, 2))
        indices = np.argwhere(self.rois[place].voxels)
        return self.rois[place].grid.points(indices[((indices - indices.mean(axis=0)) ** 2).sum(axis=1).argmin()])

    def set_window(self, place: int, low: float, high: float) -> None:
        for as_overlay in {False, self.images[place].modality == "PT"}:
            self.image_node(place, as_overlay=as_overlay).GetDisplayNode().SetWindowLevelMinMax(low, high)

    def value_at(self, place: int, point: Array) -> float | None:
        """None outside the image, and for colours."""
        grid = self.images[place].grid
        index = np.floor(grid.indices_of(point) + 0.5).astype(int)
        is_inside = ((index >= 0) & (index < grid.shape)).all()
        return float(self._voxels[place][(*index, 0)]) if is_inside and self.images[place].channels == 1 else None

    def _node(self, kind: str, place: int, data: Any, grid: Grid) -> Any:
        if (kind, place) not in self._nodes:
            node_class = {"ROI": "LabelMap", "Picture": "Vector"}.get(kind, "Scalar")
            node = slicer.mrmlScene.AddNewNodeByClass(f"vtkMRML{node_class}VolumeNode", f"{kind} {place + 1}")
            node.CreateDefaultDisplayNodes()
            if kind != "ROI":
                # Its histogram of the whole image would take longer than all the rest.
                node.GetDisplayNode().SetAutoWindowLevel(False)
            self._nodes[kind, place] = node
        node = self._nodes[kind, place]
        if not node.GetImageData():
            node.SetIJKToRASMatrix(ijk_to_ras(grid))
            node.SetAndObserveImageData(data)
        return node


def _viewed(voxels: Array) -> Any:
    """Slices x rows x columns x channels as VTK's image, without a copy."""
    data = vtk.vtkImageData()
    data.SetDimensions(voxels.shape[2::-1])
    data.GetPointData().SetScalars(numpy_to_vtk(voxels.reshape(-1, voxels.shape[-1])))
    return data
