import csv

import numpy as np
import pytest
import SimpleITK as sitk

import dicom_files as dicom
from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.features.classes import uptake
from RadiomicsAssistLib.images.reading import read_image, read_scan
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Grid, Volume
from reference import assert_same_features, data

STATISTICS = {"featureClass": {"firstorder": ["Minimum", "Median", "Maximum"]}}


def suv_of(tmp_path, value=dicom.BQ_PER_SUV, tracer=(), **changes):
    volume = Volume(np.full((3, 4, 4), value), Grid((3, 4, 4), (2.0, 2.0, 2.0)))
    return read_image(
        dicom.write(dicom.slices_of(volume, "PT", **dicom.pet_tags(tracer, **changes)), tmp_path)
    ).voxels.mean()


def test_the_seventeen_reference_objects(unpacked):
    with data("suv-dro", "DRO_list.csv").open(encoding="utf-8") as file:
        names = [row["ID"] for row in csv.DictReader(file)]
    assert len(names) == 17
    for number, name in enumerate(names):
        folder = unpacked("suv-dro", "DRO.tar.xz") / name
        mask = folder / ("RS" if number % 2 else "mask/DRO_mask.nii.gz")
        # DRO_2_3 stores 0.05, 0.26 and 1.05, rounded down to steps that are each 0.038 in body-weight SUV.
        tolerance = 0.038 if name == "DRO_2_3" else 0.005
        values = list(extract_features(folder / "PT", mask, STATISTICS).values())
        assert values == pytest.approx([0.2, 1, 4], abs=tolerance), name


def test_a_real_pet_from_dicom_has_the_features_of_ibsis_own_conversion(unpacked):
    folder, converted = unpacked("dicom-sts001", "STS_001.tar.xz") / "FDG_PET", data("sts-sarcoma", "STS_001")
    ours = extract_features(folder, folder, "pet", roi="GTV_Mass")
    assert ours["original_suv_SUVmax"] == pytest.approx(7.9107, abs=1e-4)
    theirs = extract_features(converted / "PET_image.nii.gz", converted / "PET_mask.nii.gz", "pet", unit="SUV")
    for name in (name for name in theirs if name.startswith(("original_suv", "original_shape", "original_firstorder"))):
        assert ours[name] == pytest.approx(theirs[name], rel=1e-3), name


@pytest.mark.parametrize(
    ("tracer", "changes"),
    [
        ({}, {}),
        ({"RadionuclideTotalDose": 280}, {"PatientWeight": 70000}),
        ({"RadiopharmaceuticalStartDateTime": "19991231100000+0100", "RadiopharmaceuticalStartTime": None}, {}),
        ({"RadiopharmaceuticalStartTime": "230000"}, {"SeriesTime": "005000", "AcquisitionTime": "005000"}),
        ({}, {"AcquisitionTime": "115500", "SeriesTime": "000000", "FrameReferenceTime": 300000, "Manufacturer": "GE"}),
        ({"RadionuclideTotalDose": 140e6}, {"DecayCorrection": "ADMIN"}),
        ({"RadionuclideHalfLife": 3 * 86400, "RadiopharmaceuticalStartDateTime": "20191229115000"}, {}),
    ],
    ids=["plain", "MBq and grams", "shifted date", "midnight", "series time wiped", "to injection", "three days"],
)
def test_ways_of_stating_one_injection(tmp_path, tracer, changes):
    assert suv_of(tmp_path, tracer=tracer, **changes) == pytest.approx(1)


def test_a_pet_that_is_in_suv_already_is_not_converted_again(tmp_path):
    assert suv_of(tmp_path, 3, Units="GML", PatientWeight=None) == 3


@pytest.mark.parametrize(
    ("tracer", "changes", "cause"),
    [
        ({}, {"PatientWeight": None}, r"weight \(PatientWeight\) is missing"),
        ({}, {"PatientWeight": 0}, r"weight \(PatientWeight\) is missing"),
        ({"RadionuclideTotalDose": None}, {}, r"dose \(RadionuclideTotalDose\) is missing"),
        ({}, {"RadiopharmaceuticalInformationSequence": []}, "dose .* is missing"),
        ({"RadionuclideTotalDose": 10}, {}, "implausible in Bq and in MBq"),
        ({"RadionuclideHalfLife": None}, {}, "half-life"),
        ({"RadiopharmaceuticalStartTime": None}, {}, "time of injection"),
        ({"RadiopharmaceuticalStartTime": "130000"}, {}, "injection at 13:00 is -1.2 hours before"),
        ({"RadionuclideHalfLife": 3 * 86400}, {}, "date of injection"),
        ({}, {"Units": "PROPCNTS"}, "no calibration"),
        ({}, {"CorrectedImage": ["DECY", "SCAT"]}, "not corrected for attenuation"),
        ({}, {"Units": "GML", "SUVType": "LBM"}, "height"),
    ],
)
def test_what_keeps_a_pet_from_suv_is_named(tmp_path, tracer, changes, cause):
    with pytest.raises(Refusal, match=cause):
        suv_of(tmp_path, tracer=tracer, **changes)
    assert (read_scan(tmp_path, unit="stored").volume.voxels == dicom.BQ_PER_SUV).all()


def test_dicom_and_a_declared_file_agree_and_declaring_dicom_does_not_convert_twice(hospital):
    expected = extract_features("suv.nrrd", "nodule.nrrd", unit="suv")
    assert [name for name in expected if "_suv_" in name] == [
        f"original_suv_{n}" for n in ("SUVmax", "SUVmean", "SUVpeak", "MTV", "TLG")
    ]
    for unit in (None, "SUV"):
        assert_same_features(extract_features("study/b", "nodule.nrrd", unit=unit), expected)
    assert not any("_suv_" in name for name in extract_features("suv.nrrd", "nodule.nrrd"))


@pytest.mark.parametrize("scale", [dicom.BQ_PER_SUV, 1 / dicom.BQ_PER_SUV, -50], ids=["never", "twice", "negative"])
def test_implausible_suv_is_refused(hospital, scale):
    with pytest.raises(Refusal, match="implausible as SUV"):
        extract_features(sitk.ReadImage("suv.nrrd") * scale, "nodule.nrrd", unit="SUV")


def test_uptake_is_measured_before_any_preprocessing(hospital):
    plain, prepared = (extract_features("study/b", "nodule.nrrd", params) for params in (None, "mr"))
    assert all(prepared[name] == value for name, value in plain.items() if "_suv_" in name)
    assert plain["original_suv_MTV"] == pytest.approx(plain["original_shape_VoxelVolume"] / 1000)
    assert plain["original_suv_TLG"] == pytest.approx(plain["original_suv_MTV"] * plain["original_firstorder_Mean"])


@pytest.mark.parametrize("seed", range(5))
def test_the_peak_is_the_highest_mean_of_a_millilitre(seed):
    random = np.random.default_rng(seed)
    grid = Grid((7, 9, 8), tuple(random.uniform(1.5, 7, 3)))
    image, roi = Volume(random.random(grid.shape), grid), Volume(random.random(grid.shape) > 0.97, grid).trimmed()
    points = np.argwhere(np.ones(grid.shape)) * grid.spacing
    centres = (np.argwhere(roi.voxels) + roi.start) * grid.spacing
    means = [image.voxels.ravel()[np.linalg.norm(points - centre, axis=1) <= 6.2035].mean() for centre in centres]
    assert uptake.compute(image, roi, ["SUVpeak"])["SUVpeak"] == pytest.approx(max(means))


def test_the_peak_is_ibsis_global_intensity_peak():
    image, mask = (next(data("ibsi1", "digital_phantom").rglob(f"{name}.nii.gz")) for name in ("phantom", "mask"))
    assert uptake.compute(read_image(image), read_roi(mask), ["SUVpeak"])["SUVpeak"] == pytest.approx(3.10, abs=0.005)
