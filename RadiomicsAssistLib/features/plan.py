"""Which features of which images a recipe asks for."""

from dataclasses import dataclass, field

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.filters.registry import FILTERS
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import ImageType, Settings
from RadiomicsAssistLib.images.volume import Volume

ByClass = dict[str, list[str]]


@dataclass
class Plan:
    shape: ByClass = field(default_factory=dict)
    uptake: ByClass = field(default_factory=dict)
    # For each image type, its settings and the features of each of its images.
    types: dict[ImageType, tuple[Settings, dict[str, ByClass]]] = field(default_factory=dict)
    # What was asked for and does not exist for such an image.
    warnings: list[str] = field(default_factory=list)

    @property
    def features(self) -> list[tuple[str, str, str]]:
        """Image, class and name of each, in PyRadiomics' order."""
        images = [("original", self.shape), *(item for _, images in self.types.values() for item in images.items())]
        images.append(("original", self.uptake))
        return [(image, kind, name) for image, classes in images for kind, names in classes.items() for name in names]

    @property
    def names(self) -> list[str]:
        return ["_".join(feature) for feature in self.features]


def make_plan(recipe: Recipe, roi: Volume, *, is_suv: bool = False) -> Plan:
    params, dimensions, plan = recipe.params, roi.grid.dimensions, Plan()
    only = None if recipe.only is None else set(recipe.only)
    classes = {
        name: list(dict.fromkeys(features or catalog.default_features(name)))
        for name, features in (params.featureClass or dict.fromkeys(catalog.FEATURES)).items()
    }

    def wanted(image: str, candidates: ByClass) -> ByClass:
        if only is None:
            return candidates
        kept = {
            kind: [name for name in names if f"{image}_{kind}_{name}" in only] for kind, names in candidates.items()
        }
        return {kind: names for kind, names in kept.items() if names}

    flat = params.setting.flat_axis(dimensions)
    obstacles = {
        "shape": dimensions == 2 and "the image is 2D; use shape2D",
        "shape2D": dimensions == 3
        and (flat is None or roi.voxels.shape[flat] > 1)
        and "it needs a 2D image, or force2D and an ROI in one slice",
        "suv": not (is_suv and dimensions == 3) and "it needs a PET from DICOM, or one that is declared to be in SUV",
    }
    for kind, obstacle in obstacles.items():
        if (names := classes.pop(kind, None)) and not obstacle:
            (plan.uptake if kind == "suv" else plan.shape).update(wanted("original", {kind: names}))
        elif names and params.featureClass:
            plan.warnings.append(f"The class {kind} was left out: {obstacle}.")

    for image_type, settings in params.image_types.items():
        if image_type == "LBP3D" and dimensions == 2:
            plan.warnings.append("The image type LBP3D was left out: the image is 2D; use LBP2D.")
            continue
        images = {
            name: kept for name in FILTERS[image_type].names(settings, dimensions) if (kept := wanted(name, classes))
        }
        if images:
            plan.types[image_type] = settings, images
    if only and (missing := only.difference(plan.names)):
        raise Refusal(
            f"The feature {min(missing)} does not exist for this {dimensions}D image. Check the model's card."
        )
    # A model may read only deep features of an image.
    if not plan.features and recipe.only != []:
        raise Refusal(f"There is nothing to compute. {' '.join(plan.warnings)}")
    return plan
