import ast
import csv
from itertools import product

import numpy as np
import pytest
import SimpleITK as sitk
from PIL import Image

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.classes import shape
from RadiomicsAssistLib.images.volume import Grid, Volume
from random_cases import MASK_KINDS, classes_for, random_case, random_settings
from reference import assert_same_features, baseline_case, data, nodules, pyradiomics_features, sample_of

MESH_FEATURES = ["MeshVolume", "SurfaceArea", "SurfaceVolumeRatio", "Sphericity"]
ONE_MM = {"resampledPixelSpacing": [1, 1, 1]}


@pytest.mark.parametrize("feature_class", [name for name in catalog.FEATURES if name not in ("shape2D", "suv")])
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
    for image, mask in sample_of(nodules()[part::3]):
        if part == 2 and sitk.ReadImage(image).GetDepth() == 2:
            continue  # PyRadiomics' own values change from run to run there; test_resampling.py covers it.
        params = {"setting": settings}
        assert_same_features(
            extract_features(image, mask, params), pyradiomics_features(image, mask, params), image.name
        )


@pytest.mark.filterwarnings("ignore:invalid value")
def test_every_marching_cubes_case_has_the_reference_area_volume_and_diameters():
    reference = pytest.importorskip("radiomics").cShape
    spacing = (1.3, 0.71, 2.9)
    for corners in list(product([False, True], repeat=8))[1:]:
        mask = np.reshape(corners, (2, 2, 2))
        area, volume, diameters = reference.calculate_coefficients(np.pad(mask, 1), np.array(spacing))
        ours = shape.compute(Volume(mask, Grid(mask.shape, spacing)), ["Maximum3DDiameter"])
        names = ["SurfaceArea", "MeshVolume", *(f"Maximum2DDiameter{plane}" for plane in ("Slice", "Column", "Row"))]
        assert [ours[name] for name in [*names, "Maximum3DDiameter"]] == pytest.approx([area, volume, *diameters])


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("kind", MASK_KINDS)
def test_random_masks_and_settings_equal_the_live_library(kind, dimensions):
    random = np.random.default_rng([MASK_KINDS.index(kind), dimensions])
    for _ in range(15):
        image, mask = random_case(random, dimensions, kind)
        params = {"setting": random_settings(random, dimensions), "featureClass": classes_for(dimensions)}
        assert_same_features(extract_features(image, mask, params), pyradiomics_features(image, mask, params), params)


def test_one_slice_of_a_volume_has_the_published_2d_shape():
    with data("pyradiomics-baseline", "baseline", "baseline_shape2D.csv").open() as file:
        rows = {name: values for name, *values in csv.reader(file)}
    for column, case in enumerate(rows["diagnostics_Configuration_TestCase"]):
        if case.startswith("lung"):
            continue
        image, mask = map(sitk.ReadImage, baseline_case(case.removesuffix("_2D")))
        expected = {name: float(values[column]) for name, values in rows.items() if name.startswith("original_")}
        # The table's single-slice masks are not published; its voxel count finds the slice.
        counts = sitk.GetArrayViewFromImage(mask).sum(axis=(1, 2)).tolist()
        z = counts.index(int(rows["diagnostics_Mask-original_VoxelNum"][column]))
        params = {"setting": {"force2D": True}, "featureClass": {"shape2D": [name.split("_")[2] for name in expected]}}
        assert_same_features(extract_features(image, mask[:, :, z : z + 1], params), expected, case)


def test_ultrasound_pictures_have_the_102_features_of_the_live_library():
    for path in sorted(data("mmotu", "OTU_2d", "images").iterdir())[::300]:
        [mask] = path.parents[1].glob(f"annotations/{path.stem}[._]*")
        pictures = [
            sitk.GetImageFromArray(np.asarray(Image.open(file).convert("L"), np.float32)) for file in (path, mask)
        ]
        ours = extract_features(path, mask)
        assert len(ours) == 102
        params = {"featureClass": classes_for(2)}
        assert_same_features(ours, pyradiomics_features(pictures[0], pictures[1] > 0, params), path.name)
