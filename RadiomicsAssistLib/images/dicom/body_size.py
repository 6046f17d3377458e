"""The measures of body size by which scanners normalise SUV, under DICOM's names."""

import math


def suv_normalizer(kind: str, weight: float, height: float, sex: str) -> float:
    """What stands in for the weight in grams, from kg and cm; NaN for an unknown kind. Sex O is the mean of M and F."""
    body_mass_index, ratio = weight / (height / 100) ** 2, (weight / height) ** 2
    if kind == "BSA":  # Du Bois' surface area, in square centimetres.
        return float(71.84 * weight**0.425 * height**0.725)
    male, female = {
        "LBM": (1.10 * weight - 120 * ratio, 1.07 * weight - 148 * ratio),
        "LBMJAMES128": (1.10 * weight - 128 * ratio, 1.07 * weight - 148 * ratio),
        "LBMJANMA": (9270 * weight / (6680 + 216 * body_mass_index), 9270 * weight / (8780 + 244 * body_mass_index)),
        "IBW": (48.0 + 1.06 * (height - 152), 45.5 + 0.91 * (height - 152)),
    }.get(kind, (math.nan, math.nan))
    return 1000 * {"M": male, "F": female}.get(sex, (male + female) / 2)
