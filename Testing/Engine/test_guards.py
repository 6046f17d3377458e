import warnings

import numpy as np
import psutil
import pytest
import SimpleITK as sitk
from PIL import Image

from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.features.presets import PRESETS
from reference import baseline_case, data, extract_case, nodules

pytestmark = pytest.mark.filterwarnings("default")


@pytest.mark.parametrize(("scale", "problem"), [(0.01, "one or two grey levels"), (40, "over 1,000 grey levels")])
def test_a_width_that_does_not_suit_is_named_with_one_that_does(nodule, scale, problem):
    image, mask = (sitk.Cast(nodule[0], sitk.sitkFloat32) + 1000) * scale, nodule[1]
    [warning] = extract_case(image, mask, {"featureClass": {"glszm": None}}).warnings
    assert problem in warning
    width = float(warning.partition("try binWidth ")[2].rstrip(")."))
    suited = extract_case(image, mask, {"setting": {"binWidth": width}})
    assert suited.warnings == []
    assert 30 < suited.features["original_firstorder_Range"] / width < 130


def test_features_that_use_no_grey_levels_raise_no_doubt_about_them(nodule):
    params = {"setting": {"binWidth": 1e-9}, "featureClass": {"firstorder": ["Mean"], "shape": None}}
    assert extract_case(*nodule, params).warnings == []


def real_cases(preset):
    sarcoma = data("sts-sarcoma", "STS_002")
    pet, mr = (
        [sitk.ReadImage(sarcoma / f"{kind}_{part}.nii.gz") for part in ("image", "mask")] for kind in ("PET", "MR_T1")
    )
    return {
        "ct": nodules()[::100],
        "mr": [baseline_case("brain2"), baseline_case("breast1")],
        # T1 values on the two scales that ADC maps come in.
        "adc": [(sitk.Cast(mr[0], sitk.sitkFloat32) * scale, mr[1]) for scale in (1, 1e-6)],
        "pet": [(sitk.Cast(pet[0], sitk.sitkFloat32) * scale, pet[1]) for scale in (1, 20_000)],
        "ultrasound": [
            (data("mmotu", "OTU_2d", "images", "1.JPG"), next(data("mmotu", "OTU_2d").glob("annotations/1[._]*")))
        ],
    }[preset]


@pytest.mark.parametrize("preset", PRESETS)
def test_a_preset_leaves_a_useful_number_of_grey_levels_in_every_image(preset):
    for case in real_cases(preset):
        extraction = extract_case(*case, preset)
        assert extraction.warnings == []
        typical_levels = [
            value**0.5 for name, value in extraction.features.items() if name.endswith("HighGrayLevelZoneEmphasis")
        ]
        assert len(typical_levels) >= 8
        assert 3 < min(typical_levels) <= max(typical_levels) < 1000


def test_work_that_would_not_fit_in_memory_is_refused_before_it_starts(nodule, monkeypatch):
    free = psutil.virtual_memory()._replace(available=10**9)
    monkeypatch.setattr(psutil, "virtual_memory", lambda: free)
    with pytest.raises(Refusal, match=r"Resampling needs about .* 1\.0 GB is free"):
        extract_features(*nodule, {"setting": {"resampledPixelSpacing": [0.07] * 3}})
    with pytest.raises(Refusal, match="This ROI needs about"):
        extract_features(sitk.Image(300, 300, 300, sitk.sitkUInt8))


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"imageType": {"LoG": {}}}, "LoG needs a list of sizes"),
        ({"imageType": {"Wavelet": {"wavelet": "coif99"}}}, "'coif99' is not a discrete wavelet"),
        ({"imageType": {"Wavelet": {"levels": 2}}}, "Wavelet.levels: unknown key"),
        ({"voxelSetting": {"radius": 2}}, "radius: unknown key"),
        ({"settings": {}}, "settings: unknown key"),
        ({"setting": {"interpolator": "linear"}}, "'linear' is not one of sitkNearestNeighbor"),
        ({"setting": {"resampledPixelSpacing": [1, 1]}}, "is for 2D images"),
        ({"featureClass": {"glcm": ["Homogeneity1"]}}, "no longer computes glcm Homogeneity1; use Id"),
        ({"featureClass": {"shape2D": None}}, "shape2D was left out"),
    ],
)
def test_what_cannot_be_computed_is_refused_by_name(nodule, params, cause):
    with pytest.raises(Refusal, match=cause):
        extract_features(*nodule, params)


def test_what_a_2d_image_cannot_have_is_left_out_aloud(nodule):
    image, mask = (volume[:, :, 10] for volume in nodule)
    extraction = extract_case(
        image, mask, {"imageType": {"Original": {}, "LBP3D": {}}, "featureClass": {"shape": None, "ngtdm": None}}
    )
    assert len(extraction.features) == 5
    assert [warning.partition(" was left out")[0] for warning in extraction.warnings] == [
        "The class shape",
        "The image type LBP3D",
    ]


def test_a_key_given_twice_is_refused(nodule, tmp_path):
    (tmp_path / "p.yaml").write_text("setting:\n  binWidth: 5\n  binWidth: 25\n")
    with pytest.raises(Refusal, match='duplicate key "binWidth"'):
        extract_features(*nodule, tmp_path / "p.yaml")


def test_a_pictures_dpi_is_not_its_spacing(tmp_path):
    pixels = np.random.default_rng(0).integers(0, 255, (30, 40, 3), np.uint8)
    Image.fromarray(pixels[..., 0] > 60).save(tmp_path / "mask.png")
    results = []
    for dpi in (72, 300):
        Image.fromarray(pixels).save(tmp_path / "picture.png", dpi=(dpi, dpi))
        results.append(extract_features(tmp_path / "picture.png", tmp_path / "mask.png"))
    assert results[0] == results[1]
    assert results[0]["original_shape2D_PixelSurface"] == (pixels[..., 0] > 60).sum()


def test_an_roi_longer_than_16_bits_can_count():
    length = 70_000
    with warnings.catch_warnings(action="ignore"):
        features = extract_features(sitk.Image(length, 2, 1, sitk.sitkUInt8))
    assert features["original_shape_Maximum3DDiameter"] == pytest.approx(np.hypot(length, 1))
    assert features["original_glszm_LargeAreaEmphasis"] == (2 * length) ** 2
    # Two runs along the rows; runs of two across them; on each diagonal, two corners alone.
    diagonal = (4 * (length - 1) + 2) / (length + 1)
    assert features["original_glrlm_LongRunEmphasis"] == pytest.approx((length**2 + 4 + 2 * diagonal) / 4)
