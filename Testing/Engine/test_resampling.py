import numpy as np
import pytest
import SimpleITK as sitk
from scipy.ndimage import map_coordinates

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.images.resampling import resample
from RadiomicsAssistLib.images.volume import Grid, Volume
from reference import assert_same_features, like, pyradiomics_features


def test_a_b_spline_through_two_slices_equals_scipy():
    voxels = np.random.default_rng(0).normal(0, 100, (2, 9, 9))
    target = Grid((5, 9, 9), (1.0, 1.0, 1.0), (0.0, 0.0, -0.75))
    ours = resample(Volume(voxels, Grid(voxels.shape, (2.5, 1.0, 1.0))), target, sitk.sitkBSpline).voxels
    z, y, x = np.indices(target.shape)
    assert ours == pytest.approx(map_coordinates(voxels, [(z - 0.75) / 2.5, y, x], mode="mirror"), abs=1e-6)


def test_a_cropped_or_reoriented_mask_gives_the_same_features(nodule):
    image, mask = nodule
    expected = extract_features(image, mask)
    assert extract_features(image, mask[2:-3, 1:, 3:]) == expected
    with pytest.warns(UserWarning, match="another grid"):
        assert extract_features(image, sitk.DICOMOrient(mask, "SRA")) == expected


@pytest.mark.filterwarnings("ignore:The ROI is on another grid")
@pytest.mark.parametrize("settings", [{"correctMask": True}, {"resampledPixelSpacing": [1, 1, 1]}])
def test_a_mask_on_a_coarser_grid_equals_pyradiomics(nodule, settings):
    image, mask = nodule
    coarse = sitk.Shrink(mask, [2, 2, 1])
    params = {"setting": settings}
    assert_same_features(extract_features(image, coarse, params), pyradiomics_features(image, coarse, params))


def test_an_image_type_overrides_the_general_bin_width(nodule):
    params = {"setting": {"binWidth": 25}, "imageType": {"Original": {"binWidth": 10}}}
    assert_same_features(extract_features(*nodule, params), pyradiomics_features(*nodule, params))


def test_an_roi_that_fills_the_image_is_measured(nodule):
    image, _ = nodule
    whole = like(image, np.ones(image.GetSize()[::-1], np.uint8))
    features = extract_features(image, whole)
    assert features["original_firstorder_Mean"] == pytest.approx(sitk.GetArrayViewFromImage(image).mean())
