"""Voxel-wise maps of a case."""

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.cases.measurement import find_regions
from RadiomicsAssistLib.features.voxel_maps import VoxelMaps, extract_maps


def measure_maps(case: Case, intake: Intake) -> VoxelMaps:
    result = VoxelMaps({}, [])
    for name, region in find_regions(case, intake).items():
        with concerning(name, intake):
            found = extract_maps(region.scan.volume, region.roi, intake.inputs[name].recipe)
        result.maps.update({intake.feature_name(name, feature): voxels for feature, voxels in found.maps.items()})
        result.warnings.extend(region.warnings + found.warnings)
    return result
