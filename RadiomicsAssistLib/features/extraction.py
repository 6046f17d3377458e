"""From one image and its ROI to their features."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.features import intensity_classes
from RadiomicsAssistLib.features.classes import shape, shape_2d, uptake
from RadiomicsAssistLib.features.filtered_images import FilteredImages
from RadiomicsAssistLib.features.plan import Plan, make_plan
from RadiomicsAssistLib.features.preparation import Prepared, prepare
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.scheduling import run_jobs
from RadiomicsAssistLib.images.units import check_suv
from RadiomicsAssistLib.images.volume import Array, Volume

_UNDEFINED_NAMED = 8


@dataclass(frozen=True)
class Extraction:
    features: dict[str, float]
    recipe: Recipe
    prepared: Prepared
    notes: list[str]
    engine: str = f"radiomics-assist {__version__}"

    @property
    def undefined(self) -> list[str]:
        return [name for name, value in self.features.items() if not math.isfinite(value)]

    @property
    def warnings(self) -> list[str]:
        warnings = self.prepared.alignment.warnings + self.notes
        if undefined := self.undefined:
            more = f" and {len(undefined) - _UNDEFINED_NAMED} more" * (len(undefined) > _UNDEFINED_NAMED)
            warnings.append(
                f"Undefined for so few or so scattered voxels: {', '.join(undefined[:_UNDEFINED_NAMED])}{more}."
            )
        return warnings

    @property
    def provenance(self) -> dict[str, Any]:
        roi, params = self.prepared.intensity_roi, self.recipe.params
        return {
            "engine": self.engine,
            "preprocessing": params.preprocessing.model_dump(),
            "settings": params.setting.model_dump(),
            "image_types": params.model_dump(exclude_unset=True).get("imageType") or {"Original": {}},
            "grid_anchor": "roi" if self.recipe.is_centred else "image",
            "spacing": roi.grid.spacing[::-1][: roi.grid.dimensions],
            "roi_voxels": int(np.count_nonzero(roi.voxels)),
        }


def measure_uptake(image: Volume, prepared: Prepared, plan: Plan) -> dict[str, float]:
    """Of an image that is said to be in SUV, which is refused if its values cannot be."""
    roi = prepared.alignment.roi
    check_suv(image.cropped(roi.box).voxels[roi.voxels])
    return uptake.compute(image, roi, plan.uptake["suv"]) if plan.uptake else {}


def extract(image: Volume, roi: Volume | None, recipe: Recipe, *, is_suv: bool = False) -> Extraction:
    """Without an ROI, the features are those of the whole image."""
    return extract_prepared(image, prepare(image, roi, recipe), recipe, is_suv=is_suv)


def extract_prepared(image: Volume, prepared: Prepared, recipe: Recipe, *, is_suv: bool = False) -> Extraction:
    plan = make_plan(recipe, prepared.shape_roi, is_suv=is_suv)
    results = {("original", "suv"): measure_uptake(image, prepared, plan)} if is_suv else {}
    images = FilteredImages(prepared.image, prepared.intensity_roi, plan)
    flat_axis = recipe.params.setting.flat_axis(image.grid.dimensions)

    def jobs() -> Iterator[tuple[tuple[str, str], Callable[[], Array | dict[str, float]]]]:
        for kind, wanted in plan.shape.items():
            measure = partial(shape_2d.compute, flat_axis=flat_axis) if kind == "shape2D" else shape.compute
            yield ("original", kind), partial(measure, prepared.shape_roi, wanted)
        for filtered in images:
            for kind, job in intensity_classes.jobs(
                filtered.values, filtered.levels, filtered.neighbourhood, filtered.classes
            ):
                yield (filtered.name, kind), job

    results |= {
        key: result
        if isinstance(result, dict)
        else dict(zip(intensity_classes.NAMES[key[1]], result.tolist(), strict=True))
        for key, result in run_jobs(jobs(), images.lattice.positions.size)
    }
    features = {f"{image}_{kind}_{name}": float(results[image, kind][name]) for image, kind, name in plan.features}
    return Extraction(features, recipe, prepared, plan.warnings + images.warnings)
