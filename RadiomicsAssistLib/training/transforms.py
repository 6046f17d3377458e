"""Fitted maps from columns to columns. Each can be applied, and written into a model."""

from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.images.volume import Array


@dataclass(frozen=True)
class Select:
    columns: Array

    def __call__(self, values: Array) -> Array:
        return values[:, self.columns]


@dataclass(frozen=True)
class Scale:
    centres: Array
    spreads: Array

    def __call__(self, values: Array) -> Array:
        return np.asarray((values - self.centres) / self.spreads)


@dataclass(frozen=True)
class Squash:
    """Linear near zero and logarithmic beyond, for either sign. In single precision, as ONNX has it."""

    def __call__(self, values: Array) -> Array:
        return np.asarray(np.arcsinh(values.astype(np.float32)), float)


@dataclass(frozen=True)
class Project:
    weights: Array

    def __call__(self, values: Array) -> Array:
        return np.asarray(values @ self.weights)


Transform = Select | Scale | Squash | Project


def applied(transforms: tuple[Transform, ...], values: Array) -> Array:
    for transform in transforms:
        values = transform(values)
    return values
