"""The magnitude of the gradient, by central differences."""

import SimpleITK as sitk

from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.itk import from_itk, to_itk
from RadiomicsAssistLib.images.volume import Array, Volume


def gradient(image: Volume, lattice: Lattice, settings: Settings) -> Array:
    crop = image.cropped(lattice.roi.box.grown(1))
    magnitude = from_itk(sitk.GradientMagnitude(to_itk(crop.detached()), settings.gradientUseSpacing))
    return lattice.pick(magnitude.voxels[lattice.roi.box.slices(crop.start)])
