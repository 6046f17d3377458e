import json

import nibabel
import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from reference import data


@pytest.mark.parametrize("stored_type", ["<i2", ">i2", "u1", "<f4", "<f8"])
@pytest.mark.parametrize("scaling", [(1, 0), (0.37, -1024)])
@pytest.mark.parametrize("shape", [(5, 6, 7), (5, 6, 7, 1)])
def test_nifti_voxels_and_geometry_equal_itks(tmp_path, stored_type, scaling, shape):
    voxels = np.random.default_rng(0).integers(0, 200, shape).astype(stored_type)
    header = nibabel.Nifti1Header(endianness=">" if stored_type[0] == ">" else "<")
    file = nibabel.Nifti1Image(voxels, np.diag([0.7, -0.8, 2.5, 1]), header, dtype=voxels.dtype)
    file.header.set_slope_inter(*scaling)
    file.to_filename(path := tmp_path / "scan é.nii.gz")
    ours, theirs = read_image(path), read_image(sitk.ReadImage(path))
    assert ours.equals(theirs)


@pytest.mark.parametrize("voxel_type", [sitk.sitkUInt8, sitk.sitkInt32, sitk.sitkFloat32])
def test_a_mask_of_0_and_255_is_the_same_roi(nodule, voxel_type):
    image, mask = nodule
    assert extract_features(image, sitk.Cast(mask * 255, voxel_type)) == extract_features(image, mask)


def test_one_of_several_labels_is_chosen_by_number_and_never_guessed(cli, save, nodule):
    image, mask = nodule
    two_labels = mask * 7
    two_labels[:3, :3, :3] = 1
    arguments = ["extract", "--image", save(image, "i.nrrd"), "--mask", save(two_labels, "m.nrrd"), "--json"]
    assert "several ROIs: 1, 7" in cli(*arguments)[2]
    assert json.loads(cli(*arguments, "--roi", 7)[1])["features"] == extract_features(image, mask)
    # A parameter file means label 1 unless it says otherwise, as in PyRadiomics.
    assert extract_features(image, two_labels, {})["original_shape_VoxelVolume"] == pytest.approx(27 * 0.9 * 0.9 * 1.5)


def test_overlapping_segments_of_a_slicer_file_are_chosen_by_name():
    path = data("seg-formats", "slicerio", "SegmentationOverlapping.seg.nrrd")
    layers = sitk.GetArrayFromImage(sitk.ReadImage(path))
    assert read_roi(path, "Ribs").voxels.sum() == (layers[..., 0] == 1).sum()
    assert read_roi(path, "overlapping sphere").voxels.sum() == (layers[..., 1] == 1).sum()
    with pytest.raises(Refusal, match=r"No ROIs match 'liver'.*ribs"):
        read_roi(path, "liver")
