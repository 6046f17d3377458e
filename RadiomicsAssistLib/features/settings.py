"""PyRadiomics parameter files, and the recipe that extraction follows."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import SimpleITK as sitk
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, field_validator

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.images.intensity import ResegmentMode
from RadiomicsAssistLib.validation import Schema, validated

ParamsSource = str | os.PathLike[str] | Mapping[str, Any] | None
WeightingNorm = Literal["euclidean", "manhattan", "infinity", "no_weighting"]
InterpolatorName = Literal[
    "sitkNearestNeighbor",
    "sitkLinear",
    "sitkBSpline",
    "sitkGaussian",
    "sitkLabelGaussian",
    "sitkHammingWindowedSinc",
    "sitkCosineWindowedSinc",
    "sitkWelchWindowedSinc",
    "sitkLanczosWindowedSinc",
    "sitkBlackmanWindowedSinc",
]


class Settings(Schema):
    """The `setting` section. Names and defaults are PyRadiomics'."""

    label: PositiveInt = 1
    label_channel: NonNegativeInt = 0
    minimumROIDimensions: Annotated[int, Field(ge=1, le=3)] = 2
    minimumROISize: PositiveInt | None = None
    correctMask: bool = False
    geometryTolerance: PositiveFloat | None = None
    additionalInfo: bool = True
    preCrop: bool = False

    normalize: bool = False
    normalizeScale: PositiveFloat = 1
    removeOutliers: PositiveFloat | None = None
    resampledPixelSpacing: Annotated[list[NonNegativeFloat], Field(min_length=3, max_length=3)] | None = None
    interpolator: InterpolatorName | Annotated[int, Field(ge=1, le=10)] | None = "sitkBSpline"
    padDistance: NonNegativeInt = 5
    resegmentRange: Annotated[list[float], Field(min_length=1, max_length=2)] | None = None
    resegmentMode: ResegmentMode = "absolute"
    resegmentShape: bool = False

    binWidth: PositiveFloat = 25
    binCount: PositiveInt | None = None
    voxelArrayShift: float = 0
    force2D: bool = False
    force2Ddimension: Annotated[int, Field(ge=0, le=2)] = 0
    distances: Annotated[list[Annotated[int, Field(ge=1, le=19)]], Field(min_length=1)] = [1]
    symmetricalGLCM: bool = True
    weightingNorm: WeightingNorm | None = None
    gldm_a: NonNegativeInt = 0

    @property
    def resampled_spacing(self) -> tuple[float, ...] | None:
        """In array order, or None where nothing is to be resampled."""
        if self.resampledPixelSpacing is None or self.interpolator is None:
            return None
        return tuple(self.resampledPixelSpacing[::-1])

    @property
    def itk_interpolator(self) -> int:
        return getattr(sitk, self.interpolator) if isinstance(self.interpolator, str) else self.interpolator or 0


class Params(Schema):
    """A PyRadiomics parameter file."""

    setting: Settings = Settings()
    imageType: dict[Literal["Original"], Settings | None] = {}
    featureClass: dict[str, list[str] | None] = {}

    @field_validator("setting", mode="before")
    @classmethod
    def _allow_empty_section(cls, section: object) -> object:
        return {} if section is None else section

    @field_validator("featureClass")
    @classmethod
    def _check_names(cls, classes: dict[str, list[str] | None]) -> dict[str, list[str] | None]:
        for name, features in classes.items():
            if name not in catalog.FEATURES:
                raise ValueError(f"unknown class '{name}'; the classes are {', '.join(catalog.FEATURES)}")
            if unknown := set(features or ()) - set(catalog.FEATURES[name]):
                raise ValueError(f"{name} has no feature {', '.join(sorted(unknown))}")
        return classes

    @cached_property
    def original_settings(self) -> Settings:
        """The general settings, overridden by those given under the image type."""
        own = self.imageType.get("Original")
        return self.setting.model_copy(update=own.model_dump(exclude_unset=True)) if own else self.setting

    @cached_property
    def features(self) -> dict[str, list[str]]:
        """The requested features by class, shape first."""
        classes = self.featureClass or dict.fromkeys(catalog.FEATURES)
        return {
            name: classes[name] or catalog.default_features(name)
            for name in sorted(classes, key=lambda name: name != "shape")
        }

    @property
    def feature_names(self) -> list[str]:
        return [f"original_{name}_{feature}" for name, features in self.features.items() for feature in features]


class Recipe(Schema):
    """Everything between an image and its features."""

    params: Params = Params()
    # "image" is PyRadiomics' resampling grid; "roi" is centred on the ROI's box, whatever surrounds it.
    anchor: Literal["image", "roi"] = "image"

    @property
    def margin_voxels(self) -> int | None:
        """How many voxels beyond the ROI's box can affect the features; None if the whole image does."""
        settings = self.params.setting
        if settings.normalize:
            return None
        if self.anchor == "roi" or settings.resampled_spacing is None:
            return 0
        # A B-spline's coefficients feel a voxel 40 away by less than the rounding of a double.
        return 2 if settings.itk_interpolator in (sitk.sitkNearestNeighbor, sitk.sitkLinear) else 40

    def limited_to(self, feature_names: Iterable[str]) -> Recipe:
        """The same recipe for only these features, given by their full names."""
        classes: dict[str, list[str] | None] = {}
        for name in feature_names:
            _, feature_class, feature = catalog.split_name(name)
            classes[feature_class] = [*(classes.get(feature_class) or []), feature]
        params = Params(setting=self.params.setting, imageType=self.params.imageType, featureClass=classes)
        return Recipe(params=params, anchor=self.anchor)


def load_params(source: ParamsSource | Params) -> Params:
    if source is None or isinstance(source, Params):
        return source or _DEFAULTS
    if isinstance(source, Mapping):
        return validated(Params, source, "Correct the parameters")
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        content = YAML(typ="safe", pure=True).load(Path(source).read_bytes())
    except OSError as error:
        raise Refusal(f"Cannot read the parameter file {source}: {error.strerror}. Check the path.") from None
    except YAMLError as error:
        raise Refusal(f"Correct the YAML in {source}: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict):
        raise Refusal(f"{source} is not a parameter file. It needs a 'setting', 'imageType' or 'featureClass' section.")
    return validated(Params, content, f"Correct the parameter file {source}")


_DEFAULTS = Params()
