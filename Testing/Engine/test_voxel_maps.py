import json

import numpy as np
import pytest
import SimpleITK as sitk
from scipy.ndimage import binary_erosion
from scipy.spatial.transform import Rotation

from RadiomicsAssistLib import Refusal, extract_feature_maps, extract_features
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.intensity_classes import NAMES
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.voxel_maps import extract_maps
from RadiomicsAssistLib.images.volume import Grid, Volume
from random_cases import random_case, some_of
from reference import baseline_case, pyradiomics_maps

# In PyRadiomics these fail, or hinge on rounding, in windows with few pairs. The last test covers them.
FRAGILE = {"MCC", "Imc2"}


def assert_same_maps(ours, theirs, context=""):
    assert list(ours) == list(theirs)
    for name, expected in theirs.items():
        assert ours[name].GetOrigin() == pytest.approx(expected.GetOrigin())
        values, expected = sitk.GetArrayFromImage(ours[name]), sitk.GetArrayFromImage(expected)
        if name.endswith("JointAverage"):  # PyRadiomics gives NaN if any one direction has no pair.
            values[np.isnan(expected)] = np.nan
        np.testing.assert_allclose(values, expected, rtol=1e-6, atol=1e-9, err_msg=f"{name} {context}")


# PyRadiomics has no first-order maps of 2D images.
@pytest.mark.parametrize(("feature_class", "dimensions"), [(name, n) for name in NAMES for n in (2, 3)][1:])
def test_random_cases_equal_the_live_library(feature_class, dimensions):
    random = np.random.default_rng([list(NAMES).index(feature_class), dimensions])
    features = [name for name in catalog.default_features(feature_class) if name not in FRAGILE]
    for _ in range(4):
        image, mask = random_case(random, dimensions, "blob")
        settings = [
            {"binCount": 9},
            {"force2D": dimensions == 3},
            {"distances": [1, 2]},
            {"weightingNorm": "euclidean"},
        ]
        settings += [{"gldm_a": 1}, {"voxelArrayShift": 100}, {"resampledPixelSpacing": [1.1] * dimensions}]
        params = {
            "setting": some_of(random, settings),
            "voxelSetting": some_of(random, [{"kernelRadius": 2}, {"maskedKernel": False}, {"initValue": -5.0}], 0.5),
            "imageType": {str(random.choice(["Original", "Gradient"])): {}},
            "featureClass": {feature_class: features},
        }
        assert_same_maps(extract_feature_maps(image, mask, params), pyradiomics_maps(image, mask, params), params)


def test_the_command_line_writes_the_live_librarys_maps_of_brain1(cli, tmp_path):
    image, mask = baseline_case("brain1")
    text = "setting: {force2D: true}\nvoxelSetting: {kernelRadius: 2, initValue: nan}\n"
    text += "featureClass: {glcm: [JointEntropy, Idm]}"
    (params := tmp_path / "voxel.yaml").write_text(text)
    result = json.loads(
        cli("extract", "--image", image, "--mask", mask, "--params", params, "--maps", tmp_path / "maps", "--json")[1]
    )
    ours = {name: sitk.ReadImage(path) for name, path in result["maps"].items()}
    assert_same_maps(ours, pyradiomics_maps(str(image), str(mask), str(params)))


def test_a_voxel_has_the_features_of_its_window_as_an_roi(nodule):
    image, mask = nodule
    params = {"voxelSetting": {"kernelRadius": 2}, "featureClass": {"glcm": sorted(FRAGILE)}}
    maps = extract_feature_maps(image, mask, params)
    for z, y, x in np.argwhere(sitk.GetArrayViewFromImage(mask))[::400].tolist():
        expected = extract_features(image, mask[x - 2 : x + 3, y - 2 : y + 3, z - 2 : z + 3], params)
        for name, values in maps.items():
            index = values.TransformPhysicalPointToIndex(image.TransformIndexToPhysicalPoint((x, y, z)))
            assert values[index] == pytest.approx(expected[name], rel=1e-6)


def test_shape_has_no_maps(nodule):
    with pytest.raises(Refusal, match="Shape has no voxel-wise maps"):
        extract_feature_maps(*nodule, {"featureClass": {"shape": None}})


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize("recipe", [{"anchor": "roi"}, {"params": {"preprocessing": {"centreGridOnRoi": True}}}])
def test_a_map_on_a_grid_centred_on_the_roi_lies_where_the_lesion_does(recipe, seed):
    random = np.random.default_rng(seed)
    grid = Grid(
        (14, 16, 18), (2.0, 0.8, 1.2), (30.0, -70.0, 200.0), tuple(Rotation.random(rng=random).as_matrix().ravel())
    )
    slope, inside = random.normal(size=3), np.zeros(grid.shape, bool)
    inside[3:12, 2:13, 5:17] = True
    ramp = (grid.points(np.argwhere(np.ones(grid.shape))) @ slope).reshape(grid.shape)
    params = {
        "setting": {"resampledPixelSpacing": [1, 1, 1], "interpolator": "sitkLinear"},
        "featureClass": {"firstorder": ["Mean"]},
        "voxelSetting": {"initValue": np.nan},
    }
    wanted = Recipe.model_validate(recipe | {"params": params | recipe.get("params", {})})
    [found] = extract_maps(Volume(ramp, grid), Volume(inside, grid).trimmed(), wanted).maps.values()
    core = binary_erosion(np.isfinite(found.voxels), iterations=2)
    assert core.sum() > 100
    assert found.voxels[core] == pytest.approx(found.grid.points(np.argwhere(core)) @ slope, abs=1e-3)
