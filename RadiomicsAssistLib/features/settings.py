"""The content of a parameter file: PyRadiomics' sections, and our `preprocessing`."""

from functools import cached_property
from typing import Annotated, Literal, Self, get_args

import SimpleITK as sitk
from pydantic import (
    Field,
    NonNegativeFloat,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    field_validator,
    model_validator,
)

from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.images.intensity import ResegmentMode
from RadiomicsAssistLib.validation import Schema

ImageType = Literal[
    "Original", "Wavelet", "LoG", "Square", "SquareRoot", "Logarithm", "Exponential", "Gradient", "LBP2D", "LBP3D"
]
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
    resampledPixelSpacing: Annotated[list[NonNegativeFloat], Field(min_length=2, max_length=3)] | None = None
    interpolator: str | int | None = "sitkBSpline"
    padDistance: NonNegativeInt = 5
    resegmentRange: Annotated[list[float], Field(min_length=1, max_length=2)] | None = None
    resegmentMode: ResegmentMode = "absolute"
    resegmentShape: bool = False

    binWidth: PositiveFloat = 25
    binCount: PositiveInt | None = None
    voxelArrayShift: float = 0
    force2D: bool = False
    force2Ddimension: Annotated[int, Field(ge=0, le=2)] = 0
    distances: Annotated[tuple[Annotated[int, Field(ge=1, le=19)], ...], Field(min_length=1)] = (1,)
    symmetricalGLCM: bool = True
    weightingNorm: WeightingNorm | None = None
    gldm_a: NonNegativeInt = 0

    # Whole numbers stay whole, because a sigma is part of its features' names.
    sigma: tuple[PositiveInt | PositiveFloat, ...] = ()
    wavelet: str = "coif1"
    start_level: Annotated[int, Field(ge=0, le=10)] = 0
    level: Annotated[int, Field(ge=1, le=10)] = 1
    gradientUseSpacing: bool = True
    lbp2DRadius: Annotated[float, Field(gt=0, le=100)] = 1
    lbp2DSamples: Annotated[int, Field(ge=1, le=62)] = 8
    lbp2DMethod: Literal["default", "ror", "uniform", "var"] = "uniform"
    lbp3DLevels: Annotated[int, Field(ge=1, le=10)] = 2
    lbp3DIcosphereRadius: Annotated[float, Field(gt=0, le=100)] = 1
    lbp3DIcosphereSubdivision: Annotated[int, Field(ge=0, le=4)] = 1

    @field_validator("interpolator")
    @classmethod
    def _check_interpolator(cls, interpolator: str | int | None) -> str | int | None:
        if interpolator not in (None, *get_args(InterpolatorName), *range(1, 11)):
            raise ValueError(f"'{interpolator}' is not one of {', '.join(get_args(InterpolatorName))}")
        return interpolator

    @field_validator("wavelet")
    @classmethod
    def _check_wavelet(cls, wavelet: str) -> str:
        import pywt

        if wavelet not in pywt.wavelist(kind="discrete"):
            raise ValueError(f"'{wavelet}' is not a discrete wavelet of PyWavelets, such as coif1, haar or db2")
        return wavelet

    def flat_axis(self, dimensions: int) -> int | None:
        """The array axis that `force2D` excludes. Its number counts the image's own axes; a picture has two."""
        axis = self.force2Ddimension + 3 - dimensions
        return axis if self.force2D and axis < 3 else None

    @property
    def resampled_spacing(self) -> tuple[float, ...] | None:
        """In array order, or None where nothing is to be resampled."""
        if self.resampledPixelSpacing is None or self.interpolator is None:
            return None
        return (0.0, *self.resampledPixelSpacing[::-1])[-3:]

    @property
    def itk_interpolator(self) -> int:
        return getattr(sitk, self.interpolator) if isinstance(self.interpolator, str) else self.interpolator or 0


class VoxelSettings(Schema):
    """The `voxelSetting` section."""

    kernelRadius: Annotated[int, Field(ge=1, le=50)] = 1
    maskedKernel: bool = True
    initValue: Annotated[float, Field(allow_inf_nan=True)] = 0
    voxelBatch: int = -1


class Window(Schema):
    level: float
    width: PositiveFloat


class Preprocessing(Schema):
    """Steps that PyRadiomics lacks. They come before its own, in this order."""

    biasCorrection: bool = False
    biasFitSpacing: NonNegativeFloat = 5
    window: Window | None = None
    rescale: tuple[float, float] | None = None
    centreGridOnRoi: bool = False

    @model_validator(mode="after")
    def _check_range(self) -> Self:
        if self.rescale and self.rescale[0] >= self.rescale[1]:
            raise ValueError("rescale needs the lowest value, then the highest")
        return self


class Params(Schema):
    preprocessing: Preprocessing = Preprocessing()
    setting: Settings = Field(default_factory=Settings)
    voxelSetting: VoxelSettings = VoxelSettings()
    imageType: dict[ImageType, Settings | None] = {}
    featureClass: dict[str, list[str] | None] = {}
    # A user's parameters mean label 1 unless they say otherwise, as in PyRadiomics. Presets leave the choice open.
    implies_label: bool = Field(default=True, exclude=True)

    @field_validator("preprocessing", "setting", "voxelSetting", "imageType", "featureClass", mode="before")
    @classmethod
    def _allow_empty_section(cls, section: object) -> object:
        return {} if section is None else section

    @field_validator("featureClass")
    @classmethod
    def _check_names(cls, classes: dict[str, list[str] | None]) -> dict[str, list[str] | None]:
        for name, features in classes.items():
            if name not in catalog.FEATURES:
                raise ValueError(f"unknown class '{name}'; the classes are {', '.join(catalog.FEATURES)}")
            for feature in features or ():
                if replacement := catalog.REMOVED.get((name, feature)):
                    raise ValueError(f"PyRadiomics no longer computes {name} {feature}; {replacement}")
                if feature not in catalog.FEATURES[name]:
                    raise ValueError(f"{name} has no feature {feature}")
        return classes

    @model_validator(mode="after")
    def _check_needs(self) -> Self:
        if self.preprocessing.centreGridOnRoi and self.setting.resampled_spacing is None:
            raise ValueError("centreGridOnRoi needs a resampledPixelSpacing")
        if "LoG" in self.imageType and not self.image_types["LoG"].sigma:
            raise ValueError("LoG needs a list of sizes in mm, such as sigma: [1.0, 3.0]")
        return self

    @cached_property
    def image_types(self) -> dict[ImageType, Settings]:
        """For each, the general settings overridden by those given under it."""
        return {
            name: self.setting.model_copy(update=own.model_dump(exclude_unset=True)) if own else self.setting
            for name, own in (self.imageType or {"Original": None}).items()
        }

    @property
    def has_filters(self) -> bool:
        return any(name != "Original" for name in self.imageType)
