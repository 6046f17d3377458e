"""Choosing one ROI from a label map or a Slicer segmentation file."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, takewhile

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import grid_of
from RadiomicsAssistLib.images.reading import ImageSource, read_itk
from RadiomicsAssistLib.images.volume import Volume


@dataclass(frozen=True)
class _Segment:
    name: str
    label: int
    layer: int


def read_roi(source: ImageSource, name: str | None = None, label: int | None = None, layer: int = 0) -> Volume:
    """The ROI with this segment name or number, else the one with `label` in `layer`, else the only one there is."""
    mask = read_itk(source, "mask")
    # Finding a layer's labelled part reads all of it, so that is done once.
    layer_at = cache(partial(_layer, mask))
    layers = map(layer_at, range(mask.GetNumberOfComponentsPerPixel()))
    if name is not None or label is None:
        segment = _choose(_named_segments(mask) or _numbered_segments(layers), name)
        label, layer = segment.label, segment.layer
    labels = layer_at(layer)
    roi = labels.where(label)
    if labels.voxels.size and not roi.voxels.size and name is None:
        raise Refusal(
            f"The mask has no voxel with label {label}. Its labels are {_listed(_numbered_segments([labels]))}; "
            "choose one with --roi or the 'label' setting."
        )
    return roi


def _layer(mask: sitk.Image, layer: int) -> Volume:
    layers = mask.GetNumberOfComponentsPerPixel()
    if layer >= layers:
        raise Refusal(f"The mask has {layers} layer(s), so 'label_channel' must be below {layers}.")
    grid = grid_of(mask)
    labels = Volume(sitk.GetArrayViewFromImage(mask).reshape(*grid.shape, layers)[..., layer], grid).trimmed()
    if labels.voxels.dtype.kind == "f" and not (np.isfinite(labels.voxels).all() and (labels.voxels % 1 == 0).all()):
        raise Refusal("The mask holds fractions or NaN, so it is not a label map. Threshold it to 0 and 1.")
    return labels


def _named_segments(mask: sitk.Image) -> list[_Segment]:
    def value(number: int, key: str, default: int) -> int:
        key = f"Segment{number}_{key}"
        return int(mask.GetMetaData(key)) if mask.HasMetaDataKey(key) else default

    # Files from before Slicer 4.11 keep each segment in a layer of its own, as label 1.
    return [
        _Segment(
            mask.GetMetaData(f"Segment{number}_Name"), value(number, "LabelValue", 1), value(number, "Layer", number)
        )
        for number in takewhile(lambda number: mask.HasMetaDataKey(f"Segment{number}_Name"), count())
    ]


def _numbered_segments(layers: Iterable[Volume]) -> list[_Segment]:
    segments = []
    for layer, volume in enumerate(layers):
        labels = volume.voxels[volume.voxels != 0]
        if labels.size:
            distinct = labels[:1] if labels.min() == labels.max() else np.unique(labels)
            segments += [_Segment(str(int(label)), int(label), layer) for label in distinct]
    return segments


def _choose(segments: list[_Segment], name: str | None) -> _Segment:
    if not segments:
        raise Refusal("The ROI is empty: the mask has no labelled voxel. Outline the lesion first.")
    if name is None:
        if len(segments) > 1:
            raise Refusal(f"The mask has several ROIs: {_listed(segments)}. Choose one with --roi or a 'roi' column.")
        return segments[0]
    wanted = name.strip().casefold()
    matches = [segment for segment in segments if segment.name.strip().casefold() == wanted]
    matches = matches or [segment for segment in segments if str(segment.label) == wanted]
    if len(matches) != 1:
        raise Refusal(
            f"{len(matches) or 'No'} ROIs match '{name}'. The mask has {_listed(segments)}; name exactly one."
        )
    return matches[0]


def _listed(segments: list[_Segment]) -> str:
    more = f" and {len(segments) - 30} more" if len(segments) > 30 else ""
    return ", ".join(segment.name for segment in segments[:30]) + more
