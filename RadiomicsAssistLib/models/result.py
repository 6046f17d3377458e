"""What a prediction says. Needs only the standard library, so that Slicer's side uses it too."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any

# What a range can come from.
CLASSIFIERS, OUTLINE = "classifiers", "outline"


@dataclass(frozen=True)
class Contribution:
    feature: str
    value: float | None  # None if it was missing, and for the deep features of an image.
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
    # Each class's lowest and highest probability. Empty, like its sources, for one classifier and no outline.
    ranges: dict[str, list[float]] = field(default_factory=dict)
    range_sources: list[str] = field(default_factory=list)
    # How the case differs from the training cases, which `warnings` repeats. None if the model cannot tell.
    unusual: list[str] | None = None
    # With more than two classes, each one's baseline, and its contributions by feature.
    class_baselines: dict[str, float] = field(default_factory=dict)
    class_shap: dict[str, dict[str, float]] = field(default_factory=dict)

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

    @property
    def range(self) -> list[float] | None:
        return self.ranges.get(self.explained_class)

    @property
    def ranked(self) -> list[str]:
        """The classes, the likeliest first."""
        return sorted(self.probabilities, key=lambda name: -self.probabilities[name])

    @property
    def is_close_call(self) -> bool:
        """Whether the range spans the threshold, or overlaps another class's."""
        if not self.range:
            return False
        if self.threshold is not None:
            return self.range[0] < self.threshold <= self.range[1]
        return any(self.ranges[name][1] > self.ranges[self.predicted][0] for name in self.ranked[1:])

    def unexplained(self) -> Prediction:
        """With no trace of any waterfall."""
        return replace(self, baseline=None, contributions=[], class_baselines={}, class_shap={})

    def explaining(self, name: str) -> Prediction:
        """The same prediction for another class, with its waterfall if there is one."""
        if not (self.contributions and self.class_shap):
            return self if name == self.explained_class else replace(self.unexplained(), explained_class=name)
        contributions = [replace(one, shap=self.class_shap[name][one.feature]) for one in self.contributions]
        contributions.sort(key=lambda contribution: -abs(contribution.shap))
        return replace(self, explained_class=name, baseline=self.class_baselines[name], contributions=contributions)
