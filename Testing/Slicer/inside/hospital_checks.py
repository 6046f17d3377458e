"""Cases as hospitals have them: the panel gives what the command line gives."""

import os
import shutil
import tarfile
from pathlib import Path

import numpy as np
import slicer
from DICOMLib import DICOMUtils

from driver import Skipped, settle, wait_until
from expectations import LARGE_CENTRE, SMALL_CENTRE

CLINICAL = {"age": "70", "CA-125": "12,5", "smoker": "yes"}
CLINICAL_ARGUMENTS = [f"--clinical={name}={value}" for name, value in CLINICAL.items()]


def fill_in(driver):
    for name, editor in driver.panel.inputs.form.editors.items():
        editor.setCurrentText(CLINICAL[name]) if name == "smoker" else editor.setText(CLINICAL[name])


def open_with_panel(driver, row, path):
    row.open(path)
    driver.idle()
    return row.node


def open_outlines(driver, path):
    driver.panel.open_outlines(path)
    driver.idle()
    driver.segmentation = driver.ui.segmentationSelector.currentNode()


def load_with_dicom_module(driver, folder):
    if not slicer.dicomDatabase.isOpen or not slicer.dicomDatabase.databaseFilename.startswith(str(driver.scratch)):
        DICOMUtils.openTemporaryDatabase(str(driver.scratch / "database"))
    DICOMUtils.importDicom(str(folder))
    file = next(
        str(path) for path in folder.rglob("*") if path.is_file() and str(path) in slicer.dicomDatabase.allFiles()
    )
    return slicer.mrmlScene.GetNodeByID(DICOMUtils.loadSeriesByUID([slicer.dicomDatabase.seriesForFile(file)])[0])


def choose_pet_and_ct(driver, pet, ct):
    driver.ui.imageSelector.setCurrentNode(pet)
    driver.panel.inputs.further[0].image.selector.setCurrentNode(ct)
    outlines = slicer.util.loadSegmentation(str(driver.hospital / "nodule.nrrd"))
    driver.ui.segmentationSelector.setCurrentNode(outlines)
    fill_in(driver)


def expected_of_pet_ct(driver, cache={}):  # noqa: B006
    if not cache:
        study = driver.hospital / "study"
        case = ["--image", f"PET={study}", "--image", f"CT={study}", "--mask", study, "--roi", "Nodule"]
        cache |= driver.command_line(
            "predict", "--model", driver.hospital / "pet-ct.ramodel", *case, *CLINICAL_ARGUMENTS
        )
    return cache["probabilities"]["yes"]


def assert_probability(driver, expected, tolerance=1e-6):
    analysis = driver.result()
    assert analysis.state.name == "CURRENT", analysis.message
    assert abs(analysis.prediction.probability - expected) <= tolerance, (analysis.prediction.probability, expected)


def declare(row, unit):
    row.unit.setCurrentIndex(index := row.unit.findData(unit))
    row.unit.activated(index)


def check_a_study_and_its_rtstruct_opened_in_the_panel_give_the_command_lines_result(driver):
    driver.use_model("pet-ct")
    inputs = driver.panel.inputs
    for row, summary in (
        (inputs.first, "3 (PT PET AC, 36 slices)"),
        (inputs.further[0].image, "2 (CT Chest, 72 slices)"),
    ):
        open_with_panel(driver, row, driver.hospital / "study")
        assert summary in row.series_dialog.comboBoxItems()
        row.series_dialog.setTextValue(summary)
        row.series_dialog.accept()
        driver.idle()
    assert [node.GetName() for node in inputs.images.values()] == ["PT PET AC (SUV)", "CT Chest"]
    open_outlines(driver, driver.hospital / "study" / "rs.dcm")
    assert "Age is missing" in driver.result().message
    fill_in(driver)
    assert_probability(driver, expected_of_pet_ct(driver))
    driver.picture("pet-ct")

    inputs.form.editors["age"].setText("71")
    assert "clinical value has changed" in next(iter(driver.logic.analyses.by_segment.values())).message
    slicer.mrmlScene.Clear()
    assert set(inputs.form.values.values()) == {""}


def check_pet_from_slicers_dicom_module_becomes_suv_exactly_once(driver):
    driver.use_model("pet-ct")
    pet, ct = (load_with_dicom_module(driver, driver.hospital / "study" / name) for name in "ba")
    choose_pet_and_ct(driver, pet, ct)
    activity = slicer.util.arrayFromVolume(pet).copy()
    assert activity.max() > 10_000
    assert_probability(driver, expected_of_pet_ct(driver))
    # As Slicer's PET extension converts it.
    slicer.util.updateVolumeFromArray(pet, activity / 2000)
    assert_probability(driver, expected_of_pet_ct(driver))
    slicer.util.updateVolumeFromArray(pet, activity / 3)
    assert "values have been changed" in driver.result().message
    declare(driver.panel.inputs.first, "SUV")
    assert "implausible as SUV" in driver.result().message


def check_a_file_without_units_needs_them_declared(driver):
    driver.use_model("pet-ct")
    choose_pet_and_ct(
        driver, *(slicer.util.loadVolume(str(driver.hospital / name)) for name in ("suv.nrrd", "ct.nrrd"))
    )
    assert "declare that" in driver.result().message
    declare(driver.panel.inputs.first, "SUV")
    assert_probability(driver, expected_of_pet_ct(driver))


def check_wrong_images_are_refused_and_another_patient_clears_the_form(driver):
    driver.use_model("pet-ct")
    inputs = driver.panel.inputs
    pet, ct, stranger = (
        load_with_dicom_module(driver, driver.hospital / name) for name in ("study/b", "study/a", "stranger")
    )
    choose_pet_and_ct(driver, ct, pet)
    assert "PET: The image is CT, but PT is needed" in driver.result().message
    inputs.first.selector.setCurrentNode(pet)
    assert inputs.form.values == CLINICAL, "it is the same patient"
    inputs.first.selector.setCurrentNode(stranger)
    assert (set(inputs.form.values.values()), list(inputs.images)) == ({""}, ["PET"])
    inputs.further[0].image.selector.setCurrentNode(ct)
    fill_in(driver)
    driver.logic.analyses.keep_only(lambda key: False)
    driver.ui.segmentationSelector.setCurrentNode(slicer.util.getNodesByClass("vtkMRMLSegmentationNode")[0])
    assert "different patients" in driver.result().message


def check_a_series_with_a_gap_is_refused_although_slicer_stacks_it(driver):
    driver.use_model("whole")
    first = next(path for path in (driver.hospital / "gap").iterdir() if path.is_file())
    (flat := driver.scratch / "flat").mkdir()
    for path in (driver.hospital / "gap").rglob("0-*"):
        shutil.copy(path, flat / f"{path.name}.dcm")
    image = slicer.util.loadVolume(str(flat / f"{first.name}.dcm"), {"singleFile": False})
    assert image.GetImageData().GetDimensions()[2] == 13
    driver.ui.imageSelector.setCurrentNode(image)
    assert "1 slice(s) of the series are missing" in driver.result().message


def check_an_image_in_another_frame_takes_its_own_outline_or_registration(driver):
    driver.use_model("ct-mr")
    inputs, folder = driver.panel.inputs, driver.hospital
    case = ["--image", f"CT={folder / 'study'}", "--image", f"MR={folder / 'mr'}", "--mask", folder / "nodule.nrrd"]
    expected = driver.command_line(
        "predict", "--model", folder / "ct-mr.ramodel", *case, "--mask", f"MR={folder}/nodule-on-mr.nrrd"
    )
    open_with_panel(driver, inputs.first, folder / "study" / "a")
    open_with_panel(driver, inputs.further[0].image, folder / "mr")
    open_outlines(driver, folder / "nodule.nrrd")
    assert "MR does not share its coordinates" in driver.result().message
    inputs.further[0].outlines.setCurrentNode(slicer.util.loadSegmentation(str(folder / "nodule-on-mr.nrrd")))
    assert_probability(driver, expected["probabilities"]["yes"])
    inputs.further[0].outlines.setCurrentNode(None)
    driver.press(driver.ui.registerButton)
    driver.idle()
    assert "Moved MR onto CT" in driver.ui.statusLabel.text
    assert_probability(driver, expected["probabilities"]["yes"], tolerance=0.02)


def check_a_picture_loaded_by_slicer_gives_the_command_lines_prediction(driver):
    for name, mask in (
        ("picture-300.jpg", "outline.png"),
        ("picture-72.png", "outline.tif"),
        ("ultrasound/0-0000", ""),
    ):
        slicer.mrmlScene.Clear()
        driver.use_model("pixels")
        picture, outline = driver.hospital / name, driver.hospital / (mask or "outline.png")
        expected = driver.command_line(
            "predict", "--model", driver.hospital / "pixels.ramodel", "--image", picture, "--mask", outline
        )
        image = (
            slicer.util.loadVolume(str(picture), {"singleFile": True})
            if mask
            else slicer.util.loadVolume(
                str(shutil.copy(picture, driver.scratch / "ultrasound.dcm")), {"singleFile": True}
            )
        )
        assert image.GetImageData().GetNumberOfScalarComponents() == 3
        driver.ui.imageSelector.setCurrentNode(image)
        if mask:
            labels = slicer.util.loadLabelVolume(str(outline), {"singleFile": True})
            node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
            slicer.modules.segmentations.logic().ImportLabelmapToSegmentationNode(labels, node)
            driver.ui.segmentationSelector.setCurrentNode(node)
        else:
            open_outlines(driver, outline)
        assert_probability(driver, expected["probabilities"]["yes"], tolerance=0)
        assert "px" in {contribution.unit for contribution in driver.result().prediction.contributions}


def check_whole_image_and_clinical_models_need_no_outline(driver):
    driver.use_model("clinical")
    assert not any(
        widget.visible for widget in (driver.ui.imageRow, driver.ui.segmentationRow, driver.ui.segmentEditor)
    )
    fill_in(driver)
    assert_probability(driver, 1 / (1 + np.exp(-(0.3 - 0.225 + 0.5))))
    assert driver.table() == [["Whole case", "64.0%", "yes"]]
    driver.picture("clinical")
    image = slicer.util.loadVolume(str(driver.hospital / "ct.nrrd"))
    assert set(driver.panel.inputs.form.values.values()) == {""}
    driver.use_model("whole")
    driver.ui.imageSelector.setCurrentNode(image)
    assert_probability(driver, 1 / (1 + np.exp(-0.002 * (slicer.util.arrayFromVolume(image).mean() + 500))))
    assert driver.viewer.waterfall.prediction


def check_one_click_goes_from_the_scans_to_an_editable_outline_and_a_probability(driver):
    driver.use_model("marrow")
    inputs = driver.panel.inputs
    pet, ct = (slicer.util.loadVolume(str(driver.hospital / name)) for name in ("suv.nrrd", "coarse-ct.nrrd"))
    inputs.first.selector.setCurrentNode(pet)
    inputs.further[0].image.selector.setCurrentNode(ct)
    declare(inputs.first, "SUV")
    settle()
    assert driver.ui.analyzeButton.text == "Outline and analyze"
    case = ["--image", driver.hospital / "suv.nrrd", "--unit", "SUV", "--image", f"CT={driver.hospital}/coarse-ct.nrrd"]
    assert_probability(
        driver,
        driver.command_line("predict", "--model", driver.hospital / "marrow.ramodel", *case)["probabilities"]["yes"],
    )
    node, segment_id = driver.editor.segmentationNode(), driver.editor.currentSegmentID()
    assert node.GetSegmentation().GetSegment(segment_id).GetName() == "spine"
    voxels = slicer.util.arrayFromSegmentBinaryLabelmap(node, segment_id, ct)
    assert np.array_equal(voxels > 0, slicer.util.arrayFromVolume(ct) >= 300)
    driver.paint((0, -52, 0), "Erase")
    assert 0 < slicer.util.arrayFromSegmentBinaryLabelmap(node, segment_id, ct).sum() < voxels.sum()
    assert driver.table()[0][2] == "stale"


def check_any_segmenter_folder_gives_named_segments(driver):
    driver.ui.imageSelector.setCurrentNode(slicer.util.loadVolume(str(driver.hospital / "coarse-ct.nrrd")))
    driver.panel.outlining.choose(str(driver.hospital / "thresholds"))
    driver.press(driver.ui.outlineButton)
    driver.idle()
    segments = driver.editor.segmentationNode().GetSegmentation()
    assert [segments.GetSegment(key).GetName() for key in segments.GetSegmentIDs()] == ["bone", "tissue"]
    driver.panel.outlining.choose("hips-and-spine-v1.2.0")
    settle()
    assert driver.ui.outlineButton.text in ("Download", "Outline")
    driver.panel.outlining.choose("lung-nodule-outline")


def check_a_click_or_a_box_outlines_a_nodule_and_analyses_it(driver):
    driver.load_phantom()
    truth = slicer.util.arrayFromSegmentBinaryLabelmap(driver.segmentation, driver.large, driver.image) > 0
    slicer.mrmlScene.RemoveNode(driver.segmentation)
    box = np.add(SMALL_CENTRE, [[7, 7, 0], [-7, -7, 0]])
    for gesture in ((LARGE_CENTRE, LARGE_CENTRE), box):
        driver.press(driver.ui.outlineButton)
        settle(0.2)
        assert "Click the lesion" in driver.ui.statusLabel.text
        driver.drag(*gesture)
        driver.idle()
    assert [row[2] for row in driver.table()] == ["malignant", "benign"], driver.ui.statusLabel.text
    node = driver.editor.segmentationNode()
    found = (
        slicer.util.arrayFromSegmentBinaryLabelmap(node, node.GetSegmentation().GetNthSegmentID(0), driver.image) > 0
    )
    assert 2 * (found & truth).sum() / (found.sum() + truth.sum()) > 0.75
    driver.picture("picked")


def check_a_real_pet_and_its_rtstruct_give_the_known_suvmax_in_the_feature_table(driver):
    if not (archive := Path(os.environ["RADIOMICS_ASSIST_DATA"], "dicom-sts001", "STS_001.tar.xz")).exists():
        raise Skipped("dicom-sts001 is absent")
    with tarfile.open(archive) as files:
        files.extractall(driver.scratch, filter="data")
    pet = load_with_dicom_module(driver, driver.scratch / "FDG_PET" / "image")
    driver.ui.imageSelector.setCurrentNode(pet)
    open_outlines(driver, driver.scratch / "FDG_PET" / "mask" / "1-1.dcm")
    # As outlines from elsewhere would be, though Slicer has warped the PET by the rounding of its positions.
    assert pet.GetParentTransformNode().IsA("vtkMRMLGridTransformNode")
    driver.segmentation.SetAndObserveTransformNodeID(None)
    driver.ui.featuresBox.collapsed = False
    driver.ui.paramsSelector.setCurrentIndex(driver.ui.paramsSelector.findData("pet"))
    driver.press(driver.ui.extractButton)
    wait_until(lambda: not driver.logic.is_busy)
    table = driver.logic.feature_table.GetTable()
    names, values = table.GetColumn(0), table.GetColumnByName("GTV_Mass")
    features = {names.GetValue(row): values.GetValue(row) for row in range(table.GetNumberOfRows())}
    assert round(features["original_suv_SUVmax"], 2) == 7.91
    folder = driver.scratch / "FDG_PET"
    expected = driver.command_line(
        "extract", "--image", folder, "--mask", folder, "--roi", "GTV_Mass", "--params", "pet"
    )
    assert np.allclose(list(features.values()), list(expected["features"].values()), rtol=1e-9)
    driver.ui.featuresBox.collapsed = True
