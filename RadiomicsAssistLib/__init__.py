"""The RadiomicsAssist engine. Importing it loads no third-party package."""

from __future__ import annotations

from typing import TYPE_CHECKING

from RadiomicsAssistLib.errors import Refusal

if TYPE_CHECKING:
    from RadiomicsAssistLib.features.settings import ParamsSource
    from RadiomicsAssistLib.images.reading import ImageSource

__version__ = "0.1.0"
__all__ = ["Refusal", "extract_features"]


def extract_features(image: ImageSource, mask: ImageSource, params: ParamsSource = None) -> dict[str, float]:
    """Radiomics features of the ROI, under PyRadiomics' names and with its values.

    `image` and `mask` are paths or SimpleITK images; `params` is a PyRadiomics parameter file or dict.
    Bad input raises `Refusal`. Doubts about the input are issued through the `warnings` module.
    """
    import warnings

    from RadiomicsAssistLib.features.extraction import extract_case

    extraction = extract_case(image, mask, params)
    for message in extraction.warnings:
        warnings.warn(message, stacklevel=2)
    return extraction.features
