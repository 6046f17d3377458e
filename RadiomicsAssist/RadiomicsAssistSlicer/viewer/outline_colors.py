"""Segments coloured by probability. Only their display is overridden; their own colours are never touched."""

from typing import Any

import slicer

from RadiomicsAssistLib.reports.colors import Color
from RadiomicsAssistSlicer.analyses import SegmentKey
from RadiomicsAssistSlicer.scene.voxels import segment_of

# The outline carries the colour, so the fill fades and leaves the lesion's texture visible.
_FILL_OPACITY = 0.15


def display_node_of(key: SegmentKey) -> Any:
    return segment_of(key) and slicer.mrmlScene.GetNodeByID(key.segmentation_id).GetDisplayNode()


class OutlineColors:
    def __init__(self) -> None:
        self._shown: dict[SegmentKey, Color] = {}
        self._original: dict[SegmentKey, tuple[Color, float]] = {}

    def show(self, colors: dict[SegmentKey, Color]) -> None:
        """Exactly these segments from now on; the others get their own look back."""
        previous, self._shown = self._shown, colors
        for key in previous.keys() - colors.keys():
            if original := self._original.pop(key, None):
                _apply(key, *original)
        for key, color in colors.items():
            if previous.get(key) != color and (display := display_node_of(key)):
                own = (
                    tuple(display.GetSegmentOverrideColor(key.segment_id)),
                    display.GetSegmentOpacity2DFill(key.segment_id),
                )
                self._original.setdefault(key, own)
                _apply(key, color, _FILL_OPACITY)


def _apply(key: SegmentKey, color: Color, fill_opacity: float) -> None:
    if display := display_node_of(key):
        with slicer.util.NodeModify(display):
            display.SetSegmentOverrideColor(key.segment_id, *color)
            display.SetSegmentOpacity2DFill(key.segment_id, fill_opacity)
