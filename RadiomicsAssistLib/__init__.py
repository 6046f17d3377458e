"""The RadiomicsAssist engine. Importing it loads no third-party package."""

from __future__ import annotations

import warnings
from typing import TYPE_CHECKING

from RadiomicsAssistLib.errors import Refusal

if TYPE_CHECKING:
    import SimpleITK as sitk

    from RadiomicsAssistLib.features.parameter_files import ParamsSource
    from RadiomicsAssistLib.images.reading import ImageSource

__version__ = "0.1.0"
__all__ = ["Refusal", "extract_feature_maps", "extract_features"]


def extract_features(
    image: ImageSource, mask: ImageSource | None = None, params: ParamsSource = None
) -> dict[str, float]:
    """Radiomics features of the ROI, under PyRadiomics' names and with its values.

    `image` and `mask` are paths or SimpleITK images; `params` is a PyRadiomics parameter file, a dict or a preset's
    name. Without a mask, the features are those of the whole image.
    Bad input raises `Refusal`. Doubts about the input are issued through the `warnings` module.
    """
    from RadiomicsAssistLib.features.cases import extract_case

    extraction = extract_case(image, mask, params)
    for message in extraction.warnings:
        warnings.warn(message, stacklevel=2)
    return extraction.features


def extract_feature_maps(
    image: ImageSource, mask: ImageSource | None = None, params: ParamsSource = None
) -> dict[str, sitk.Image]:
    """Voxel-wise maps of the features, as PyRadiomics gives them with `voxelBased=True`."""
    from RadiomicsAssistLib.features.cases import read_case
    from RadiomicsAssistLib.features.voxel_maps import extract_maps
    from RadiomicsAssistLib.images.itk import to_itk

    result = extract_maps(*read_case(image, mask, params, None))
    for message in result.warnings:
        warnings.warn(message, stacklevel=2)
    return {name: to_itk(result.maps.pop(name)) for name in list(result.maps)}
