"""Compiling the kernels before they are needed."""

from typing import Any

import numpy as np

from RadiomicsAssistLib.features import catalog, extraction
from RadiomicsAssistLib.features.filters.registry import FILTERS
from RadiomicsAssistLib.features.parameter_files import load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.worker.server import Report


def warm_up(report: Report, filters: bool = False) -> None:
    """Compiles the kernels, or loads them from disk, so that no analysis has to. Set-up adds filters and maps."""
    grid = Grid((6, 6, 6), (1.0, 1.0, 1.0))
    voxels, roi = np.random.default_rng(0).normal(0, 50, grid.shape), Volume(np.ones(grid.shape, bool), grid)
    # An outlier leaves a gap in the grey levels, which has a kernel of its own.
    voxels[3, 3, 3] = 2000
    settings = {"resampledPixelSpacing": [0.9] * 3, "sigma": [1]}
    stages: list[dict[str, Any]] = [
        {"featureClass": {name: None}} for name in catalog.FEATURES if name not in ("shape2D", "suv")
    ]
    stages += [{"imageType": {name: None}} for name in FILTERS if filters]
    for number, stage in enumerate(stages, 1):
        report(f"Preparing the feature kernels, {number} of {len(stages)}")
        for voxel_type in (np.float64, np.float32) if filters else (np.float64,):
            recipe = Recipe(params=load_params({"setting": settings, **stage}))
            extraction.extract(Volume(voxels.astype(voxel_type), grid), roi, recipe)
    if filters:
        from RadiomicsAssistLib.features.voxel_maps import extract_maps

        report("Preparing the feature maps")
        extract_maps(Volume(voxels, grid), roi, Recipe(params=load_params({"featureClass": {"glcm": ["Contrast"]}})))
