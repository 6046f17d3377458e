import shutil

import gdcm
import highdicom
import numpy as np
import pytest
import SimpleITK as sitk
from pydicom import uid

import dicom_files as dicom
from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.images.reading import read_image, read_scan
from RadiomicsAssistLib.images.volume import Grid, Volume
from reference import assert_same_features, data


def assert_same_volume(ours, theirs):
    assert np.array_equal(ours.voxels, theirs.voxels)
    assert ours.grid.affine == pytest.approx(theirs.grid.affine, abs=1e-5)


def itk_series(folder):
    return sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(folder), recursive=True))


@pytest.mark.parametrize("seed", range(6))
def test_shuffled_nested_oblique_slices_give_the_volume_that_itk_gives(tmp_path, seed):
    volume = dicom.random_volume(seed)
    files = dicom.slices_of(volume, slope=[1, 1, 0.5][seed % 3], intercept=[0, -1024, -1024.5][seed % 3])
    for number, file in enumerate(files):
        file.InstanceNumber = number * 5 % 7
    dicom.write(files, tmp_path, seed)
    (tmp_path / "README.txt").write_text("No image.")
    (tmp_path / "empty").touch()
    ours, theirs = read_image(tmp_path), read_image(itk_series(tmp_path))
    assert_same_volume(ours, volume)
    assert_same_volume(ours, theirs)
    assert ours.voxels.dtype.kind == theirs.voxels.dtype.kind


@pytest.mark.parametrize(
    "syntax",
    [
        "JPEGLosslessProcess14_1",
        "JPEGLSLossless",
        "JPEG2000Lossless",
        "RLELossless",
        "ImplicitVRLittleEndian",
        "ExplicitVRBigEndian",
    ],
)
def test_every_lossless_transfer_syntax_gives_the_same_voxels(tmp_path, syntax):
    volume = dicom.random_volume(0, (3, 96, 128))
    for number, file in enumerate(dicom.slices_of(volume)):
        file.save_as(path := tmp_path / f"{number}.dcm", enforce_file_format=True)
        reader, change, writer = gdcm.ImageReader(), gdcm.ImageChangeTransferSyntax(), gdcm.ImageWriter()
        reader.SetFileName(str(path))
        assert reader.Read()
        change.SetTransferSyntax(gdcm.TransferSyntax(getattr(gdcm.TransferSyntax, syntax)))
        change.SetInput(reader.GetImage())
        assert change.Change()
        writer.SetFileName(str(path))
        writer.SetFile(reader.GetFile())
        writer.SetImage(change.GetOutput())
        assert writer.Write()
    assert np.array_equal(read_image(tmp_path).voxels, volume.voxels)


def test_files_without_a_preamble(tmp_path):
    volume = dicom.random_volume(1)
    for number, file in enumerate(dicom.slices_of(volume)):
        del file.file_meta
        file.save_as(tmp_path / str(number), implicit_vr=True, little_endian=True)
    assert_same_volume(read_image(tmp_path), volume)


def test_bits_above_those_stored_are_no_part_of_a_value(tmp_path):
    volume = dicom.random_volume(1)
    files = dicom.slices_of(volume)
    for file, pixels in zip(files, volume.voxels, strict=True):
        file.BitsStored, file.HighBit, file.PixelData = 12, 11, (pixels & 0x0FFF | 0x2000).tobytes()
    assert_same_volume(read_image(dicom.write(files, tmp_path)), volume)


def test_a_multi_frame_file_gives_the_volume_of_its_slices(tmp_path):
    volume = dicom.random_volume(2)
    files = dicom.slices_of(volume, slope=np.arange(7) % 2 / 2 + 0.5, intercept=-1024)
    enhanced = highdicom.legacy.LegacyConvertedEnhancedCTImage(
        files[::-1], uid.generate_uid(), 1, uid.generate_uid(), 1
    )
    enhanced.save_as(tmp_path / "enhanced.dcm")
    assert_same_volume(read_image(tmp_path / "enhanced.dcm"), volume)
    assert read_scan(tmp_path).facts.unit == "HU"


def test_white_at_zero_is_turned_round_as_by_itk(tmp_path):
    file = dicom.ultrasound(np.arange(200, dtype=np.uint8).reshape(10, 20))
    file.PhotometricInterpretation = "MONOCHROME1"
    file.save_as(path := tmp_path / "a.dcm", enforce_file_format=True)
    assert np.array_equal(read_image(path).voxels, sitk.GetArrayFromImage(sitk.ReadImage(path)))


def test_several_series_are_listed_and_chosen_by_number_description_or_modality(hospital, refused, answer):
    assert "2 (CT Chest, 72 slices), 3 (PT PET AC, 36 slices)" in refused("extract", "--image", "study")
    assert "No series match '7'" in refused("extract", "--image", "study", "--series", 7)
    assert {read_scan("study", choice).facts.modality for choice in ("3", "pet ac", "PT")} == {"PT"}
    contents = answer("list", "study")
    assert [series["series"] for series in contents["series"]] == ["2", "3"]
    assert [roi["name"] for roi in contents["masks"][0]["rois"]] == ["Nodule", "Small é"]


def test_a_second_copy_of_the_files_changes_nothing(tmp_path):
    volume = dicom.random_volume(3)
    shutil.copytree(dicom.write(dicom.slices_of(volume), tmp_path / "a"), tmp_path / "copy of a")
    assert_same_volume(read_image(tmp_path), volume)


def test_a_localiser_in_the_series_is_not_stacked_with_it(tmp_path):
    volume = dicom.random_volume(3)
    files = dicom.slices_of(volume)
    files += dicom.slices_of(dicom.random_volume(4, (1, 20, 24)), SeriesInstanceUID=files[0].SeriesInstanceUID)
    with pytest.raises(Refusal, match=r"1.1 \(CT, 7 slices\), 1.2 \(CT, 1 image\)"):
        read_scan(dicom.write(files, tmp_path))
    assert_same_volume(read_scan(tmp_path, "1.1").volume, volume)


def test_the_volumes_of_a_4d_series_are_named_and_one_can_be_chosen(tmp_path):
    volume, series = dicom.random_volume(5), uid.generate_uid()
    brighter = Volume(volume.voxels + 5, volume.grid)
    files = [
        *dicom.slices_of(brighter, "MR", SeriesInstanceUID=series, DiffusionBValue=1000),
        *dicom.slices_of(volume, "MR", SeriesInstanceUID=series, DiffusionBValue=50),
    ]
    with pytest.raises(Refusal, match=r"4D.*1.1 \(MR, b-value 50.0, 7 slices\), 1.2 \(MR, b-value 1000.0"):
        read_scan(dicom.write(files, tmp_path))
    assert_same_volume(read_scan(tmp_path, "1.2").volume, brighter)
    for file in files:
        del file.DiffusionBValue
    with pytest.raises(Refusal, match=r"14 images at 7 position.*4D"):
        read_scan(dicom.write(files, tmp_path))


@pytest.mark.parametrize(
    ("heights", "shift", "cause"),
    [
        ([0, 2, 4, 8, 10, 12, 14], 0, r"1 slice\(s\) of the series are missing.*between 4.0 and 8.0 mm"),
        ([0, 6, 8, 10, 12, 16, 18], 0, r"3 slice\(s\) of the series are missing"),
        ([0, 2, 4, 6, 9, 12, 15], 0, "unevenly spaced, from 2 to 3 mm"),
        ([0, 2, 4, 6, 8, 10, 12], 0.7, "gantry tilt of 19 degrees"),
    ],
)
def test_slices_that_form_no_grid_are_named(tmp_path, heights, shift, cause):
    files = dicom.slices_of(Volume(np.zeros((7, 8, 8)), Grid((7, 8, 8), (2.0, 1.0, 1.0))))
    for place, (file, height) in enumerate(zip(files, heights, strict=True)):
        file.ImagePositionPatient = dicom.decimals([0, shift * place, height])
    with pytest.raises(Refusal, match=cause):
        read_scan(dicom.write(files, tmp_path))


def test_positions_rounded_to_a_tenth_of_a_millimetre_are_even(tmp_path):
    files = dicom.slices_of(Volume(np.zeros((41, 8, 8)), Grid((41, 8, 8), (0.625, 1.0, 1.0))))
    for file in files:
        file.ImagePositionPatient[2] = round(file.ImagePositionPatient[2], 1)
    assert read_image(dicom.write(files, tmp_path)).grid.spacing[0] == 0.625


@pytest.mark.parametrize("kept", [0.1, 0.25, 0.5, 0.99])
@pytest.mark.parametrize("size", [24, 128])
def test_a_cut_off_last_slice_is_never_just_left_out(tmp_path, kept, size):
    *files, last = dicom.slices_of(dicom.random_volume(0, (4, size, size)))
    last.save_as(path := dicom.write(files, tmp_path) / "last.dcm", enforce_file_format=True)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(Refusal, match=r"last\.dcm cannot be read"):
        read_scan(tmp_path)


def test_a_clip_a_4d_file_and_a_folder_without_images_are_named(tmp_path, refused):
    assert "holds no DICOM image" in refused("extract", "--image", tmp_path)
    dicom.write([dicom.ultrasound(np.zeros((5, 10, 20), np.uint8))], tmp_path)
    assert "clip over time" in refused("extract", "--image", tmp_path)
    for name in ("time.nii.gz", "time.nrrd"):
        sitk.WriteImage(sitk.JoinSeries([sitk.Image(4, 5, 6, sitk.sitkInt16)] * 3), tmp_path / name)
        assert "is 4D (4 x 5 x 6 x 3)" in refused("extract", "--image", tmp_path / name)


@pytest.mark.parametrize("params", [None, "mr"])
@pytest.mark.parametrize("scan", ["CT", "MR_T1", "IBSI"])
def test_a_real_case_has_the_same_features_as_dicom_nifti_and_nrrd(unpacked, tmp_path, scan, params):
    from RadiomicsAssistLib.images.label_files import write_labels
    from RadiomicsAssistLib.images.roi import read_roi

    folder = (
        data("ibsi1", "ct_phantom", "dicom") if scan == "IBSI" else unpacked("dicom-sts001", "STS_001.tar.xz") / scan
    )
    from_dicom, image = extract_features(folder, folder, params, roi="1"), itk_series(folder / "image")
    roi = read_roi(folder, "1", read_scan(folder))
    for suffix in (".nrrd", ".nii.gz"):
        sitk.WriteImage(image, tmp_path / f"image{suffix}")
        write_labels(roi, {}, tmp_path / f"mask{suffix}")
        assert_same_features(
            from_dicom, extract_features(tmp_path / f"image{suffix}", tmp_path / f"mask{suffix}", params), suffix
        )
