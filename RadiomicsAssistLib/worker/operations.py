"""What Slicer can ask of the engine."""

from dataclasses import asdict
from pathlib import Path
from typing import Any

import numpy as np

from RadiomicsAssistLib.cohorts import runs
from RadiomicsAssistLib.cohorts.runs import Report
from RadiomicsAssistLib.features import extraction
from RadiomicsAssistLib.features.settings import ParamsSource, Recipe, load_params
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models import prediction
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.worker.server import Operation


def warm_up(report: Report) -> None:
    """Compiles each kernel, or loads it from disk, so that no analysis has to."""
    grid = Grid((6, 6, 6), (1.0, 1.0, 1.0))
    image, roi = (
        Volume(np.random.default_rng(0).normal(0, 50, grid.shape), grid),
        Volume(np.ones(grid.shape, bool), grid),
    )
    classes = Recipe().params.features
    for number, name in enumerate(classes, 1):
        report(f"Preparing the feature kernels, {number} of {len(classes)}")
        extraction.extract(image, roi, Recipe(params=load_params({"featureClass": {name: None}})))


def margin(report: Report, model: str | None = None, params: ParamsSource = None) -> int | None:
    """How many voxels around the ROI's box to send for this model or these parameters; None for the whole image."""
    return (load_model(model).recipe if model else Recipe(params=load_params(params))).margin_voxels


def extract(report: Report, image: Volume, roi: Volume, params: ParamsSource = None) -> dict[str, Any]:
    return extraction.extract(image, roi, Recipe(params=load_params(params))).as_json()


def predict(report: Report, model: str, image: Volume, roi: Volume) -> dict[str, Any]:
    return asdict(prediction.predict(load_model(model), image, roi, report=report))


def predict_cases(report: Report, model: str, cases: str, roi: str | None, out: str) -> dict[str, Any]:
    return asdict(runs.predict_cases(Path(cases), model, roi, Path(out), report))


OPERATIONS: dict[str, Operation] = {
    "warm_up": warm_up,
    "margin": margin,
    "extract": extract,
    "predict": predict,
    "predict_cases": predict_cases,
}
