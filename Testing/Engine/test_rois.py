from dataclasses import replace

import highdicom
import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import uid
from pydicom.sr.codedict import codes

import dicom_files as dicom
from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.images.alignment import align
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Grid, Volume
from reference import data
from segmenters import dice


def on_image(mask, name, scan):
    grid = scan.volume.grid
    return align(read_roi(mask, name, scan), grid).roi.padded_to(grid.box, bool)


def saved(file, path):
    file.save_as(path, enforce_file_format=True)
    return path


def disc(radius, z, centre=(0, 0)):
    angles = np.linspace(0, 2 * np.pi, 180, endpoint=False)
    return np.column_stack([centre[0] + radius * np.cos(angles), centre[1] + radius * np.sin(angles), 0 * angles + z])


@pytest.mark.parametrize("seed", range(5))
def test_contours_of_random_shapes_with_holes_and_skipped_slices_fill_back_to_them(tmp_path, seed):
    volume = dicom.random_volume(seed)
    shapes = volume.voxels > -300
    shapes[1::2] *= seed % 2 == 1
    files = dicom.slices_of(volume)
    contours = dicom.contours_of(Volume(shapes, volume.grid))
    mask = saved(
        dicom.structure_set({"isocentre": [[[0, 0, 0]]], "a": contours + contours[:1]}, files[0]), tmp_path / "rs"
    )
    assert np.array_equal(on_image(mask, None, read_scan(dicom.write(files, tmp_path))), shapes)


@pytest.mark.parametrize("turn", [0, 25, 90])
def test_contours_drawn_on_thicker_or_turned_slices_keep_their_place_and_volume(tmp_path, turn):
    from scipy.spatial.transform import Rotation

    source = dicom.slices_of(dicom.random_volume(0))[0]
    contours = [disc(np.sqrt(400 - z**2), z) for z in np.arange(-18, 19, 3)]
    mask = saved(dicom.structure_set({"ball": contours}, source), tmp_path / "rs")
    rotation = Rotation.from_euler("x", turn, degrees=True).as_matrix()
    grid = Grid((50, 50, 50), (1.0, 1.0, 1.0), tuple(rotation @ [-24.3, -24.3, -24.3]), tuple(rotation.ravel()))
    ball = (np.linalg.norm(grid.points(np.argwhere(np.ones(grid.shape))), axis=1) < 20).reshape(grid.shape)
    filled = on_image(mask, None, Scan(Volume(ball, grid)))
    assert dice(filled, ball) > 0.96
    assert filled.sum() == pytest.approx(ball.sum(), rel=0.01)


def test_contours_beyond_the_image_are_counted_as_lost(tmp_path):
    files = dicom.slices_of(Volume(np.zeros((6, 30, 30)), Grid((6, 30, 30), (2.0, 1.0, 1.0), (-15.2, -15.2, 0))))
    mask = saved(dicom.structure_set({"rod": [disc(8, z) for z in range(0, 16, 2)]}, files[0]), tmp_path / "rs")
    with pytest.warns(UserWarning, match="25.0% of the ROI lies outside"):
        extract_features(dicom.write(files, tmp_path), mask)


@pytest.mark.parametrize("kind", ["BINARY", "FRACTIONAL", "LABELMAP"])
def test_a_segmentation_written_by_highdicom(tmp_path, kind):
    volume = dicom.random_volume(3, (9, 21, 23))
    labels = np.digitize(volume.voxels, [300, 700]).astype(np.uint8)
    labels[[0, 2, 3, 5, 6]] = 0
    files, seg = dicom.slices_of(volume), highdicom.seg
    descriptions = [
        seg.SegmentDescription(n, f"part {n}", codes.SCT.Tissue, codes.SCT.Tissue, "MANUAL") for n in (1, 2)
    ]
    file = seg.Segmentation(files, labels, kind, descriptions, uid.generate_uid(), 9, uid.generate_uid(), 1, *"abcd")
    file.save_as(mask := tmp_path / "seg.dcm")
    scan = read_scan(dicom.write(files, tmp_path))
    assert np.array_equal(on_image(mask, "Part 2", scan), labels == 2)
    assert np.array_equal(on_image(tmp_path, "1+2", scan), labels > 0)
    assert not align(read_roi(mask, "1", scan), scan.volume.grid).resampled


def test_dcmqis_segmentations_equal_their_label_maps():
    folder = data("seg-formats", "dcmqi")
    scan = read_scan(folder / "ct-3slice")
    assert np.array_equal(on_image(folder / "liver.dcm", None, scan), on_image(folder / "liver_seg.nrrd", None, scan))
    for name, label, file in [("GREEN", 1, 1), ("ORANGE", 2, 2), ("PURPLE", 3, 3), ("LIGHT_BLUE", 4, 1), ("5", 5, 1)]:
        expected = on_image(folder / f"partial_overlaps-{file}.nrrd", str(label), scan)
        assert np.array_equal(on_image(folder / "partial_overlaps.dcm", name, scan), expected)


def test_real_structure_sets_give_ibsis_masks(unpacked):
    pet, phantom = unpacked("dicom-sts001", "STS_001.tar.xz") / "FDG_PET", data("ibsi1", "ct_phantom")
    for folder, name, mask in [
        (pet, "GTV_Mass", data("sts-sarcoma", "STS_001", "PET_mask.nii.gz")),
        (phantom / "dicom", None, phantom / "nifti_mask" / "mask.nii.gz"),
    ]:
        scan = read_scan(folder / "image")
        assert np.array_equal(on_image(folder / "mask", name, scan), on_image(mask, None, scan))


def test_unions_of_labels_and_of_overlapping_layers():
    pelvis = data("pelvis-ct", "example_seg_fast_force_split.nii.gz")
    expected = np.isin(sitk.GetArrayFromImage(sitk.ReadImage(pelvis)), [25, 77, 78]).sum()
    assert [read_roi(pelvis, names).voxels.sum() for names in ("25+77+78", "78, 77, 25")] == [expected] * 2
    path = data("seg-formats", "slicerio", "SegmentationOverlapping.seg.nrrd")
    layers = sitk.GetArrayFromImage(sitk.ReadImage(path))
    assert read_roi(path, "ribs + overlapping sphere").voxels.sum() == (layers == 1).any(axis=-1).sum()


def test_a_name_may_hold_a_plus_and_an_ambiguous_choice_lists_what_there_is(tmp_path, refused, answer):
    files = dicom.slices_of(Volume(np.zeros((3, 30, 30)), Grid((3, 30, 30), (2.0, 1.0, 1.0), (-15.2, -15.2, 0))))
    rois = {"GTV": [disc(3, 0)], "GTV+5mm": [disc(8, 0)], "node": [disc(3, 2)], "NODE": [disc(4, 4)]}
    dicom.write([*files, dicom.structure_set(rois, files[0])], tmp_path)
    arguments = ["extract", "--image", tmp_path, "--mask", tmp_path]

    def voxels(*names):
        return answer(*arguments, *(f"--roi={name}" for name in names))["provenance"]["roi_voxels"]

    assert (
        voxels("gtv+5mm+node")
        == voxels("GTV+5mm", "3")
        == voxels("2") + voxels("node")
        > voxels("GTV") + voxels("node")
    )
    assert "several ROIs: GTV (1), GTV+5mm (2), node (3), NODE (4)" in refused(*arguments)
    # PyRadiomics' default label of 1 is no choice among named structures.
    (tmp_path / "p.yaml").write_text("setting: {binWidth: 5}")
    assert "several ROIs" in refused(*arguments, "--params", tmp_path / "p.yaml")
    assert "2 ROIs match 'Node'" in refused(*arguments, "--roi", "Node")
    assert "No ROIs match 'liver'" in refused(*arguments, "--roi", "GTV+liver")


def test_a_mask_of_0_and_255_needs_no_label_setting_but_no_other_label_is_guessed(nodule):
    image, mask = nodule
    assert extract_features(image, mask * 255, {}) == extract_features(image, mask, {})
    for labels, params in ((mask * 2, {}), (mask * 255, {"setting": {"label": 1}})):
        with pytest.raises(Refusal, match="no voxel with label 1"):
            extract_features(image, labels, params)


def test_a_mask_of_another_patient_or_another_scan_is_refused(hospital, refused):
    mask = ["--mask", "study/rs.dcm", "--roi", "Nodule"]
    assert "different patients" in refused("extract", "--image", "stranger", *mask)
    assert "drawn on another scan" in refused("extract", "--image", "mr", *mask)
    assert "no DICOM SEG or RTSTRUCT" in refused("extract", "--image", "mr", "--mask", "mr")


def test_a_mask_shifted_by_a_hundredth_of_a_voxel_is_resampled_and_not_waved_through(phantom):
    image, labels = phantom
    roi = labels.where(1)
    shifted = Volume(roi.voxels, replace(roi.grid, origin=tuple(np.add(roi.grid.origin, 0.009))), roi.start)
    alignment = align(shifted, image.grid)
    assert alignment.resampled
    assert alignment.roi.equals(roi)
