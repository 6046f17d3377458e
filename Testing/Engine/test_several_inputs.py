import numpy as np
import pytest
import SimpleITK as sitk

import dicom_files as dicom
from hospital import expected_probability, mr_move, write_model
from RadiomicsAssistLib import Refusal, extract_features
from RadiomicsAssistLib.images.alignment import align
from RadiomicsAssistLib.images.reading import read_image, read_scan
from RadiomicsAssistLib.images.registration import register
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.models.model import load_model
from segmenters import dice

CLINICAL = ["--clinical", "age=70", "--clinical", "ca-125=12,5", "--clinical", "Smoker=Y"]
VALUES = {"age": 70, "CA-125": 12.5, "smoker": 1}
PET_CT = ["predict", "--model", "pet-ct.ramodel", *CLINICAL]


def named(prefix, features):
    return {f"{prefix}_{name}": value for name, value in features.items()}


@pytest.mark.parametrize(
    "case",
    [
        "--image PET=study --image ct=study --mask study --roi Nodule",
        "--image study/b --image CT=ct.nrrd --mask CT=nodule.nrrd",
        "--image PET=suv.nrrd --image CT=ct.nrrd --mask nodule.nrrd --unit SUV",
    ],
)
def test_one_roi_carries_over_and_each_input_gives_its_own_features(hospital, answer, case):
    features = named("PET", extract_features("suv.nrrd", "nodule.nrrd", unit="SUV"))
    features |= named("CT", extract_features("ct.nrrd", "nodule.nrrd")) | VALUES
    result = answer(*PET_CT, *case.split())
    assert result["probabilities"]["yes"] == pytest.approx(expected_probability("pet-ct", features), abs=1e-6)
    assert result["baseline"] + sum(c["shap"] for c in result["contributions"]) == pytest.approx(
        result["probabilities"]["yes"]
    )
    shown = {c["label"]: (c["unit"], c["choice"]) for c in result["contributions"]}
    assert (shown["PET: SUVmax"], shown["Age"], shown["Smoker"]) == (("", ""), ("years", ""), ("", "yes"))


@pytest.mark.parametrize(
    ("case", "cause"),
    [
        ("--image PET=study/a --image CT=study/b", "PET: The image is CT, but PT is needed"),
        ("--image PET=stranger --image CT=study", "PET and CT are of different patients"),
        ("--image PET=weightless --image CT=study", "PET: The PET cannot be converted to SUV: the patient's weight"),
        ("--image PET=study --image CT=study --unit stored", "values are stored, but SUV is needed"),
        ("--image PET=suv.nrrd --image CT=study", "If it is in SUV, declare that with --unit SUV"),
        ("--image PET=activity.nrrd --image CT=study --unit SUV", "implausible as SUV"),
        ("--image PET=study --image CT=suv.nrrd", "CT: CT is needed, but the image has no value below"),
        ("--image PET=study --image CT=study --unit CT=SUV", "The image is CT, so its values are not in SUV"),
        ("--image PET=study --image CT=gap", "CT: 1 slice(s) of the series are missing"),
        ("--image PET=study", "The input 'CT' is missing"),
        ("--image PET=study --image MR=mr", "There is no input 'MR'. The inputs are PET, CT"),
        ("--image study/b --image study/a", "--image is given twice"),
        ("--image PET=study --image CT=study --clinical age=7", "Age is 7, outside its range of 18 to 110 years"),
        ("--image PET=study --image CT=study --clinical age=", "Age is missing"),
        ("--image PET=study --image CT=study --clinical smoker=former", "Give one of no, yes"),
        ("--image PET=study --image CT=study --clinical sex=F", "the fields are: age, CA-125, smoker"),
    ],
)
def test_a_case_that_is_not_the_models_is_refused(hospital, refused, case, cause):
    assert cause in refused(*PET_CT, "--mask", "nodule.nrrd", *case.split())


def test_the_lung_model_refuses_mr_and_takes_the_ct_of_a_study(hospital, refused, answer):
    lung = ["predict", "--model", "lung-nodule-ct"]
    assert "The image is MR, but CT is needed" in refused(*lung, "--image", "mr", "--mask", "nodule-on-mr.nrrd")
    from_dicom = answer(*lung, "--image", "study", "--mask", "study/rs.dcm", "--roi", "nodule")
    assert from_dicom["probabilities"] == answer(*lung, "--image", "ct.nrrd", "--mask", "nodule.nrrd")["probabilities"]


def test_an_image_in_another_frame_needs_its_own_roi_or_registration(hospital, answer, refused):
    case = ["predict", "--model", "ct-mr.ramodel", "--image", "CT=study", "--image", "MR=mr", "--mask", "nodule.nrrd"]
    assert "MR does not share its coordinates" in refused(*case)
    own, registered = answer(*case, "--mask", "MR=nodule-on-mr.nrrd"), answer(*case, "--register")
    features = named("CT", extract_features("ct.nrrd", "nodule.nrrd")) | named(
        "MR", extract_features("mr", "nodule-on-mr.nrrd")
    )
    assert own["probabilities"]["yes"] == pytest.approx(expected_probability("ct-mr", features), abs=1e-6)
    assert registered["probabilities"] == pytest.approx(own["probabilities"], abs=0.02)
    assert "MR: Registration moved the ROI by" in registered["warnings"][0]


def test_registration_finds_a_known_move_and_always_the_same(hospital):
    ct, mr = read_image("ct.nrrd"), read_image("mr")
    found, corners = register(ct, mr), np.column_stack([ct.grid.points(ct.box.corners()), np.ones(8)])
    assert np.linalg.norm(corners @ (found - mr_move()).T, axis=1).max() < 1
    assert np.array_equal(found, register(ct, mr))


def test_registration_of_a_real_t1_and_t2_puts_the_outlines_on_each_other(unpacked):
    folder = unpacked("dicom-sts001", "STS_001.tar.xz")
    t1, t2 = (read_scan(folder / name) for name in ("MR_T1", "MR_T2"))
    roi, expected = read_roi(folder / "MR_T1", "GTV_Mass", t1), read_roi(folder / "MR_T2", "GTV_Mass", t2)
    moved = align(roi.moved(register(t1.volume.moved(mr_move()), t2.volume) @ mr_move()), t2.volume.grid).roi
    assert dice(*(one.padded_to(t2.volume.box, bool) for one in (moved, expected))) > 0.98


def test_whole_image_and_clinical_models_need_no_mask(hospital, answer):
    result = answer("predict", "--model", "clinical.ramodel", *CLINICAL)
    assert result["probabilities"]["yes"] == pytest.approx(expected_probability("clinical", VALUES), abs=1e-6)
    expected = expected_probability("whole", {"original_firstorder_Mean": read_image("suv.nrrd").voxels.mean()})
    for mask in ([], ["--mask", "nodule.nrrd"]):
        result = answer("predict", "--model", "whole.ramodel", "--image", "suv.nrrd", *mask)
        assert (result["probabilities"]["yes"], result["warnings"]) == (pytest.approx(expected, abs=1e-6), [])


def test_a_model_that_names_a_segmenter_outlines_the_ct_and_measures_the_pet(hospital, answer, refused, save):
    bone = save(sitk.ReadImage("coarse-ct.nrrd") >= 300, "bone.nrrd")
    marrow = ["predict", "--model", "marrow.ramodel", "--image", "PET=study"]
    automatic = answer(*marrow, "--image", "CT=coarse-ct.nrrd")
    assert automatic["probabilities"] == answer(*marrow, "--mask", bone)["probabilities"]
    assert "the segmenter needs the image CT" in refused(*marrow)


def test_a_protocol_names_inputs_and_a_segmenter_for_extract(hospital, answer, tmp_path):
    (tmp_path / "first.yaml").write_text("featureClass: {firstorder: [Minimum]}")
    (tmp_path / "protocol.yaml").write_text(
        f"""
        inputs:
          CT: {{modality: CT, params: first.yaml}}
          FDG_PET: {{modality: PET, unit: SUV, params: {{featureClass: {{suv: [SUVmean]}}}}}}
        outline: {{segmenter: {hospital / "thresholds"}, segments: [bone, tissue]}}
        """,
        encoding="utf-8",
    )
    result = answer(
        "extract", "--protocol", tmp_path / "protocol.yaml", "--image", "coarse-ct.nrrd", "--image", "fdg-pet=study"
    )
    assert list(result["features"]) == ["CT_original_firstorder_Minimum", "FDG_PET_original_suv_SUVmean"]
    assert result["features"]["CT_original_firstorder_Minimum"] == min(
        value for value in read_image("coarse-ct.nrrd").voxels.ravel() if value >= -300
    )
    assert result["provenance"]["FDG_PET"]["intensity_unit"] == "SUV"


def test_segment_writes_labels_on_the_inputs_grid_under_their_names(hospital, answer, refused, tmp_path):
    segment, ct = (
        ["segment", "--model", "thresholds", "--image", tmp_path, "--series", "CT"],
        read_image("coarse-ct.nrrd"),
    )
    dicom.write(dicom.slices_of(ct) + dicom.slices_of(ct, "MR"), tmp_path)
    result = answer(*segment, "--out", tmp_path / "all.nrrd")
    assert [(s["label"], s["name"]) for s in result["segments"]] == [(1, "bone"), (2, "tissue")]
    labels = read_image(tmp_path / "all.nrrd")
    assert labels.grid.affine == pytest.approx(ct.grid.affine)
    assert np.array_equal(labels.voxels == 1, ct.voxels >= 300)
    assert read_roi(tmp_path / "all.nrrd", "bone").voxels.sum() == (ct.voxels >= 300).sum()
    answer(*segment, "--roi", "tissue+bone", "--out", tmp_path / "merged.nii.gz")
    assert np.array_equal(read_image(tmp_path / "merged.nii.gz").voxels, ct.voxels >= -300)
    assert "no segment 'liver'" in refused(*segment, "--roi", "liver", "--out", tmp_path / "x.nrrd")
    assert "is one of the inputs" in refused(
        "segment", "--model", "thresholds", "--image", "ct.nrrd", "--out", "ct.nrrd"
    )


@pytest.mark.parametrize(
    ("intake", "feature"),
    [
        ({}, "age"),
        ({"inputs": {"A": {}, "B": {}}}, "original_glcm_Id"),
        ({"inputs": {"A": {}, "B": {}}}, "C_original_glcm_Id"),
        ({"inputs": {"A": {}, "a": {}}}, "A_original_glcm_Id"),
        ({"inputs": {"../A": {}}}, "original_glcm_Id"),
        ({"inputs": {"A": {"region": "none"}}}, "original_glcm_Id"),
        ({"inputs": {"A": {}}, "outline": {"segmenter": "x", "inputs": ["B"]}}, "original_glcm_Id"),
        ({"clinical": {"age": {"minimum": 5, "maximum": 1}}}, "age"),
        ({"clinical": {"age": {"maximun": 1}}}, "age"),
    ],
)
def test_a_model_whose_inputs_make_no_sense_is_damaged(tmp_path, intake, feature):
    with pytest.raises(Refusal, match="is damaged"):
        load_model(write_model(tmp_path / "m.ramodel", intake, {feature: (0, 1)}))


def test_a_click_on_the_command_line_outlines_a_nodule_and_an_oversized_box_is_refused(
    hospital, answer, refused, tmp_path
):
    segment = ["segment", "--model", "lung-nodule-outline", "--image", "ct.nrrd", "--out", tmp_path / "nodule.nii.gz"]
    answer(*segment, "--point", "-60,-8,0.4")
    assert dice(read_image(tmp_path / "nodule.nii.gz").voxels > 0, read_image("nodule.nrrd").voxels > 0) > 0.8
    assert "takes up to 90 mm" in refused(*segment, "--box", "-110,-60,0,-10,40,0")
