"""Zones in and around an ROI, whose features are named like `rim.original_firstorder_Mean`.

The image is first scaled so that every ROI is equally large. Zones and textures so follow the lesion, and not the zoom
of an ultrasound machine. Widths are shares of the radius of a disc or ball as large as the ROI.
"""

import math
from collections.abc import Iterator
from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.extraction import extract
from RadiomicsAssistLib.features.preprocessing import preprocess
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame
from RadiomicsAssistLib.images.stretching import stretched
from RadiomicsAssistLib.images.volume import Array, Box, Grid, Volume
from RadiomicsAssistLib.validation import Schema

Zone = Literal["lesion", "core", "wall", "rim", "around", "above", "below"]
MEANINGS = {
    "lesion": "the whole lesion",
    "core": "the lesion's core",
    "wall": "the lesion's outermost layer",
    "rim": "the rim just outside the lesion",
    "around": "the tissue beyond the lesion's rim",
    "above": "the tissue above the lesion in the picture",
    "below": "the tissue below the lesion in the picture",
}
_CORE_DEPTH, _BAND, _REACH = 0.3, 0.2, 0.6
# Filters read beyond the outermost zone.
_ROOM = 1.0
_MOST_VOXELS = 2**25


class Zones(Schema):
    names: Annotated[list[Zone], Field(min_length=1)] = ["core", "wall", "rim"]
    # In voxels, after scaling. The filters' sizes are in those voxels too.
    radius: Annotated[int, Field(ge=10, le=200)] = 24
    # Binning, filters and classes. Intensities are preprocessed as for the ROI itself.
    params: Params = Params.model_validate(
        {"setting": {"binCount": 32}, "featureClass": {"firstorder": [], "glcm": []}}
    )


def split_zone(feature: str) -> tuple[str, str]:
    """Its zone, or "", and its name there."""
    zone, _, own = feature.partition(".")
    return (zone, own) if zone in MEANINGS else ("", feature)


def zone_features(image: Volume, roi: Volume, zones: Zones, params: Params, only: list[str] | None) -> dict[str, float]:
    """`params` are the ROI's own, and `only` may name features of other kinds too."""
    features, wanted = dict[str, float](), list(map(split_zone, only or []))
    for name, scaled, zone in zones_of(image, roi, zones, params):
        own = None if only is None else [feature for where, feature in wanted if where == name]
        if own == []:
            continue
        try:
            found = extract(scaled, zone, Recipe(params=zones.params, only=own))
        except Refusal as refusal:
            raise Refusal(f"In the zone '{name}': {refusal}") from None
        features |= {f"{name}.{feature}": value for feature, value in found.features.items()}
    return features


def zones_of(image: Volume, roi: Volume, zones: Zones, params: Params) -> Iterator[tuple[Zone, Volume, Volume]]:
    """Each zone's name, with the scaled image and the zone on it. `roi` is on the image's grid."""
    from scipy.ndimage import distance_transform_edt

    voxels, inside = _scaled(image, roi, zones.radius, params)
    grid = Grid(voxels.shape, (1.0, 1.0, 1.0), dimensions=image.grid.dimensions)
    distance = np.where(inside, -distance_transform_edt(inside), distance_transform_edt(~inside)) / zones.radius
    # Rows run away from an ultrasound probe, and towards the back in an axial slice.
    has_begun, is_to_come = (
        np.maximum.accumulate(inside, axis=1),
        np.maximum.accumulate(inside[:, ::-1], axis=1)[:, ::-1],
    )
    masks = {
        "lesion": inside,
        "core": distance <= _CORE_DEPTH * distance.min(),
        "wall": inside & (distance > -_BAND),
        "rim": ~inside & (distance < _BAND),
        "around": (distance >= _BAND) & (distance < _REACH),
        "above": ~has_begun & is_to_come & (distance < _REACH),
        "below": has_begun & ~is_to_come & (distance < _REACH),
    }
    for name in zones.names:
        yield name, Volume(voxels, grid), Volume(masks[name], grid).trimmed()


def scaled_box(image: Volume, roi: Volume) -> tuple[Box, float]:
    """The part of the image that is scaled, and the radius of a disc or ball as large as the ROI."""
    dimensions, spacing = image.grid.dimensions, np.array(image.grid.spacing)
    is_axis = np.arange(3) >= 3 - dimensions
    size = np.count_nonzero(roi.voxels) * spacing[is_axis].prod()
    radius = (size / (math.pi if dimensions == 2 else 4 / 3 * math.pi)) ** (1 / dimensions)
    return roi.box.grown(np.ceil(_ROOM * radius / spacing) * is_axis), radius


def _scaled(image: Volume, roi: Volume, radius_in_voxels: int, params: Params) -> tuple[Array, Array]:
    box, radius = scaled_box(image, roi)
    near = preprocess(image, params, box).cropped(box)
    # Where the image ends, its last voxels are repeated, so that no zone is empty.
    beyond = zip(np.subtract(near.box.start, box.start), np.subtract(box.stop, near.box.stop), strict=True)
    framed = in_standard_frame(Volume(np.pad(near.voxels, list(beyond), mode="edge"), image.grid))
    inside = in_standard_frame(Volume(roi.padded_to(box, bool), image.grid)).voxels
    lengths = np.multiply(inside.shape, framed.grid.spacing) * radius_in_voxels / radius
    shape = np.where(np.arange(3) >= 3 - image.grid.dimensions, lengths.round(), 1).astype(int)
    if shape.prod() > _MOST_VOXELS or not (inside := stretched(inside, shape) > 0.5).any():
        raise Refusal("The ROI is too thin or too scattered to have zones. Outline one lesion, as a whole.")
    return stretched(framed.voxels, shape), inside
