"""A feature's voxel map, drawn over the slices. Like the overlay, it is no part of the scene."""

from typing import Any

import numpy as np
import vtk

from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistSlicer.scene.conversions import ijk_to_ras, resample_roi, to_vtk
from RadiomicsAssistSlicer.scene.transforms import between

# Single extreme windows would leave the rest of the lesion in one colour.
_PERCENTILES = (2, 98)
_OPACITY = 0.9


class FeatureMap:
    def __init__(self, values: Volume, image: Any) -> None:
        """`values` are in the image's own coordinates, and NaN where there is none."""
        self.values, self._to_world = values, between(image, None)
        known = values.voxels[inside := np.isfinite(values.voxels)]
        low, high = self.scale = tuple(np.percentile(known, _PERCENTILES).tolist()) if known.size else (0.0, 0.0)
        shares = (known - low) / (high - low) if high > low else np.full(known.shape, 0.5)
        stops, rgba = np.linspace(0, 1, len(colors.MAP_SCALE)), np.zeros((*inside.shape, 4), np.uint8)
        channels = [np.interp(shares, stops, channel) for channel in np.transpose(colors.MAP_SCALE)]
        rgba[inside] = np.round(255 * np.column_stack([*channels, np.full(known.size, _OPACITY)]))
        self._colors = to_vtk(rgba)
        self._actors: dict[Any, Any] = {}  # By renderer.

    def draw(self, slice_node: Any, renderer: Any) -> None:
        if renderer not in self._actors:
            mapper = vtk.vtkImageMapper()
            mapper.SetColorWindow(255)
            mapper.SetColorLevel(127.5)
            self._actors[renderer] = vtk.vtkActor2D()
            self._actors[renderer].SetMapper(mapper)
        actor, last = self._actors[renderer], np.subtract([*slice_node.GetDimensions()[:2], 1], 1)
        to_ras, view_to_ras = ijk_to_ras(self.values.grid), slice_node.GetXYToRAS()
        actor.GetMapper().SetInputData(
            resample_roi(self._colors, to_ras, self._to_world, view_to_ras, np.zeros(3), last)
        )
        # Added anew each time, to stay above the segment's own fill.
        renderer.GetViewProps().RemoveItem(actor)
        renderer.AddViewProp(actor)

    def remove(self) -> None:
        for renderer, actor in self._actors.items():
            renderer.RemoveViewProp(actor)
        self._actors = {}
