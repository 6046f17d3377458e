"""One of a model's features, measured in a small window around each voxel of the ROI."""

import math

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.measurement import find_regions
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.intensity_classes import NAMES
from RadiomicsAssistLib.features.settings import VoxelSettings
from RadiomicsAssistLib.features.voxel_maps import extract_maps
from RadiomicsAssistLib.features.zones import split_zone
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.model import Model

# By the image's dimensions. About a hundred voxels make a window's texture steady enough to look at.
RADII = {2: 4, 3: 2}


def local_values(model: Model, case: Case, name: str) -> tuple[str, Volume]:
    """The input that the feature belongs to, and its map, which is NaN outside the ROI."""
    if name in model.ensemble.deep:
        raise Refusal("Deep features describe the lesion as a whole, so they have no map.")
    source, feature = model.intake.source_of(name)
    if feature is None:
        raise Refusal("A clinical value has no map.")
    if split_zone(feature)[0]:
        raise Refusal("It is measured in a zone of the rescaled lesion, so it has no map.")
    if catalog.split_name(feature)[1] not in NAMES:
        raise Refusal("It describes the outline as a whole, so it has no map.")
    region, recipe = find_regions(case, model.intake)[source], model.intake.inputs[source].recipe
    window = VoxelSettings(kernelRadius=RADII[region.scan.volume.grid.dimensions], initValue=math.nan)
    params = recipe.params.model_copy(update={"voxelSetting": window})
    only_this = recipe.model_copy(update={"only": [feature], "params": params})
    return source, extract_maps(region.scan.volume, region.roi, only_this).maps[feature]
