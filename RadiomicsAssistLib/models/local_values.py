"""One of a model's features, measured in a small window around each voxel of the ROI."""

import math

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.measurement import find_regions
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.intensity_classes import NAMES
from RadiomicsAssistLib.features.preparation import whole_image
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import VoxelSettings
from RadiomicsAssistLib.features.voxel_maps import extract_maps
from RadiomicsAssistLib.features.zone_maps import zone_map
from RadiomicsAssistLib.features.zones import split_zone
from RadiomicsAssistLib.images.alignment import align
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.model import Model

# By the image's dimensions. About a hundred voxels make a window's texture steady enough to look at.
_RADII = {2: 4, 3: 2}


def local_values(model: Model, case: Case, bar: str) -> tuple[str, Volume]:
    """The input that the feature belongs to, and its map, which is NaN outside the ROI or the feature's zone."""
    if bar in model.ensemble.deep:
        raise Refusal("Deep features have no map.")
    source, name = model.intake.source_of(bar)
    if name is None:
        raise Refusal("A clinical value has no map.")
    zone, feature = split_zone(name)
    if catalog.split_name(feature)[1] not in NAMES:
        raise Refusal("It describes the outline as a whole, so it has no map.")
    region, wanted = find_regions(case, model.intake)[source], model.intake.inputs[source]
    image, zones = region.scan.volume, wanted.zones if zone else None
    window = VoxelSettings(kernelRadius=_RADII[image.grid.dimensions], initValue=math.nan)
    params = (zones or wanted.recipe).params.model_copy(update={"voxelSetting": window})
    if not zones:
        recipe = wanted.recipe.model_copy(update={"only": [feature], "params": params})
        return source, extract_maps(image, region.roi, recipe).maps[feature]
    roi = align(region.roi or whole_image(image), image.grid).roi
    return source, zone_map(image, roi, zones, wanted.recipe.params, zone, Recipe(params=params, only=[feature]))
