"""N4 correction of the slow shading in MR images."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import from_itk, to_itk
from RadiomicsAssistLib.images.volume import Volume

_LEAST_VOXELS_PER_AXIS = 16
_CHANGING_THREADS = threading.Lock()


def correct_bias(image: Volume, fit_spacing: float) -> Volume:
    """The field is smooth, so it is fitted on a grid of about `fit_spacing` mm; 0 means the image's own grid."""
    grid = image.grid
    if grid.dimensions == 3 and min(grid.shape) == 1:
        raise Refusal("Bias correction needs more than one slice, or a 2D image. Remove 'biasCorrection'.")
    full = sitk.Cast(to_itk(image), sitk.sitkFloat32)
    factors = np.minimum(fit_spacing / np.array(grid.spacing), np.divide(grid.shape, _LEAST_VOXELS_PER_AXIS))
    small = sitk.Shrink(full, np.maximum(factors.round(), 1).astype(int)[::-1][: grid.dimensions].tolist())
    if not np.isfinite(image.voxels).all() or np.ptp(sitk.GetArrayViewFromImage(small)) == 0:
        raise Refusal("Bias correction needs an image that varies and has no NaN voxels. Repair the image.")
    tissue = sitk.OtsuThreshold(small, 0, 1, 200) & (small > 0)
    if not sitk.GetArrayViewFromImage(tissue).any():
        raise Refusal("Bias correction needs positive intensities, as in MR. Remove 'biasCorrection'.")
    with _one_itk_thread():
        n4 = sitk.N4BiasFieldCorrectionImageFilter()
        n4.Execute(small, tissue)
    # N4 leaves the field's overall level to chance, which would scale all intensities.
    level = sitk.GetArrayFromImage(n4.GetLogBiasFieldAsImage(small))[sitk.GetArrayViewFromImage(tissue) > 0].mean()
    return from_itk(full / sitk.Exp(n4.GetLogBiasFieldAsImage(full) - float(level)))


@contextmanager
def _one_itk_thread() -> Iterator[None]:
    """The filters inside N4 follow only the global setting, and their sums depend on the number of threads."""
    with _CHANGING_THREADS:
        threads = sitk.ProcessObject.GetGlobalDefaultNumberOfThreads()
        sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)
        try:
            yield
        finally:
            sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(threads)
