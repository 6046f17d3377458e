"""The inputs of the feature benchmark, as SimpleITK images with their parameters."""

import numpy as np
import SimpleITK as sitk
from PIL import Image

from reference import ALL_IMAGE_TYPES, baseline_case, data, like, nodules

WAVELETS = {"Original": {}, "Wavelet": {}}
ONE_MM = {"resampledPixelSpacing": [1, 1, 1]}
LIVER, PELVIS = [5], [25, 26, 77, 78]
SIZE, CORNER = [512, 512, 300], [140, 260, 170]


def organ(labels, voxels):
    """Labels of the public abdominal CT, enlarged to about this many voxels, with synthetic noise and a margin."""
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


def write_whole_scan(folder, paths):
    image, mask = map(sitk.ReadImage, paths)
    noise = np.random.default_rng(0).integers(-900, -800, SIZE[::-1], dtype=np.int16)
    for name, crop, voxels in (("image", image, noise), ("mask", mask, np.zeros(noise.shape, np.uint8))):
        voxels[tuple(slice(a, a + n) for a, n in zip(CORNER, crop.GetSize(), strict=True))[::-1]] = (
            sitk.GetArrayViewFromImage(crop)
        )
        whole = sitk.GetImageFromArray(voxels)
        whole.SetSpacing(crop.GetSpacing())
        sitk.WriteImage(whole, folder / f"{name}.nrrd")


def files(*paths):
    return [tuple(map(sitk.ReadImage, pair)) for pair in paths]


def ultrasound():
    paths = sorted(data("mmotu", "OTU_2d", "images").iterdir())[::300]
    pairs = [(path, next(path.parents[1].glob(f"annotations/{path.stem}[._]*"))) for path in paths]
    pictures = [[sitk.GetImageFromArray(np.asarray(Image.open(path).convert("L"))) for path in pair] for pair in pairs]
    return [(sitk.Cast(image, sitk.sitkFloat32), mask > 0) for image, mask in pictures]


def sarcomas(kind):
    cases = sorted(data("sts-sarcoma").glob("STS_*"))[::17]
    return files(*((case / f"{kind}_image.nii.gz", case / f"{kind}_mask.nii.gz") for case in cases))


# Name: the cases and the parameters. The last four were not used for tuning.
WORKLOADS = {
    "brain1": (lambda: files(baseline_case("brain1")), {}),
    "brain1 at 1 mm, wavelets": (lambda: files(baseline_case("brain1")), {"setting": ONE_MM, "imageType": WAVELETS}),
    "liver, wavelets": (lambda: [organ(LIVER, 700_000)], {"imageType": WAVELETS}),
    "liver, all filters": (lambda: [organ(LIVER, 700_000)], {"imageType": ALL_IMAGE_TYPES}),
    "pelvis, shape": (lambda: [organ(PELVIS, 700_000)], {"featureClass": {"shape": None}}),
    "brain1, two GLCM maps": (
        lambda: files(baseline_case("brain1")),
        {"voxelSetting": {"kernelRadius": 1}, "featureClass": {"glcm": ["JointEntropy", "Contrast"]}},
    ),
    "5 ultrasound pictures": (ultrasound, {}),
    "20 nodules at 1 mm": (lambda: files(*nodules()[::40]), {"setting": ONE_MM | {"interpolator": "sitkLinear"}}),
    "breast1": (lambda: files(baseline_case("breast1")), {}),
    "3 sarcomas, PET, wavelets": (lambda: sarcomas("PET"), {"setting": {"binWidth": 0.25}, "imageType": WAVELETS}),
    "3 sarcomas, T1 at 2 mm, LoG": (
        lambda: sarcomas("MR_T1"),
        {
            "setting": {"resampledPixelSpacing": [2, 2, 2], "normalize": True, "normalizeScale": 100},
            "imageType": {"LoG": {"sigma": [2.0, 4.0]}},
        },
    ),
    "brain2, all filters": (lambda: files(baseline_case("brain2")), {"imageType": ALL_IMAGE_TYPES}),
}
WITH_PICTOLOGICS = ["brain1", "brain1 at 1 mm, wavelets", "liver, wavelets"]
