"""Rigid registration of two scans of one patient, of any modalities, by mutual information."""

from functools import partial

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import to_itk
from RadiomicsAssistLib.images.volume import Array, Volume

_COARSE_MM, _FINE_MM = 8.0, 2.5
_SEARCH_STEP_MM = 20.0
_STARTS_REFINED = 5
_SAMPLES = 30_000
_LEVELS = 16


def register(source: Volume, target: Volume) -> Array:
    """The 4x4 matrix that takes a point of `source` to the same place in the body in `target`."""
    if min(*source.voxels.shape, *target.voxels.shape) < 4:
        raise Refusal("Registration needs 3D images of at least four slices. Give each image an outline of its own.")
    # Samples are drawn in the smaller field of view, so that most of them fall into both.
    if _extent(source).prod() > _extent(target).prod():
        return np.asarray(np.linalg.inv(register(target, source)))
    fine = [_levelled(volume) for volume in (source, target)]
    coarse = [_averaged(image, _COARSE_MM) for image in fine]
    mismatch = partial(_mismatch, coarse)
    starts = sorted(_starts(source, target), key=mismatch)[:_STARTS_REFINED]
    best = min((_refined(coarse, start) for start in starts), key=mismatch)
    if mismatch(best) >= 0:
        raise Refusal("The images could not be registered. Give each image an outline of its own.")
    best = _refined(fine, best)
    matrix = np.eye(4)
    matrix[:3, :3], matrix[:3, 3] = np.reshape(best.GetMatrix(), (3, 3)), best.TransformPoint((0, 0, 0))
    return matrix


def describe_move(matrix: Array, point: Array) -> str:
    degrees = np.degrees(np.arccos(np.clip((np.trace(matrix[:3, :3]) - 1) / 2, -1, 1)))
    return f"{np.linalg.norm((matrix @ [*point, 1])[:3] - point):.1f} mm and {degrees:.1f} degrees"


def _levelled(volume: Volume) -> sitk.Image:
    """Metal, a hot bladder or a padding value would leave the tissues only a few of the histogram's bins."""
    voxels = np.nan_to_num(volume.voxels.astype(np.float32), copy=False, posinf=0, neginf=0)
    image = _averaged(to_itk(Volume(voxels, volume.grid.cropped(volume.box))), _FINE_MM)
    values = sitk.GetArrayFromImage(image)
    # Each gets the rank of its value among the body's voxels, which are those above the mean, and the rest a ramp.
    low, mean = np.percentile(values, 1), values.mean()
    if not (values > mean).any():
        raise Refusal("The image is blank, so it cannot be registered. Check the file.")
    knots = [min(low, mean), *np.percentile(values[values > mean], np.linspace(0, 100, _LEVELS - 3))]
    levelled = sitk.GetImageFromArray(np.interp(values, knots, [0, *range(4, _LEVELS + 1)]).astype(np.float32))
    levelled.CopyInformation(image)
    return levelled


def _averaged(image: sitk.Image, millimetres: float) -> sitk.Image:
    sizes = zip(image.GetSpacing(), image.GetSize(), strict=True)
    return sitk.BinShrink(image, [max(1, min(round(millimetres / s), n // 8)) for s, n in sizes])  # type: ignore[no-any-return]


def _extent(volume: Volume) -> Array:
    return np.asarray(np.ptp(volume.grid.points(volume.box.corners()), axis=0))


def _starts(source: Volume, target: Volume) -> list[sitk.Euler3DTransform]:
    """Where the headers put the scans, and the smaller one slid through the larger."""
    here, there = (volume.grid.centre_of(volume.box) for volume in (source, target))
    room = np.maximum(_extent(target) - _extent(source), 0) / 2 + _SEARCH_STEP_MM
    steps = np.maximum(_SEARCH_STEP_MM, room / [4, 2, 24])
    lattice = np.stack(np.meshgrid(*(np.arange(-(r // s), r // s + 1) * s for r, s in zip(room, steps, strict=True))))
    shifts = [np.zeros(3), *(there - here + lattice.reshape(3, -1).T)]
    return [sitk.Euler3DTransform(here.tolist(), 0, 0, 0, shift.tolist()) for shift in shifts]


def _method(images: list[sitk.Image], transform: sitk.Euler3DTransform, samples: int) -> sitk.ImageRegistrationMethod:
    method = sitk.ImageRegistrationMethod()
    method.SetMetricAsMattesMutualInformation(32)
    method.SetMetricSamplingStrategy(method.RANDOM)
    method.SetMetricSamplingPercentage(min(1, samples / images[0].GetNumberOfPixels()), seed=1)
    method.SetMetricUseMovingImageGradientFilter(False)
    method.SetMetricUseFixedImageGradientFilter(False)
    method.SetInterpolator(sitk.sitkLinear)
    method.SetInitialTransform(transform)
    # Threads would sum in another order each time, and the same case must give the same features.
    method.SetNumberOfWorkUnits(1)
    return method


def _mismatch(images: list[sitk.Image], transform: sitk.Euler3DTransform) -> float:
    """Minus the mutual information, weighted by the overlap, since a sliver of overlap can match by chance."""
    fixed = sitk.GetArrayViewFromImage(images[0]).ravel()
    resampled = sitk.Resample(images[1], images[0], transform, sitk.sitkLinear, np.nan)
    moving = sitk.GetArrayViewFromImage(resampled).ravel()
    if (shared := ~np.isnan(moving)).sum() < 100:
        return 0.0
    pairs = fixed[shared].astype(int) * (_LEVELS + 1) + moving[shared].astype(int)
    joint = np.bincount(pairs, minlength=(_LEVELS + 1) ** 2).reshape(_LEVELS + 1, -1) / shared.sum()
    independent = np.outer(joint.sum(axis=1), joint.sum(axis=0))
    return -float((joint[joint > 0] * np.log(joint[joint > 0] / independent[joint > 0])).sum() * shared.mean() ** 0.5)


def _refined(images: list[sitk.Image], start: sitk.Euler3DTransform) -> sitk.Euler3DTransform:
    transform = sitk.Euler3DTransform(start)
    method = _method(images, transform, _SAMPLES)
    method.SetOptimizerAsRegularStepGradientDescent(min(images[0].GetSpacing()), 0.02, 200, 0.6, 1e-9)
    method.SetOptimizerScalesFromPhysicalShift()
    try:
        method.Execute(*images)
    except RuntimeError:  # The scans have drifted apart from this start.
        return start
    return transform
