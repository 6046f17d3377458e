"""The Study tab's form, and the reading window under real keys and a real mouse."""

import json

import numpy as np
import qt
import slicer

from driver import settle, wait_until
from RadiomicsAssistLib.study.journal import Journal
from reader import ScriptedReader, screenshot, study_panel, table_of


def finish(driver):
    wait_until(lambda: not driver.logic.coordination.is_running)
    return study_panel().ui.studyStatus.text


def tick(selector, *texts):
    for text in texts:
        selector.setCheckState(selector.model().index(selector.findText(text), 0), qt.Qt.Checked)


def fill_in_form(driver, model, header, cells):
    """Four copies of one case of the synthetic hospital."""
    rows = [f"case-{number},{cells},{'ab'[number % 2]}" for number in range(4)]
    (cases := driver.hospital / f"{model}.csv").write_text("\n".join([f"case_id,{header},Finding", *rows]))
    panel = study_panel()
    ui = panel.ui
    ui.setUpStudyBox.collapsed = False
    panel.form.models.add(driver.hospital / f"{model}.ramodel")
    ui.casesPath.currentPath, ui.outPath.currentPath = str(cases), str(driver.scratch / model)
    finish(driver)
    ui.truthSelector.setCurrentText("Finding")
    driver.press(ui.setUpStudyButton)
    assert "each value of the truth" in ui.studyStatus.text
    for value, name in (("a", "no"), ("b", "yes")):
        panel.form.class_selectors[value].setCurrentText(name)
    ui.readersEdit.plainText, ui.practiceCount.value, ui.unseenCheck.checked = "Zoë <i>; 3", 0, True
    ui.designSelector.setCurrentIndex(ui.designSelector.findData("sequential"))
    return ui


def set_up_and_open(driver, ui, model):
    driver.press(ui.setUpStudyButton)
    assert "burned-in" in finish(driver), ui.studyStatus.text
    driver.press(ui.issueButton)
    assert "Issued" in finish(driver), ui.studyStatus.text
    assert table_of(ui.readersTable)[0][:3] == ["Zoë <i>", "1 / 1", "0 / 4"]
    [package] = (driver.scratch / f"{model}-packages").iterdir()
    return ScriptedReader(package), package


def logged(package, kind):
    return [entry.data for entry in Journal.open(package / "reads.sqlite").of_kind(kind)]


def screen_position(viewport, ras):
    x, y, *_ = np.linalg.solve(slicer.util.arrayFromVTKMatrix(viewport.node.GetXYToRAS()), [*ras, 1])
    view = viewport.widget.sliceView()
    point = view.mapToGlobal(qt.QPoint(round(x), view.height - 1 - round(y)))
    return point.x(), point.y()


def check_a_pet_ct_study_is_set_up_in_the_form_and_read_by_keyboard_alone(driver):
    header, cells = "PET,CT,mask,roi,age,CA-125,smoker", "study,study,study/rs.dcm,Nodule,70,20,no"
    ui = fill_in_form(driver, "pet-ct", header, cells)
    tick(ui.unaidedClinical, "age")
    tick(ui.aidedClinical, "age", "smoker")
    ui.questionsEdit.plainText, ui.markCheck.checked = "Quality?*; good; poor\nRemarks", True
    screenshot(ui.setUpStudyBox, "study-form")
    reader, package = set_up_and_open(driver, ui, "pet-ct")
    window, views = reader.window, reader.window.views

    reader.press("Return")
    reader.wait_for_case()
    ct, pet, fusion, coronal = views.viewports
    assert (reader.ui.clinicalLabel.text, window.form.scale.rating, window.waterfall.visible) == (
        "age: 70",
        None,
        False,
    )
    sizes, offset = [viewport.node.GetDimensions() for viewport in views.viewports], ct.logic.GetSliceOffset()
    reader.press("Up", "Up", "ctrl+l")
    assert [round(one.logic.GetSliceOffset() - offset, 3) for one in (ct, pet, fusion)] == [3.0] * 3
    assert slicer.util.getNode("Image 2").GetDisplayNode().GetWindow() == 1500
    reader.press("Down", "Down", "ctrl+r", *["shift+Left"] * 10, "ctrl+r", "ctrl+k")
    millimetres = 40 * ct.node.GetFieldOfView()[0] / ct.node.GetDimensions()[0]
    assert reader.ui.readoutLabel.text.split()[:3] == ["Ruler", f"{millimetres:.1f}", "mm"]
    assert reader.ui.readoutLabel.text.split()[5::3] == ["SUV", "HU"]

    reader.press("a", "b", "8", "9", "BackSpace", "5", "Return")
    assert "Quality?" in reader.ui.messageLabel.text
    reader.press("Tab", "Down", "Tab", "b", "a", "d", "Tab", "Escape", "a", "1")
    assert not any(viewport.widget.visible for viewport in views.viewports)
    reader.press("Return")
    reader.wait_for_case()
    screenshot(window, "pet-ct-unaided")
    reader.press("Return")
    reader.wait_for_case()
    [first] = logged(package, "answer")
    assert (first["answer"]["diagnosis"], first["answer"]["rating"]) == ("yes", 85)
    assert first["answer"]["extra"] == {"Quality?": "good", "Remarks": "bad"}
    assert abs(first["answer"]["mark"][0] + millimetres) < 1
    assert [change["field"] for change in logged(package, "changed")] == ["diagnosis", "rating"]

    assert (window.waterfall.visible, window.form.scale.rating) == (True, None)
    assert "smoker: no" in reader.ui.clinicalLabel.text
    assert [viewport.node.GetDimensions() for viewport in views.viewports] == sizes
    assert coronal.node.GetOrientation() == "Coronal"
    reader.press("a", "9", "0", "Tab", "Down", "Return")
    assert "submit again" in reader.ui.messageLabel.text
    screenshot(window, "pet-ct-aided")
    for keys in (["Return"], ["ctrl+u", "Return"]):
        reader.press(*keys)
        reader.wait_for_case()
        assert (window.waterfall.prediction, window.pointer.mark) == (None, None)
    assert reader.ui.progressLabel.text.startswith("Case 3 of 4")
    reader.press("Escape", "ctrl+q")
    assert (study_panel().reading.window, slicer.util.mainWindow().visible) == (None, True)
    assert not slicer.util.getNodesByClass("vtkMRMLVolumeNode")
    assert "SYNTHETIC" not in json.dumps([logged(package, kind) for kind in ("plan", "answer")])


def check_a_colour_picture_is_read_by_mouse_and_a_loss_of_focus_is_logged(driver):
    ui = fill_in_form(driver, "pixels", "image,mask", "picture-300.png,outline.png")
    ui.questionsEdit.plainText, ui.waterfallCheck.checked, ui.markCheck.checked = "", False, True
    reader, package = set_up_and_open(driver, ui, "pixels")
    reader.go_on()
    [viewport], scale = reader.window.views.viewports, reader.window.form.scale

    def click(x, y):
        reader.xdotool("mousemove", x - 1, y, "sleep", 0.05, "mousemove", x, y)
        reader.xdotool("click", 1)

    reader.ui.rulerButton.click()
    for column in (40, 100):
        click(*screen_position(viewport, (-column, -40, 0)))
    length, unit = reader.ui.readoutLabel.text.split()[1:3]
    assert (round(float(length)), unit) == (60, "px")
    reader.ui.markButton.click()
    click(*screen_position(viewport, (-70, -25, 0)))
    middle = scale.mapToGlobal(qt.QPoint(scale.width // 2, scale.height // 2))
    click(middle.x(), middle.y())
    reader.window.form.diagnosis_buttons["no"].click()
    (other := qt.QWidget()).show()
    other.activateWindow()
    wait_until(lambda: not reader.window.isActiveWindow, seconds=10)
    other.close()
    reader.window.activateWindow()
    reader.submit()
    settle(0.1)
    assert (reader.window.waterfall.prediction.contributions, reader.window.waterfall.rows) == ([], [])
    screenshot(reader.window, "picture-aided")
    [first] = logged(package, "answer")
    assert (first["answer"]["rating"], np.round(first["answer"]["mark"]).tolist()) == (50, [70, 25, 0])
    assert len(logged(package, "focus lost")) == 1

    study_panel().reading.open(package)
    assert study_panel().reading.window is reader.window
    reader.close()
    driver.press(ui.collectButton)
    assert "Collected 1 new" in finish(driver)


def check_the_sample_size_is_calculated_and_analyze_works_again_after_reading(driver):
    random, ui = np.random.default_rng(0), study_panel().ui
    rows = [f"{r},{m},{c},{c % 2},{c % 2 + random.normal()}" for r in range(4) for m in "ab" for c in range(60)]
    (pilot := driver.scratch / "pilot.csv").write_text("\n".join(["reader,modality,case,truth,rating", *rows]))
    ui.sizeBox.collapsed, ui.pilotPath.currentPath = False, str(pilot)
    driver.press(ui.sizeButton)
    assert "Cases for 80% power" in finish(driver), ui.studyStatus.text
    slicer.util.getModuleWidget("RadiomicsAssist").tabs.setCurrentIndex(0)
    driver.load_phantom()
    assert driver.probability(driver.large) > 0.5
    assert driver.labels()
