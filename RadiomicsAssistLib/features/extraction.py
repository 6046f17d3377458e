"""The one path from an image to its features, shared by training, prediction, batch and the panel."""

import math
from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.features import firstorder, glcm, gldm, glrlm, glszm, ngtdm, shape
from RadiomicsAssistLib.features.preparation import Prepared, prepare
from RadiomicsAssistLib.features.region import Region
from RadiomicsAssistLib.features.settings import Params, ParamsSource, Recipe, load_params
from RadiomicsAssistLib.images.reading import ImageSource, read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Volume

# Each takes the names that are wanted, so that it can skip costly ones, and returns at least those.
_INTENSITY_CLASSES: dict[str, Callable[[Region, Collection[str]], dict[str, float]]] = {
    "firstorder": firstorder.compute,
    "glcm": glcm.compute,
    "gldm": gldm.compute,
    "glrlm": glrlm.compute,
    "glszm": glszm.compute,
    "ngtdm": ngtdm.compute,
}


@dataclass(frozen=True)
class Extraction:
    features: dict[str, float]
    recipe: Recipe
    prepared: Prepared

    @property
    def undefined(self) -> list[str]:
        return [name for name, value in self.features.items() if not math.isfinite(value)]

    @property
    def warnings(self) -> list[str]:
        undefined = [f"Undefined for so few or so scattered voxels: {', '.join(self.undefined)}."]
        return self.prepared.alignment.warnings + (undefined if self.undefined else [])

    def as_json(self) -> dict[str, Any]:
        roi = self.prepared.intensity_roi
        return {
            "features": {name: value if math.isfinite(value) else None for name, value in self.features.items()},
            "warnings": self.warnings,
            "provenance": {
                "engine": f"radiomics-assist {__version__}",
                "settings": self.recipe.params.original_settings.model_dump(),
                "grid_anchor": self.recipe.anchor,
                "spacing_mm": roi.grid.spacing[::-1],
                "roi_voxels": int(np.count_nonzero(roi.voxels)),
            },
        }


def extract(image: Volume, roi: Volume, recipe: Recipe) -> Extraction:
    prepared = prepare(image, roi, recipe)
    region = Region(prepared.image, prepared.intensity_roi, recipe.params.original_settings)
    ordered: list[float] = []
    for feature_class, wanted in recipe.params.features.items():
        if feature_class == "shape":
            values = shape.compute(prepared.shape_roi, wanted)
        else:
            values = _INTENSITY_CLASSES[feature_class](region, wanted)
        ordered += [float(values[name]) for name in wanted]
    return Extraction(dict(zip(recipe.params.feature_names, ordered, strict=True)), recipe, prepared)


def extract_case(
    image: ImageSource, mask: ImageSource, params: ParamsSource | Params = None, roi_name: str | None = None
) -> Extraction:
    """Extraction as PyRadiomics does it. A parameter file names its label, 1 by default, unless `roi_name` does."""
    recipe = Recipe(params=load_params(params))
    settings = recipe.params.setting
    roi = read_roi(mask, roi_name, None if params is None else settings.label, settings.label_channel)
    return extract(read_image(image), roi, recipe)
