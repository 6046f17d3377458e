"""Each gets one message that names the cause, a non-zero status and no number."""

import gzip

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib import Refusal, extract_features
from reference import like


@pytest.fixture(params=[["extract"], ["predict", "--model", "lung-nodule-ct"]], ids=["extract", "predict"])
def refusal(request, cli, save):
    def run(image, mask):
        image = save(image, "image.nrrd") if isinstance(image, sitk.Image) else image
        mask = save(mask, "mask.nrrd") if isinstance(mask, sitk.Image) else mask
        status, out, err = cli(*request.param, "--image", image, "--mask", mask, "--json")
        assert (status, out) == (1, "")
        assert "Traceback" not in err
        return err

    return run


@pytest.mark.parametrize(
    ("inside", "cause"), [(np.s_[:0], "empty"), (np.s_[5, 5, 5], "single voxel"), (np.s_[5, 5, 2:9], "single line")]
)
def test_an_roi_too_small_to_measure(refusal, nodule, inside, cause):
    image, mask = nodule
    labels = np.zeros(mask.GetSize()[::-1], np.uint8)
    labels[inside] = 1
    assert cause in refusal(image, like(mask, labels))


def test_an_roi_outside_the_image(refusal, nodule):
    image, mask = nodule
    mask.SetOrigin(np.add(mask.GetOrigin(), 500.3))
    assert "outside the image" in refusal(image, mask)


def test_an_roi_half_outside_the_image_is_reported_and_gets_no_prediction(cli, save, nodule):
    image, mask = nodule
    half = image[:, :, : image.GetDepth() // 2]
    lost = 1 - sitk.GetArrayViewFromImage(mask)[: half.GetDepth()].sum() / sitk.GetArrayViewFromImage(mask).sum()
    with pytest.warns(UserWarning, match=f"{lost:.1%} of the ROI lies outside"):
        extract_features(half, mask)
    status, out, err = cli(
        "predict", "--model", "lung-nodule-ct", "--image", save(half, "i.mha"), "--mask", save(mask, "m.mha")
    )
    assert (status, out) == (1, "")
    assert f"{lost:.0%} of the ROI lies outside" in err


@pytest.mark.parametrize("suffix", [".nrrd", ".nii", ".nii.gz"])
@pytest.mark.parametrize("value", [np.nan, np.inf])
def test_a_voxel_that_is_not_a_number(refusal, nodule, save, suffix, value):
    image, mask = nodule
    image = sitk.Cast(image, sitk.sitkFloat32)
    image[[length // 2 for length in image.GetSize()]] = value
    assert "NaN or infinite" in refusal(save(image, f"image{suffix}"), mask)


def test_nan_far_from_the_roi_matters_only_where_a_setting_reaches_it(nodule):
    image, mask = nodule
    image = sitk.Cast(image, sitk.sitkFloat32)
    expected = extract_features(image, mask)
    image[0, 0, 0] = np.nan
    assert extract_features(image, mask) == expected
    for settings in ({"normalize": True}, {"resampledPixelSpacing": [1, 1, 1]}):
        with pytest.raises(Refusal, match="NaN"):
            extract_features(image, mask, {"setting": settings})


@pytest.mark.parametrize("suffix", [".nrrd", ".mha", ".nii", ".nii.gz"])
def test_a_file_that_is_cut_off(refusal, nodule, save, suffix):
    image, mask = nodule
    path = save(image, f"image{suffix}")
    path.write_bytes(path.read_bytes()[:-2000])
    assert "damaged, incomplete" in refusal(path, mask)


@pytest.mark.parametrize(
    "content", [b"", b"not an image", gzip.compress(b"not an image")], ids=["empty", "text", "gzip"]
)
def test_a_file_that_is_no_image(refusal, nodule, tmp_path, content):
    (tmp_path / "mask.nii.gz").write_bytes(content)
    assert "mask.nii.gz cannot be read" in refusal(nodule[0], tmp_path / "mask.nii.gz")


def test_a_missing_file(refusal, nodule, tmp_path):
    assert "absent.nrrd is not a file" in refusal(tmp_path / "absent.nrrd", nodule[1])


def test_image_and_mask_in_each_others_place(refusal, nodule):
    assert "several ROIs" in refusal(*nodule[::-1])


def test_a_probability_map_for_a_mask(refusal, nodule):
    image, mask = nodule
    assert "not a label map" in refusal(image, sitk.SmoothingRecursiveGaussian(mask, 1.0))


def test_a_colour_image(refusal, nodule):
    image, mask = nodule
    assert "several values per voxel" in refusal(sitk.Compose(image, image, image), mask)


@pytest.mark.parametrize(
    ("params", "cause"),
    [
        ({"setting": {"binWdth": 5}}, "binWdth: unknown key"),
        ({"setting": {"binWidth": 0}}, "binWidth"),
        ({"setting": {"binWidth": 1e-6}}, r"binWidth of \S+ suits"),
        ({"setting": {"resampledPixelSpacing": [0.001] * 3}}, "above the limit"),
        ({"setting": {"label": 4}}, "no voxel with label 4"),
        ({"setting": {"resegmentRange": [5000]}}, "After resegmentation, the ROI is empty"),
        ({"featureClass": {"glcm": ["Contrst"]}}, "no feature Contrst"),
        ({"imageType": {"Blurred": {}}}, "Blurred"),
    ],
)
def test_faulty_parameters(nodule, params, cause):
    with pytest.raises(Refusal, match=cause):
        extract_features(*nodule, params)
