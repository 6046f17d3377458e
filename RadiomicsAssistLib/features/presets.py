"""Parameters for each modality. Needs only the standard library, so that the panel can list them.

A fixed number of bins suits any range of intensities, so no preset leaves too few or too many grey levels. Only
unfiltered CT has a scale that makes a fixed width safe, and comparable between cases.
"""

from typing import Any


def _preset(spacing: float | None, sigmas: list[float], **settings: Any) -> dict[str, Any]:
    resampling = {"resampledPixelSpacing": [spacing] * 3, "padDistance": 10} if spacing else {}
    return {
        # PyRadiomics' own grid moves with cropping, with the order of the axes and with the last bit of the origin.
        "preprocessing": {"centreGridOnRoi": bool(spacing)},
        "setting": {"binCount": 32, **resampling, **settings},
        "imageType": {"Original": {}, "LoG": {"sigma": sigmas}, "Wavelet": {}},
    }


_CT = _preset(1, [1.0, 2.0, 3.0], interpolator="sitkLinear", voxelArrayShift=1000)
_CT["imageType"]["Original"] = {"binCount": None, "binWidth": 5}
# Metal and padding values would stretch the range to thousands of bins.
_CT["preprocessing"]["window"] = {"level": 1024, "width": 4096}

PRESETS: dict[str, dict[str, Any]] = {
    "ct": _CT,
    "mr": _preset(1, [1.0, 2.0, 3.0], normalize=True, normalizeScale=100, voxelArrayShift=300),
    "adc": _preset(2, [2.0, 4.0], interpolator="sitkLinear"),
    "pet": _preset(3, [3.0, 6.0], interpolator="sitkLinear", binCount=64),
    "ultrasound": _preset(None, [1.0, 2.0, 4.0]),
}
