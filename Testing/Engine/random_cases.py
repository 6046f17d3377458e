"""Seeded synthetic cases and settings for comparisons with PyRadiomics."""

import numpy as np
import SimpleITK as sitk
from scipy.ndimage import gaussian_filter

from RadiomicsAssistLib.features import catalog

MASK_KINDS = ["ragged", "disconnected", "one slice", "border", "blob"]


def random_case(random, dimensions=3, kind=None):
    """Anisotropic, often oblique, with negative intensities of any voxel type."""
    size, kind = (
        random.integers(8, 15, 3) if dimensions == 3 else random.integers(14, 30, 2),
        kind or random.choice(MASK_KINDS),
    )
    voxels = random.normal(random.uniform(-300, 300), random.uniform(40, 120), size)
    image = sitk.GetImageFromArray(voxels.astype(random.choice(["int16", "float32", "float64"])))
    image.SetSpacing(random.uniform(0.6, 2.0, dimensions))
    image.SetOrigin(random.uniform(-200, 200, dimensions))
    if random.random() < 0.5:
        image.SetDirection(np.linalg.qr(random.normal(size=(dimensions, dimensions)))[0].ravel())
    elif random.random() < 0.7:
        # Round spacings put samples exactly between voxels.
        image.SetSpacing(random.choice([0.75, 1, 1.5, 2.5], dimensions))
        image.SetDirection(
            (np.eye(dimensions)[random.permutation(dimensions)] * random.choice([1, -1], dimensions)).ravel()
        )

    labels = gaussian_filter(random.normal(size=size), 1.5 * (kind != "ragged")) > -0.03 * random.random()
    labels |= random.random(size) < 0.3
    place = np.indices(size)
    if kind == "disconnected":
        labels &= np.abs(place[-1] - size[-1] / 2) > 1
    elif kind == "one slice" and dimensions == 3:
        labels &= place[random.integers(3)] == random.integers(8)
    elif kind == "blob":
        labels &= (np.abs(place.T - size / 2) < size / 3).all(axis=-1).T
    labels.flat[0] = False
    mask = sitk.GetImageFromArray(labels.astype(np.uint8))
    mask.CopyInformation(image)
    return image, mask


def some_of(random, choices, chance=0.3):
    return {key: value for choice in choices if random.random() < chance for key, value in choice.items()}


def random_settings(random, dimensions=3):
    choices = [
        {"binWidth": float(random.choice([7.3, 10, 40]))},
        {"binCount": int(random.integers(8, 40))},
        {"normalize": True, "normalizeScale": 100.0, "removeOutliers": 2.0},
        {"resampledPixelSpacing": [1.0, 0.9, float(random.choice([0, 1]))][-dimensions:]},
        {"interpolator": str(random.choice(["sitkLinear", "sitkNearestNeighbor", "sitkLanczosWindowedSinc"]))},
        {"padDistance": int(random.integers(2, 8))},
        {"preCrop": True},
        {"resegmentRange": [-1.5, 2.0], "resegmentMode": "sigma", "resegmentShape": bool(random.integers(2))},
        {"distances": [[2], [1, 2], [1, 3]][random.integers(3)]},
        {"force2D": True, "force2Ddimension": int(random.integers(dimensions))},
        {"weightingNorm": str(random.choice(["euclidean", "manhattan", "infinity", "no_weighting"]))},
        {"symmetricalGLCM": False},
        {"gldm_a": int(random.integers(1, 4))},
        {"voxelArrayShift": 1000},
    ]
    return {"label": 1} | some_of(random, choices)


def classes_for(dimensions):
    return dict.fromkeys(
        name for name in catalog.FEATURES if name not in ("suv", "shape2D" if dimensions == 3 else "shape")
    )
