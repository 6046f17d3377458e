"""What happens to intensities before resampling, in this order: N4, window, rescaling, z-scores."""

import numpy as np

from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.images.bias_field import correct_bias
from RadiomicsAssistLib.images.intensity import normalize, rescale
from RadiomicsAssistLib.images.volume import Box, Volume


def preprocess(image: Volume, params: Params, needed: Box) -> Volume:
    """The part of the result in `needed`. Statistics are those of the whole image."""
    steps, settings = params.preprocessing, params.setting
    if steps.biasCorrection:
        image = correct_bias(image, steps.biasFitSpacing)
    if not (steps.rescale or settings.normalize):
        image = image.cropped(needed)
    if steps.window:
        low, high = steps.window.level - steps.window.width / 2, steps.window.level + steps.window.width / 2
        voxels = image.voxels.astype(np.result_type(image.voxels.dtype, np.float32))
        image = Volume(voxels.clip(low, high, out=voxels), image.grid, image.start)
    if steps.rescale:
        image = rescale(image, *steps.rescale, image.box if settings.normalize else needed)
    if settings.normalize:
        image = normalize(image, settings.normalizeScale, settings.removeOutliers, needed)
    return image
