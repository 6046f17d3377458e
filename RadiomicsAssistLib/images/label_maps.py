"""Label maps, and Slicer's segmentation files with their names and layers."""

from functools import cached_property
from itertools import count, takewhile

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import grid_of
from RadiomicsAssistLib.images.masks import Segment
from RadiomicsAssistLib.images.scan import Facts, Scan
from RadiomicsAssistLib.images.volume import Volume


class LabelMap:
    def __init__(self, image: sitk.Image, facts: Facts) -> None:
        self._image, self.facts, self.grid = image, facts, grid_of(image, "mask")
        # Finding a layer's labelled part reads all of it, so that is done once.
        self._layers: dict[int, Volume] = {}

    @cached_property
    def segments(self) -> list[Segment]:
        layers = range(self._image.GetNumberOfComponentsPerPixel())
        return self._named_segments() or [segment for layer in layers for segment in self.labels_in(layer)]

    def voxels(self, segment: Segment, image: Scan | None) -> Volume:
        return self._layer(segment.layer).where(segment.label)

    def has(self, segment: Segment) -> bool:
        return bool((self._layer(segment.layer).voxels == segment.label).any())

    def labels_in(self, layer: int) -> list[Segment]:
        voxels = self._layer(layer).voxels
        labels = voxels[voxels != 0]
        distinct = labels[:1] if not labels.size or labels.min() == labels.max() else np.unique(labels)
        return [Segment(str(int(label)), int(label), layer) for label in distinct]

    def _layer(self, layer: int) -> Volume:
        if layer not in self._layers:
            layers, grid = self._image.GetNumberOfComponentsPerPixel(), self.grid
            if layer >= layers:
                raise Refusal(f"The mask has {layers} layer(s), so 'label_channel' must be below {layers}.")
            voxels = sitk.GetArrayViewFromImage(self._image).reshape(*grid.shape, layers)[..., layer]
            labels = Volume(voxels, grid).trimmed()
            if voxels.dtype.kind == "f" and not (np.isfinite(labels.voxels).all() and (labels.voxels % 1 == 0).all()):
                raise Refusal("The mask holds fractions or NaN, so it is not a label map. Threshold it to 0 and 1.")
            self._layers[layer] = labels
        return self._layers[layer]

    def _named_segments(self) -> list[Segment]:
        image = self._image

        def value(number: int, key: str, default: int) -> int:
            key = f"Segment{number}_{key}"
            return int(image.GetMetaData(key)) if image.HasMetaDataKey(key) else default

        # Files from before Slicer 4.11 keep each segment in a layer of its own, as label 1.
        return [
            Segment(image.GetMetaData(f"Segment{n}_Name"), value(n, "LabelValue", 1), value(n, "Layer", n))
            for n in takewhile(lambda number: image.HasMetaDataKey(f"Segment{number}_Name"), count())
        ]
