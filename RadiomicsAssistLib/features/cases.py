"""Extraction from files or SimpleITK images, by either engine."""

from typing import Literal

from RadiomicsAssistLib.features.extraction import Extraction, extract
from RadiomicsAssistLib.features.parameter_files import ParamsSource, load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.reading import ImageSource, read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Volume

Engine = Literal["numba", "pyradiomics"]


def read_case(
    image: ImageSource, mask: ImageSource | None, params: ParamsSource, roi_name: str | None
) -> tuple[Volume, Volume | None, Recipe]:
    recipe = Recipe(params=load_params(params))
    settings = recipe.params.setting
    label = settings.label if recipe.params.implies_label else None
    return read_image(image), None if mask is None else read_roi(mask, roi_name, label, settings.label_channel), recipe


def extract_case(
    image: ImageSource,
    mask: ImageSource | None,
    params: ParamsSource = None,
    roi_name: str | None = None,
    engine: Engine = "numba",
) -> Extraction:
    case = read_case(image, mask, params, roi_name)
    if engine == "pyradiomics":
        from RadiomicsAssistLib.features.pyradiomics_engine import extract_with_pyradiomics

        return extract_with_pyradiomics(*case)
    return extract(*case)
