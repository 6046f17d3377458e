"""Comparing the two engines on a user's own case."""

import math
from dataclasses import dataclass

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.measurement import measure

RELATIVE_TOLERANCE = 1e-6
# Serves only values that are zero but for rounding.
ABSOLUTE_TOLERANCE = 1e-10


@dataclass(frozen=True)
class Comparison:
    features: int
    # Among values that are not zero but for rounding.
    largest_relative_difference: float
    # Ours, then PyRadiomics'.
    different: dict[str, tuple[float | None, float | None]]
    warnings: list[str]

    @property
    def complaint(self) -> str:
        examples = [
            f"{name} ({ours} here, {theirs} there)" for name, (ours, theirs) in list(self.different.items())[:5]
        ]
        if not examples:
            return ""
        return (
            f"{len(self.different)} of {self.features} features differ from PyRadiomics: {', '.join(examples)}. "
            "The manual's page on features lists the known causes."
        )


def compare_engines(case: Case, intake: Intake) -> Comparison:
    theirs, ours = measure(case, intake, "pyradiomics"), measure(case, intake)
    largest, different = 0.0, {}
    for (name, value), reference in zip(ours.features.items(), theirs.features.values(), strict=True):
        if math.isnan(value) and math.isnan(reference):
            continue
        if math.isfinite(value - reference) and (scale := max(abs(value), abs(reference))) > ABSOLUTE_TOLERANCE:
            largest = max(largest, abs(value - reference) / scale)
        if not math.isclose(value, reference, rel_tol=RELATIVE_TOLERANCE, abs_tol=ABSOLUTE_TOLERANCE):
            different[name] = (value if math.isfinite(value) else None, reference if math.isfinite(reference) else None)
    return Comparison(len(ours.features), largest, different, list(dict.fromkeys(ours.warnings + theirs.warnings)))
