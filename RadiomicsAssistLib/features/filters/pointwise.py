"""Filters of each voxel alone, scaled so that the image's largest magnitude stays as it is."""

import numpy as np

from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array, Volume


def original(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    return lattice.gather(image)


def square(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    values, largest = _values_and_largest(image, lattice)
    return np.asarray((1 / np.sqrt(largest) * values) ** 2)


def square_root(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    values, largest = _values_and_largest(image, lattice)
    return np.asarray(np.sign(values) * np.sqrt(np.abs(values) * largest))


def logarithm(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    values, largest = _values_and_largest(image, lattice)
    return np.asarray(np.sign(values) * np.log(np.abs(values) + 1) * (largest / np.log(largest + 1)))


def exponential(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    values, largest = _values_and_largest(image, lattice)
    return np.asarray(np.exp(np.log(largest) / largest * values))


def _values_and_largest(image: Volume, lattice: Lattice) -> tuple[Array, float]:
    largest = np.abs(np.array([image.voxels.min(), image.voxels.max()], np.float64)).max()
    return lattice.gather(image).astype(np.float64), largest or 1.0
