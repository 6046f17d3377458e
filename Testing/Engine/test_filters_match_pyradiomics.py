import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib import extract_features
from random_cases import classes_for, random_case, random_settings, some_of
from reference import ALL_IMAGE_TYPES, assert_same_features, baseline_case, like, nodules, pyradiomics_features


def options(random, image_type):
    choices = {
        "Wavelet": [
            {"wavelet": str(random.choice(["haar", "db3", "bior1.5", "rbio1.1", "sym4"]))},
            {"level": 2},
            {"start_level": 1},
        ],
        "Gradient": [{"gradientUseSpacing": False}],
        "LBP2D": [
            {"lbp2DRadius": float(random.choice([1.5, 2]))},
            {"lbp2DSamples": int(random.choice([5, 9]))},
            {"lbp2DMethod": str(random.choice(["default", "ror", "var"]))},
        ],
        "LBP3D": [
            {"lbp3DLevels": 3},
            {"lbp3DIcosphereRadius": 1.7},
            {"lbp3DIcosphereSubdivision": int(random.choice([0, 2]))},
        ],
    }
    chosen = some_of(random, choices.get(image_type, []), 0.5)
    if chosen.get("lbp2DMethod") == "var":
        chosen["binWidth"] = 500
    return chosen | {"LoG": {"sigma": [1, 1.5]}, "LBP3D": {"binWidth": 0.37}}.get(image_type, {})


@pytest.mark.parametrize(
    ("image_type", "dimensions"),
    [
        (name, dimensions)
        for name in list(ALL_IMAGE_TYPES)[1:]
        for dimensions in (2, 3)
        if (name, dimensions) != ("LBP3D", 2)
    ],
)
def test_random_cases_equal_the_live_library(image_type, dimensions):
    random = np.random.default_rng([list(ALL_IMAGE_TYPES).index(image_type), dimensions])
    for _ in range(8):
        image, mask = random_case(random, dimensions)
        settings = random_settings(random, dimensions)
        if image_type == "LBP3D":
            settings.pop("binCount", None)  # Its few distinct values then lie on the bins' edges.
        params = {
            "setting": settings,
            "imageType": {image_type: options(random, image_type)},
            "featureClass": classes_for(dimensions),
        }
        assert_same_features(extract_features(image, mask, params), pyradiomics_features(image, mask, params), params)


@pytest.mark.parametrize(("case", "settings"), [("brain1", {}), ("brain2", {"resampledPixelSpacing": [2, 2, 2]})])
def test_all_1967_features_equal_the_live_library(case, settings):
    params = {"setting": {"binWidth": 25, **settings}, "imageType": ALL_IMAGE_TYPES}
    ours = extract_features(*baseline_case(case), params)
    assert len(ours) == 1967
    theirs = pyradiomics_features(*baseline_case(case), params)
    assert list(ours)[14::93] == list(theirs)[14::93]
    assert_same_features(ours, theirs)


def test_tight_crops_of_nodules_equal_the_live_library_where_filters_wrap_around():
    params = {
        "setting": {"resampledPixelSpacing": [1, 1, 1], "interpolator": "sitkLinear"},
        "imageType": ALL_IMAGE_TYPES,
    }
    for image, mask in nodules()[7::160]:
        assert_same_features(
            extract_features(image, mask, params), pyradiomics_features(image, mask, params), image.name
        )


@pytest.mark.parametrize("voxel_type", ["int16", "float32", "float64"])
@pytest.mark.parametrize("slices", [1, 2, 7])
def test_wavelets_of_flat_and_thin_images_round_as_in_the_live_library(voxel_type, slices):
    voxels = np.full((slices, 11, 12), -1000, voxel_type)
    voxels[:, 3:6, 4:9] = 137
    image = sitk.GetImageFromArray(voxels)
    mask = like(image, (np.indices(voxels.shape).sum(axis=0) > 0).astype(np.uint8))
    params = {"imageType": {"Wavelet": {}}, "featureClass": {"firstorder": ["Entropy"], "glszm": None}}
    assert_same_features(extract_features(image, mask, params), pyradiomics_features(image, mask, params))


def test_a_constant_image_equals_the_live_library_and_has_no_curvature():
    image, mask = random_case(np.random.default_rng(0), kind="blob")
    image = like(image, np.full(image.GetSize()[::-1], 137, np.int16))
    params = {"imageType": {name: own for name, own in ALL_IMAGE_TYPES.items() if name not in ("LoG", "LBP3D")}}
    # Where PyRadiomics' mean of equal values is a bit off, it reports the moments of that error.
    moments = {name: 0 for name in extract_features(image, mask, params) if name.endswith(("Skewness", "Kurtosis"))}
    assert_same_features(extract_features(image, mask, params), pyradiomics_features(image, mask, params) | moments)
    ours = extract_features(image, mask, {"imageType": {"LoG": {"sigma": [1.0]}, "LBP3D": {}}})
    assert ours["log-sigma-1-0-mm-3D_firstorder_Energy"] == 0
    assert ours["lbp-3D-k_firstorder_Median"] == -3


def test_log_of_an_image_too_thin_for_pyradiomics_continues_its_edges():
    image, mask = random_case(np.random.default_rng(1), kind="blob")
    image, mask = image[:, :, 4:7], mask[:, :, 4:7]
    params = {"imageType": {"LoG": {"sigma": [2.0]}}, "featureClass": {"firstorder": None}}
    thick = sitk.ZeroFluxNeumannPad(image, [0, 0, 4], [0, 0, 4]), sitk.ConstantPad(mask, [0, 0, 4], [0, 0, 4])
    assert_same_features(extract_features(image, mask, params), pyradiomics_features(*thick, params))
