import json

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.features.extraction import extract
from RadiomicsAssistLib.features.parameter_files import load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.bias_field import correct_bias
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from random_cases import classes_for
from reference import assert_same_features, padded, pyradiomics_features


@pytest.mark.parametrize(
    ("steps", "by_itk"),
    [
        ({"window": {"level": -100, "width": 400}}, lambda image: sitk.Clamp(image, sitk.sitkFloat32, -300, 100)),
        ({"rescale": [0, 1024]}, lambda image: sitk.RescaleIntensity(sitk.Cast(image, sitk.sitkFloat64), 0, 1024)),
    ],
    ids=["window", "rescale"],
)
@pytest.mark.parametrize(
    "settings", [{}, {"normalize": True, "normalizeScale": 100.0, "resampledPixelSpacing": [1, 1, 1]}]
)
def test_a_step_equals_itk_followed_by_pyradiomics(nodule, steps, by_itk, settings):
    image, mask = nodule
    params = {"setting": {"binWidth": 23.7, **settings}, "featureClass": classes_for(3)}
    ours = extract_features(image, mask, params | {"preprocessing": steps})
    assert_same_features(ours, pyradiomics_features(by_itk(image), mask, params))


def test_n4_removes_a_known_shading_and_keeps_the_contrast():
    z, y, x = np.indices((40, 64, 64)) - np.reshape([19.5, 31.5, 31.5], (3, 1, 1, 1))
    head, spots = (z / 18) ** 2 + (y / 29) ** 2 + (x / 29) ** 2 < 1, np.sin(x / 3) * np.sin(y / 3) > 0
    voxels = head * (400 + 200 * spots) * np.exp(x / 120 + y / 200) + np.random.default_rng(0).normal(20, 4, x.shape)
    image = sitk.GetImageFromArray(voxels)
    image.SetSpacing([2.5] * 3)
    corrected = correct_bias(read_image(image), fit_spacing=5).voxels
    before, after = (values[head & spots].std() / values[head & spots].mean() for values in (voxels, corrected))
    assert after < before / 4
    assert np.log(corrected[head]).mean() == pytest.approx(np.log(voxels[head]).mean(), abs=0.01)
    assert corrected[head & spots].mean() / corrected[head & ~spots].mean() == pytest.approx(620 / 420, rel=0.03)


def test_n4_is_refused_for_an_image_without_positive_tissue(nodule):
    with pytest.raises(Refusal, match="positive intensities"):
        extract_features(nodule[0] - 2000, nodule[1], {"preprocessing": {"biasCorrection": True}})


def test_the_provenance_records_every_step(cli, nodule, save, tmp_path):
    (tmp_path / "p.yaml").write_text(
        "preprocessing: {biasCorrection: true, rescale: [0, 1024]}\nsetting: {resampledPixelSpacing: [2, 2, 2]}"
    )
    files = ["--image", save(nodule[0] + 1100, "i.nrrd"), "--mask", save(nodule[1], "m.nrrd")]
    provenance = json.loads(cli("extract", *files, "--params", tmp_path / "p.yaml", "--json")[1])["provenance"]
    assert provenance["preprocessing"] == {
        "biasCorrection": True,
        "biasFitSpacing": 5,
        "window": None,
        "rescale": [0, 1024],
        "centreGridOnRoi": False,
    }
    assert provenance["spacing"] == provenance["settings"]["resampledPixelSpacing"] == [2, 2, 2]


def test_a_models_recipe_keeps_its_steps_and_filters_and_ignores_padding(nodule):
    recipe = Recipe(params=load_params("ct"), anchor="roi")
    stored = Recipe.model_validate_json(recipe.model_dump_json(exclude_unset=True))
    larger = padded(*nodule, np.random.default_rng(0))
    expected = extract(read_image(nodule[0]), read_roi(nodule[1]), recipe).features
    assert extract(read_image(larger[0]), read_roi(larger[1]), stored).features == expected
    assert stored.params.preprocessing.window == recipe.params.preprocessing.window

    only = ["wavelet-HLH_glcm_Idn", "log-sigma-2-0-mm-3D_firstorder_Mean", "original_shape_Sphericity"]
    limited = extract(read_image(nodule[0]), read_roi(nodule[1]), stored.model_copy(update={"only": only}))
    assert limited.features == {name: expected[name] for name in only}


@pytest.mark.parametrize("preset", ["ct", "mr", "pet"])
def test_a_preset_gives_the_same_features_for_any_axis_order_and_rounding_of_the_origin(nodule, preset):
    expected = extract_features(*nodule, preset)
    turned = [sitk.DICOMOrient(volume, "IRA") for volume in nodule]
    for volume in turned:
        volume.SetOrigin(np.nextafter(volume.GetOrigin(), 0))
        volume.SetSpacing(np.nextafter(volume.GetSpacing(), 0))
    assert_same_features(extract_features(*turned, preset), expected)
