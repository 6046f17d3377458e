"""What Slicer can ask of the engine."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from RadiomicsAssistLib.cohorts.runs import prediction_task, run_cases
from RadiomicsAssistLib.features import catalog, extraction
from RadiomicsAssistLib.features.filters.registry import FILTERS
from RadiomicsAssistLib.features.parameter_files import ParamsSource, load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.alignment import align
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models import prediction
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.worker.server import Operation, Report


def warm_up(report: Report, filters: bool = False) -> None:
    """Compiles each class's kernels, or loads them from disk, so that no analysis has to. Set-up adds the filters."""
    grid = Grid((6, 6, 6), (1.0, 1.0, 1.0))
    voxels, roi = np.random.default_rng(0).normal(0, 50, grid.shape), Volume(np.ones(grid.shape, bool), grid)
    # An outlier leaves a gap in the grey levels, which has a kernel of its own.
    voxels[3, 3, 3] = 2000
    settings = {"resampledPixelSpacing": [0.9] * 3, "sigma": [1]}
    stages: list[dict[str, Any]] = [{"featureClass": {name: None}} for name in catalog.FEATURES if name != "shape2D"]
    stages += [{"imageType": {name: None}} for name in FILTERS if filters]
    for number, stage in enumerate(stages, 1):
        report(f"Preparing the feature kernels, {number} of {len(stages)}")
        for voxel_type in (np.float64, np.float32) if filters else (np.float64,):
            recipe = Recipe(params=load_params({"setting": settings, **stage}))
            extraction.extract(Volume(voxels.astype(voxel_type), grid), roi, recipe)


def margin(report: Report, spacing: list[float], model: str | None = None, params: ParamsSource = None) -> int | None:
    """How many voxels around the ROI's box to send for this model or these parameters; None for the whole image."""
    return (load_model(model).recipe if model else Recipe(params=load_params(params))).margin(tuple(spacing))


def extract(report: Report, image: Volume, roi: Volume, params: ParamsSource = None) -> dict[str, Any]:
    """A segment in Slicer has no extent of its own, so it is taken as a mask on the image's grid."""
    alignment = align(roi, image.grid)
    result = extraction.extract(image, alignment.roi, Recipe(params=load_params(params))).as_json()
    return result | {"warnings": alignment.warnings + result["warnings"]}


def predict(report: Report, model: str, image: Volume, roi: Volume) -> dict[str, Any]:
    return asdict(prediction.predict(load_model(model), image, roi, report=report))


def predict_cases(report: Report, model: str, cases: str, out: str, **options: Any) -> dict[str, Any]:
    def count(done: int, total: int) -> None:
        report(f"{done} of {total} cases")

    return asdict(run_cases(prediction_task(model), Path(cases), Path(out), count, **options))


OPERATIONS: dict[str, Operation] = {
    "warm_up": warm_up,
    "margin": margin,
    "extract": extract,
    "predict": predict,
    "predict_cases": predict_cases,
}
