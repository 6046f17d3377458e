"""What, besides the members' graphs, turns features into probabilities. Training and prediction share these steps."""

from collections.abc import Sized
from typing import Annotated, Self

import numpy as np
from pydantic import Field, NonNegativeInt, PositiveFloat, model_validator

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.validation import Schema

_LEAST_PROBABILITY = 1e-6


class Projection(Schema):
    """Principal components. They stand outside the graphs, so that an explanation can pass through them."""

    weights: list[list[float]]  # Encoded columns x the members' inputs.
    offsets: list[float]


class Harmonisation(Schema):
    """ComBat, as a line for each choice of a clinical field and each feature."""

    field: str
    scales: list[list[float]]
    shifts: list[list[float]]


class Vote(Schema):
    features: Annotated[list[str], Field(min_length=1)]
    # For each feature, what stands in for a missing value, and its number of choices, or 0 for a number.
    fill: list[float] = []
    levels: list[Annotated[NonNegativeInt, Field(le=1000)]] = []
    harmonisation: Harmonisation | None = None
    projection: Projection | None = None
    weights: Annotated[dict[str, PositiveFloat], Field(min_length=1)]
    # The columns that each member takes, if not all.
    columns: dict[str, list[NonNegativeInt]] = {}
    # Platt scaling, applied to the logarithm of the weighted mean. An intercept for each class.
    slope: float
    intercepts: Annotated[list[float], Field(min_length=2)]
    # For the second of two classes. Of more, the likeliest is called.
    threshold: Annotated[float, Field(gt=0, lt=1)] | None = None
    # Means of equally large groups of training cases: what "an absent feature" stands for in explanations.
    background: Annotated[list[list[float]], Field(min_length=1)]
    # A kernel machine keeps the scaled features of some training cases.
    embeds_training_rows: bool = False

    @property
    def needs(self) -> list[str]:
        """The features, and the field that names the centre."""
        return self.features + ([self.harmonisation.field] if self.harmonisation else [])

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        lines = [*self.harmonisation.scales, *self.harmonisation.shifts] if self.harmonisation else []
        rows: list[Sized] = [
            set(self.features),
            *self.background,
            *lines,
            self.fill or self.features,
            self.levels or self.features,
        ]
        if {len(row) for row in rows} != {len(self.features)}:
            raise ValueError("each list needs one value for each distinct feature")
        if (self.threshold is None) == (len(self.intercepts) == 2):
            raise ValueError("two classes, and only two, need a threshold")
        return self


def filled(rows: Array, fill: Array) -> Array:
    return np.where(np.isnan(rows), fill, rows)


def encoded_sources(levels: Array) -> Array:
    """The feature behind each encoded column. More than two choices become a column of 0 and 1 each."""
    return np.repeat(np.arange(len(levels)), np.where(levels > 2, levels, 1))


def encoded_choices(levels: Array) -> Array:
    """The choice that each encoded column marks, or -1 where it is the feature itself."""
    sources = encoded_sources(levels)
    return np.where(levels[sources] > 2, np.arange(len(sources)) - sources.searchsorted(sources), -1)


def encoded(rows: Array, levels: Array) -> Array:
    if not (levels > 2).any():
        return rows
    spread, choices = rows[:, encoded_sources(levels)], encoded_choices(levels)
    return np.where(choices < 0, spread, spread == choices)


def log_votes(probabilities: Array) -> Array:
    return np.asarray(np.log(probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)))


def softmax(scores: Array) -> Array:
    powers = np.exp(scores - scores.max(axis=-1, keepdims=True))
    return np.asarray(powers / powers.sum(axis=-1, keepdims=True))


def calibrated(mean_vote: Array, slope: float, intercepts: Array) -> Array:
    return softmax(slope * log_votes(mean_vote) + intercepts)


def calls(probabilities: Array, threshold: float | None) -> Array:
    return np.asarray(probabilities.argmax(axis=1) if threshold is None else probabilities[:, 1] >= threshold, int)
