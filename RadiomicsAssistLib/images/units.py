"""Units that users declare for files that carry none, and whether the values can be in them."""

from dataclasses import replace

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.scan import HU, STORED, SUV, Facts
from RadiomicsAssistLib.images.volume import Array

_SPELLINGS = {"suv": SUV, "suvbw": SUV, "g/ml": SUV, "hu": HU, "stored": STORED, "bq/ml": STORED, "bqml": STORED}
_MODALITIES = {SUV: "PT", HU: "CT"}


def known_unit(text: str | None) -> str:
    if text and text.strip().casefold() not in _SPELLINGS:
        raise Refusal(f"'{text}' is not a known unit. Give {SUV} (by body weight), {HU} or {STORED}.")
    return _SPELLINGS[text.strip().casefold()] if text else ""


def declared(facts: Facts, unit: str) -> Facts:
    modality = _MODALITIES.get(unit, facts.modality)
    if facts.modality not in ("", modality):
        raise Refusal(f"The image is {facts.modality}, so its values are not in {unit}. Check the file and its unit.")
    return replace(facts, unit=unit, modality=modality) if unit != STORED or not facts.unit else facts


def check_suv(values: Array) -> None:
    """Of an ROI. The hottest tumours reach an SUV of a few hundred, and in Bq/ml even muscle has over a thousand."""
    low, median, high = float(values.min()), float(np.median(values)), float(values.max())
    if low < -10 or median > 100 or not 0.01 <= high <= 1000:
        raise Refusal(
            f"Values from {low:.3g} to {high:.3g} in the ROI are implausible as SUV. Check that the image is a PET "
            "converted to body-weight SUV, and converted once, and that the ROI lies in the body."
        )
