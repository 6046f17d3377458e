"""The real PyRadiomics behind the same interface. It gets the image after our own `preprocessing` section."""

import logging
import warnings
from unittest.mock import patch

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.extraction import Extraction, measure_uptake
from RadiomicsAssistLib.features.plan import make_plan
from RadiomicsAssistLib.features.preparation import prepare, whole_image
from RadiomicsAssistLib.features.preprocessing import preprocess
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.volume import Volume


def extract_with_pyradiomics(image: Volume, roi: Volume | None, recipe: Recipe, *, is_suv: bool = False) -> Extraction:
    try:
        import radiomics.featureextractor
    except ImportError:
        raise Refusal(
            "PyRadiomics is not installed. On Python 3.11: pip install setuptools wheel, then "
            "pip install --no-build-isolation pyradiomics==3.0.1"
        ) from None
    logging.getLogger("radiomics").setLevel(logging.ERROR)
    prepared = prepare(image, roi, recipe)
    plan = make_plan(recipe, prepared.shape_roi, is_suv=is_suv)
    # PyRadiomics has no such class.
    uptake = measure_uptake(image, prepared, plan) if is_suv else {}

    settings = recipe.params.setting
    overrides: dict[str, object] = {"label": 1, "label_channel": 0, "additionalInfo": False}
    if recipe.is_centred:
        # PyRadiomics has no such grid, so it gets the resampled image, and resegments it itself.
        plain = recipe.params.model_copy(update={"setting": settings.model_copy(update={"resegmentRange": None})})
        resampled = prepare(image, roi, recipe.model_copy(update={"params": plain}))
        image, roi = resampled.image, resampled.intensity_roi
        overrides |= {"normalize": False, "preCrop": False, "resampledPixelSpacing": None}
    else:
        image, roi = (
            preprocess(image, Params(preprocessing=recipe.params.preprocessing), image.box),
            roi or whole_image(image),
        )
        if settings.resampled_spacing is None or prepared.alignment.fraction_outside:
            roi = prepared.alignment.roi
    mask = roi.padded_to(roi.grid.box, np.uint8)
    params = recipe.params.model_dump(mode="json", exclude_unset=True)
    extractor = radiomics.featureextractor.RadiomicsFeatureExtractor(**params.get("setting", {}) | overrides)
    extractor.enabledImagetypes = {name: params.get("imageType", {}).get(name) or {} for name in plan.types}
    extractor.enabledFeatures = {
        kind: names
        for _, images in plan.types.values()
        for classes in images.values()
        for kind, names in classes.items()
    } | plan.shape
    # Its first look at a mask takes one that covers the whole image for an empty one, and ours is checked already.
    skip_mask_check = patch.object(radiomics.imageoperations, "getMask", lambda mask, **_: mask)
    try:
        with skip_mask_check, warnings.catch_warnings(action="ignore"):
            result = extractor.execute(to_itk(image), to_itk(Volume(mask, roi.grid)))
    except (ValueError, RuntimeError, IndexError) as error:
        raise Refusal(f"PyRadiomics cannot compute this case: {error} Use the default engine.") from None

    result |= {f"original_suv_{name}": value for name, value in uptake.items()}
    features = {name: float(result.get(name, "nan")) for name in plan.names}
    notes = plan.warnings
    if missing := [name for name in plan.names if name not in result]:
        notes = [*notes, f"PyRadiomics left out {len(missing)} features, such as {missing[0]}."]
    return Extraction(features, recipe, prepared, notes, f"pyradiomics {radiomics.__version__}")
