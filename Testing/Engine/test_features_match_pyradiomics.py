import ast
import csv
from itertools import product

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.features import catalog, shape
from RadiomicsAssistLib.images.volume import Grid, Volume
from reference import assert_same_features, baseline_case, data, nodules, pyradiomics_features

MESH_FEATURES = ["MeshVolume", "SurfaceArea", "SurfaceVolumeRatio", "Sphericity"]
ONE_MM = {"resampledPixelSpacing": [1, 1, 1]}


@pytest.mark.parametrize("feature_class", catalog.FEATURES)
def test_published_baseline_values_are_reproduced(feature_class):
    with data("pyradiomics-baseline", "baseline", f"baseline_{feature_class}.csv").open() as file:
        rows = {name: values for name, *values in csv.reader(file)}
    cases = rows["diagnostics_Configuration_TestCase"]
    columns = [column for column, case in enumerate(cases) if not case.startswith("lung")]
    assert len(columns) >= 6
    for column in columns:
        expected = {name: float(values[column]) for name, values in rows.items() if name.startswith("original_")}
        settings = ast.literal_eval(rows["diagnostics_Configuration_Settings"][column])
        params = {"setting": settings, "featureClass": {feature_class: [name.split("_")[2] for name in expected]}}
        ours = extract_features(*baseline_case(cases[column]), params)
        # The published mesh values are up to 0.5% from the library's own, which the next test holds us to.
        for name in set(expected) & {f"original_shape_{feature}" for feature in MESH_FEATURES}:
            assert ours.pop(name) == pytest.approx(expected.pop(name), rel=5e-3)
        assert_same_features(ours, expected, rows["featureName"][column])


@pytest.mark.parametrize("case", ["brain1", "brain2", "breast1"])
@pytest.mark.parametrize("settings", [{}, ONE_MM], ids=["native", "1 mm"])
def test_the_107_default_features_equal_the_live_library(case, settings):
    params = {"setting": settings} if settings else None
    ours = extract_features(*baseline_case(case), params)
    assert len(ours) == 107
    assert_same_features(ours, pyradiomics_features(*baseline_case(case), params))


@pytest.mark.parametrize(
    ("settings", "part"),
    [({"binWidth": 25}, 0), (ONE_MM | {"interpolator": "sitkLinear"}, 1), (ONE_MM, 2)],
    ids=["native", "linear", "B-spline"],
)
def test_lung_nodules_equal_the_live_library(settings, part):
    for image, mask in nodules()[part::3]:
        if part == 2 and sitk.ReadImage(image).GetDepth() == 2:
            continue  # PyRadiomics' own values change from run to run there; test_resampling.py covers it.
        params = {"setting": settings}
        assert_same_features(
            extract_features(image, mask, params), pyradiomics_features(image, mask, params), image.name
        )


def test_every_marching_cubes_case_has_the_reference_area_volume_and_diameters():
    reference = pytest.importorskip("radiomics").cShape
    spacing = (1.3, 0.71, 2.9)
    for corners in list(product([False, True], repeat=8))[1:]:
        mask = np.reshape(corners, (2, 2, 2))
        area, volume, diameters = reference.calculate_coefficients(np.pad(mask, 1), np.array(spacing))
        ours = shape.compute(Volume(mask, Grid(mask.shape, spacing)), ["Maximum3DDiameter"])
        names = ["SurfaceArea", "MeshVolume", *(f"Maximum2DDiameter{plane}" for plane in ("Slice", "Column", "Row"))]
        assert [ours[name] for name in [*names, "Maximum3DDiameter"]] == pytest.approx([area, volume, *diameters])


def random_case(random):
    size = random.integers(6, 14, 3)
    if random.random() < 0.15:
        size[random.integers(3)] = 1
    voxels = random.normal(random.uniform(-300, 300), random.uniform(40, 120), size)
    image = sitk.GetImageFromArray(voxels.astype(random.choice(["int16", "float32", "float64"])))
    image.SetSpacing(random.uniform(0.6, 2.0, 3))
    image.SetOrigin(random.uniform(-200, 200, 3))
    image.SetDirection(np.linalg.qr(random.normal(size=(3, 3)))[0].ravel())
    labels = (random.random(size) < random.uniform(0.5, 0.95)).astype(np.uint8)
    labels.flat[0] = 0
    mask = sitk.GetImageFromArray(labels)
    mask.CopyInformation(image)
    return image, mask


def random_settings(random):
    choices = [
        {"binWidth": float(random.choice([7.3, 10, 40]))},
        {"binCount": int(random.integers(8, 40))},
        {"normalize": True, "normalizeScale": 100.0, "removeOutliers": 2.0},
        {"resampledPixelSpacing": [0.8, 0.9, float(random.choice([0, 1]))]},
        {"interpolator": str(random.choice(["sitkLinear", "sitkNearestNeighbor", "sitkLanczosWindowedSinc"]))},
        {"resegmentRange": [-1.5, 2.0], "resegmentMode": "sigma", "resegmentShape": bool(random.integers(2))},
        {"distances": [[2], [1, 2], [1, 3]][random.integers(3)]},
        {"force2D": True, "force2Ddimension": int(random.integers(3))},
        {"weightingNorm": str(random.choice(["euclidean", "manhattan", "infinity", "no_weighting"]))},
        {"symmetricalGLCM": False},
        {"gldm_a": int(random.integers(1, 4))},
        {"voxelArrayShift": 1000},
    ]
    return {"label": 1} | {key: value for choice in choices if random.random() < 0.3 for key, value in choice.items()}


@pytest.mark.parametrize("seed", range(8))
def test_random_masks_and_settings_equal_the_live_library(seed):
    random = np.random.default_rng(seed)
    for _ in range(15):
        image, mask = random_case(random)
        params = {"setting": random_settings(random), "featureClass": dict.fromkeys(catalog.FEATURES)}
        assert_same_features(extract_features(image, mask, params), pyradiomics_features(image, mask, params), params)
