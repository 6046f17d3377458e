"""The inputs of the feature benchmark, as SimpleITK images with their parameters."""

import numpy as np
import SimpleITK as sitk
from PIL import Image

from reference import ALL_IMAGE_TYPES, baseline_case, data, like, nodules

WAVELETS = {"Original": {}, "Wavelet": {}}
ONE_MM = {"resampledPixelSpacing": [1, 1, 1]}
_LIVER, _PELVIS = [5], [25, 26, 77, 78]


def organ(labels, voxels):
    """Labels of the public abdominal CT, enlarged to about this many voxels, with synthetic noise and 10 voxels around."""
    image = sitk.ReadImage(data("pelvis-ct", "example_ct.nii.gz"), sitk.sitkFloat32)
    inside = np.isin(
        sitk.GetArrayFromImage(sitk.ReadImage(data("pelvis-ct", "example_seg_fast_force_split.nii.gz"))), labels
    )
    scale = (voxels / inside.sum()) ** (1 / 3)
    indices = np.argwhere(inside)[:, ::-1]
    size = (np.ptp(indices, axis=0) * scale + 22).astype(int).tolist()
    origin = image.TransformContinuousIndexToPhysicalPoint((indices.min(axis=0) - 11 / scale).tolist())
    grid = size, sitk.Transform(), sitk.sitkLinear, origin, [3 / scale] * 3, image.GetDirection()
    mask = sitk.Resample(like(image, inside.astype(np.float32)), *grid) > 0.5
    intensities = sitk.GetArrayFromImage(sitk.Resample(image, *grid, -1000))
    intensities += 15 * np.random.default_rng(0).standard_normal(intensities.shape, np.float32)
    return like(mask, intensities.astype(np.int16)), mask


def files(*paths):
    return [tuple(map(sitk.ReadImage, pair)) for pair in paths]


def ultrasound():
    paths = sorted(data("mmotu", "OTU_2d", "images").iterdir())[::300]
    pairs = [(path, next(path.parents[1].glob(f"annotations/{path.stem}[._]*"))) for path in paths]
    pictures = [[sitk.GetImageFromArray(np.asarray(Image.open(path).convert("L"))) for path in pair] for pair in pairs]
    return [(sitk.Cast(image, sitk.sitkFloat32), mask > 0) for image, mask in pictures]


def sarcomas():
    folder = data("sts-sarcoma")
    return files(
        *(
            sorted(path for path in case.iterdir() if "t1" in path.name.lower())[:2]
            for case in sorted(folder.glob("STS_*"))[::17]
        )
    )


# Name: the cases, the parameters, and how often PyRadiomics is timed.
WORKLOADS = {
    "brain1": (lambda: files(baseline_case("brain1")), {}, 15),
    "brain1 at 1 mm, wavelets": (lambda: files(baseline_case("brain1")), {"setting": ONE_MM, "imageType": WAVELETS}, 7),
    "liver, wavelets": (lambda: [organ(_LIVER, 700_000)], {"imageType": WAVELETS}, 1),
    "liver, all filters": (lambda: [organ(_LIVER, 700_000)], {"imageType": ALL_IMAGE_TYPES}, 1),
    "pelvis, shape": (lambda: [organ(_PELVIS, 700_000)], {"featureClass": {"shape": None}}, 1),
    "brain1, two GLCM maps": (
        lambda: files(baseline_case("brain1")),
        {"voxelSetting": {"kernelRadius": 1}, "featureClass": {"glcm": ["JointEntropy", "Contrast"]}},
        3,
    ),
    "5 ultrasound pictures": (ultrasound, {}, 5),
    "breast1": (lambda: files(baseline_case("breast1")), {}, 15),
    "20 nodules at 1 mm": (lambda: files(*nodules()[::40]), {"setting": ONE_MM | {"interpolator": "sitkLinear"}}, 5),
}
