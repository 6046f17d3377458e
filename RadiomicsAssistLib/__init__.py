"""The RadiomicsAssist engine. Importing it loads no third-party package."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from RadiomicsAssistLib.errors import Refusal

if TYPE_CHECKING:
    import SimpleITK as sitk

    from RadiomicsAssistLib.cases.case import Case
    from RadiomicsAssistLib.cases.intake import Intake
    from RadiomicsAssistLib.features.parameter_files import ParamsSource
    from RadiomicsAssistLib.images.reading import ImageSource

__version__ = "0.1.0"
__all__ = ["Refusal", "extract_feature_maps", "extract_features"]


def extract_features(
    image: ImageSource,
    mask: ImageSource | None = None,
    params: ParamsSource = None,
    *,
    roi: str | None = None,
    series: str | None = None,
    unit: str | None = None,
) -> dict[str, float]:
    """Radiomics features of the ROI, under PyRadiomics' names and with its values.

    `image` and `mask` are paths or SimpleITK images; `params` is a PyRadiomics parameter file, a dict or a preset's
    name. Without a mask, the features are those of the whole image. `roi` chooses within the mask, `series` within a
    DICOM folder, and `unit` declares what a file's values are in.
    Bad input raises `Refusal`. Doubts about the input are issued through the `warnings` module.
    """
    from RadiomicsAssistLib.cases.measurement import measure

    measurement = measure(*_load(image, mask, params, roi, series, unit))
    _issue(measurement.warnings)
    return measurement.features


def extract_feature_maps(
    image: ImageSource,
    mask: ImageSource | None = None,
    params: ParamsSource = None,
    *,
    roi: str | None = None,
    series: str | None = None,
    unit: str | None = None,
) -> dict[str, sitk.Image]:
    """Voxel-wise maps of the features, as PyRadiomics gives them with `voxelBased=True`."""
    from RadiomicsAssistLib.cases.maps import measure_maps
    from RadiomicsAssistLib.images.itk import to_itk

    result = measure_maps(*_load(image, mask, params, roi, series, unit))
    _issue(result.warnings)
    return {name: to_itk(result.maps.pop(name)) for name in list(result.maps)}


def _load(
    image: ImageSource,
    mask: ImageSource | None,
    params: ParamsSource,
    roi: str | None,
    series: str | None,
    unit: str | None,
) -> tuple[Case, Intake]:
    from RadiomicsAssistLib.cases.case import CaseFiles, ImageFiles
    from RadiomicsAssistLib.cases.intake import IMAGE, Intake
    from RadiomicsAssistLib.cases.loading import load_case

    intake = Intake.of_params(params)
    return load_case(CaseFiles({IMAGE: ImageFiles(image, series, unit)}, mask, roi), intake), intake


def _issue(messages: list[str]) -> None:
    for message in messages:
        warnings.warn(message, stacklevel=3)
