"""What outlasts a case: a worklist's edits, a saved scene, and exports."""

import csv
from pathlib import Path

import numpy as np
import pydicom
import slicer

from driver import add_volume, settle, wait_until
from expectations import LARGE_CENTRE
from hospital_checks import fill_in, open_outlines, open_with_panel
from panel_checks import data
from RadiomicsAssistSlicer import samples


def reopen(driver, name="scene.mrb"):
    path = driver.scratch / name
    assert slicer.util.saveScene(str(path))
    slicer.mrmlScene.Clear()
    driver.ui.modelSelector.setCurrentIndex(0)
    # So that the saved nodes get other IDs.
    add_volume(driver.phantom[0].cropped(driver.phantom[1].where(2).box), "Other")
    slicer.util.loadScene(str(path))
    settle()


def shown(driver, case_id):
    section = driver.panel.worklist
    wait_until(lambda: section.case and section.case.case_id == case_id and not driver.logic.is_busy)
    return driver.viewer.waterfall.prediction


def predictions(driver, folder):
    worklist, path = driver.logic.worklist, folder / "cases-review" / "predictions.csv"

    def written():
        return list(csv.DictReader(path.read_text().splitlines())) if path.exists() else []

    def expected():
        return [str(worklist.rows.get(case_id, {}).get("p_malignant", "")) for case_id in worklist.case_ids]

    wait_until(
        lambda: len(worklist.rows) == len(worklist.case_ids) and [r["p_malignant"] for r in written()] == expected()
    )
    return written()


def check_a_worklist_has_results_ready_and_keeps_a_corrected_outline(driver):
    ui, folder = driver.ui, driver.scratch / "worklist"
    driver.logic.call("phantom_cases", folder=str(folder))
    lines = (folder / "cases.csv").read_text().splitlines()[:3]
    (folder / "cases.csv").write_text("\n".join([*lines, "<b>=lost,phantoms/1-image.nrrd,absent.nrrd,,"]))
    originals = {path: path.read_bytes() for path in folder.rglob("*.*")}
    driver.panel.worklist.open(folder / "cases.csv")
    before = shown(driver, "phantom-1").probability
    assert float(predictions(driver, folder)[0]["p_malignant"]) == before
    assert [ui.worklistTable.item(row, 2).text() for row in range(3)] == ["malignant", "benign", "no result"]
    driver.picture("worklist")

    driver.paint(LARGE_CENTRE, "Erase")
    driver.press(ui.nextCaseButton)
    assert shown(driver, "phantom-2").predicted == "benign"
    assert len(slicer.util.getNodesByClass("vtkMRMLScalarVolumeNode")) == len(driver.table()) == 1
    driver.press(ui.previousCaseButton)
    after = shown(driver, "phantom-1").probability
    first, second, _ = predictions(driver, folder)
    assert before != after == float(first["p_malignant"])
    assert ((folder / "cases-review" / first["edited_outline"]).is_file(), second["edited_outline"]) == (True, "")
    assert {path: path.read_bytes() for path in originals} == originals

    # A case without an outline can be given one, and closing the scene at once loses nothing.
    ui.worklistTable.cellClicked(2, 0)
    assert shown(driver, "<b>=lost") is None
    assert "absent.nrrd" in ui.worklistLabel.text
    driver.press(ui.newLesionButton)
    driver.paint(LARGE_CENTRE, diameter=18)
    slicer.mrmlScene.Clear()
    driver.panel.worklist.open(folder / "cases.csv", place=2)
    painted = shown(driver, "<b>=lost")
    assert float(predictions(driver, folder)[2]["p_malignant"]) == painted.probability

    driver.load_phantom()
    reopen(driver, "worklist.mrb")
    wait_until(lambda: ui.positionLabel.text == "Case 3 of 3")
    ui.imageSelector.setCurrentNode(driver.panel.worklist.case.images["image"])
    settle()
    assert driver.viewer.waterfall.prediction == painted


def check_results_inputs_and_settings_survive_a_saved_scene_without_the_engine(driver):
    driver.load_phantom()
    slicer.mrmlScene.Clear()
    driver.use_model("pet-ct")
    inputs = driver.panel.inputs
    open_with_panel(driver, inputs.first, driver.hospital / "study" / "b")
    open_with_panel(driver, inputs.further[0].image, driver.hospital / "study" / "a")
    open_outlines(driver, driver.hospital / "study" / "rs.dcm")
    fill_in(driver)
    driver.panel.features.choose_params("pet")
    expected, values, model = driver.result().prediction, inputs.form.values, driver.panel.models.path
    driver.ui.whatIfButton.checked = True
    inputs.form.editors["age"].setText("30")
    with driver.engine_paused():
        reopen(driver)
        assert (driver.viewer.waterfall.prediction, driver.viewer.waterfall.notice) == (expected, "")
    assert (inputs.form.values, driver.panel.models.path, driver.ui.paramsSelector.currentData) == (
        values,
        model,
        "pet",
    )
    assert driver.result().prediction == expected

    driver.panel.exports.write_report(driver.scratch / "case.pdf")
    driver.panel.exports.write_dicom(driver.scratch / "dicom")
    driver.idle()
    assert (driver.scratch / "case.pdf").read_bytes().startswith(b"%PDF"), driver.ui.statusLabel.text
    written = {file.Modality: file for file in map(pydicom.dcmread, (driver.scratch / "dicom").iterdir())}
    assert sorted(written) == ["SEG", "SR"]
    assert written["SEG"].SegmentSequence[0].SegmentLabel.startswith("Nodule on ")


def check_a_saved_result_is_stale_if_its_case_changed_while_the_module_was_closed(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    before = driver.probability(driver.large)
    slicer.util.selectModule("Data")
    reopen(driver)
    image, node = slicer.util.getNode("Phantom (synthetic)"), slicer.util.getNode("Lesions")
    voxels = slicer.util.arrayFromSegmentBinaryLabelmap(node, driver.large, image)
    slicer.util.updateSegmentBinaryLabelmapFromArray(np.roll(voxels, 1), node, driver.large, image)
    slicer.util.saveScene(str(driver.scratch / "again.mrb"))
    slicer.util.loadScene(str(driver.scratch / "again.mrb"), {"clear": True})
    slicer.util.selectModule("RadiomicsAssist")
    driver.segmentation = slicer.util.getNode("Lesions")
    assert [row[2] for row in driver.table()] == ["benign", "stale"]
    assert f"The outline has changed. It was P(malignant) {before:.1%}" in driver.analysis(driver.large).message


def check_a_scene_of_format_1_opens_with_its_result(driver):
    slicer.util.loadScene(str(Path(__file__).parents[2] / "Engine" / "stored" / "phantom-format-1.mrb"))
    settle()
    [analysis] = driver.logic.analyses.by_segment.values()
    assert driver.viewer.waterfall.prediction == analysis.prediction
    assert round(analysis.prediction.probability, 3) == 0.893
    # A later release may bundle another model under the name.
    assert analysis.state.name == "CURRENT" or analysis.message.startswith("The model has changed. It was P(malignant)")


def check_a_worklist_of_real_pictures_follows_the_model_and_maps_a_zone(driver):
    folder, ui = data("mmotu", "OTU_2d"), driver.ui
    rows = [f"{number},{folder}/images/{number}.JPG,{folder}/annotations/{number}_binary.PNG" for number in (1, 2)]
    (cases := driver.scratch / "pictures.csv").write_text("\n".join(["case_id,image,mask", *rows]))
    driver.panel.worklist.open(cases, place=1)
    assert shown(driver, "2") is None, "the lung model takes no picture"
    ui.modelSelector.setCurrentText("ovarian-ultrasound")
    prediction = shown(driver, "2")
    wait_until(lambda: len(driver.logic.worklist.rows) == 2)
    assert driver.logic.worklist.rows["2"][f"p_{prediction.predicted}"] == prediction.probability
    driver.viewer.choose_feature("lesion.original_firstorder_Median")
    wait_until(lambda: driver.viewer.overlay.feature_map)
    green = slicer.app.layoutManager().sliceWidget("Green")
    assert len(driver.viewer.waterfall.sheet.by_class) == 8
    values = driver.viewer.overlay.feature_map.values
    roi = driver.logic.scene.roi(driver.panel.editor.chosen, ui.imageSelector.currentNodeID)
    centres = [
        one.grid.points(np.argwhere(inside)).mean(axis=0)
        for one, inside in ((values, np.isfinite(values.voxels)), (roi, roi.voxels))
    ]
    assert np.linalg.norm(np.subtract(*centres)) < 2
    assert (ui.imageSelector.currentNode().GetName(), green.visible) == ("2", False)
    driver.picture("ovarian")
    samples.load_phantom()
    settle()
    assert (green.visible, green.mrmlSliceNode().GetOrientation()) == (True, "Coronal")
