"""What a prediction says. Needs only the standard library, so that Slicer's side uses it too."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Contribution:
    feature: str
    value: float | None  # None if it was missing.
    shap: float
    label: str
    unit: str
    meaning: str
    # The name of `value`, for a clinical field with choices.
    choice: str = ""


@dataclass(frozen=True)
class Prediction:
    model: str
    model_version: str
    probabilities: dict[str, float]
    predicted: str
    explained_class: str
    # None with more than two classes.
    threshold: float | None
    # None, with no contributions, where no explanation was asked for.
    baseline: float | None
    contributions: list[Contribution]  # Largest first.
    warnings: list[str]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Prediction:
        contributions = [Contribution(**contribution) for contribution in data["contributions"]]
        return cls(**{**data, "contributions": contributions})

    @property
    def pivot(self) -> float:
        """The probability from which the explained class is surely called."""
        return self.threshold or 0.5

    @property
    def probability(self) -> float:
        return self.probabilities[self.explained_class]
