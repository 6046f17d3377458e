"""Following the brush, a feature's map, hypothetical values, the model library and the samples."""

import numpy as np
import qt
import SampleData
import slicer

from driver import add_transform, settle, wait_until
from expectations import LARGE_CENTRE, MODEL, SMALL_CENTRE
from hospital_checks import fill_in
from RadiomicsAssistLib.models.library import library_folder
from RadiomicsAssistLib.reports.colors import MAP_SCALE


def wait_for_result(driver):
    settle()
    wait_until(lambda: not driver.logic.is_busy and not driver.viewer.waterfall.notice)
    return driver.viewer.waterfall.prediction


def click_bar(driver, kind):
    pane = driver.viewer.waterfall
    pane.grab()  # It paints at once, which Qt does not promise of a repaint.
    row, top, _ = next(row for row in pane.rows if kind in row[0].feature)
    driver.click(pane, qt.QPointF(60, top + 2))
    settle()
    driver.idle()
    return row.feature


def answer_question(button):
    qt.QTimer.singleShot(0, lambda: slicer.app.activeModalWidget().button(button).click())


def check_the_result_follows_the_brush_without_a_click_and_queues_no_work(driver):
    driver.load_phantom()
    driver.ui.liveCheckBox.checked = True
    settle()
    assert not driver.logic.analyses.by_segment, "choosing an outline alone begins nothing"
    driver.press(driver.ui.newLesionButton)
    driver.paint(SMALL_CENTRE, diameter=6)
    first, tools = wait_for_result(driver), driver.editor.pos
    asked, request = [], driver.logic.engine.request
    driver.logic.engine.request = lambda *arguments: asked.append(arguments[0]) or request(*arguments)
    try:
        with driver.engine_paused():
            for diameter in (8, 10, 12):
                driver.paint(SMALL_CENTRE, diameter=diameter)
                settle()
            assert (driver.viewer.waterfall.prediction, driver.viewer.waterfall.notice) == (first, "Updating…")
            assert [label.strip() for label in driver.labels()] == ["Updating…"], driver.labels()
            assert driver.editor.pos == tools, (driver.editor.pos, tools)
        last = wait_for_result(driver)
    finally:
        del driver.logic.engine.request
    assert asked == ["predict", "predict"]
    assert first.probability != last.probability == driver.probability(driver.editor.currentSegmentID())


def check_a_clicked_bar_shows_its_map_on_the_lesion_and_the_training_cases(driver):
    driver.load_phantom()
    moved = add_transform(shift=(15, -10, 0)).GetID()
    for node in (driver.image, driver.segmentation):
        node.SetAndObserveTransformNodeID(moved)
    driver.analyze(driver.large)
    pane, node = driver.viewer.waterfall, slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode()
    node.JumpSliceByCentering(*(centre := np.add(LARGE_CENTRE, (15, -10, 0))))
    node.SetFieldOfView(*np.multiply(node.GetFieldOfView(), [0.3, 0.3, 1]))
    click_bar(driver, "_gl")
    assert (list(pane.sheet.by_class), pane.sheet.scale) == (
        ["benign", "malignant"],
        driver.viewer.overlay.feature_map.scale,
    )
    to_ras = slicer.util.arrayFromVTKMatrix(node.GetXYToRAS())
    colored = np.vstack([driver.pixels_of(color, tolerance=0.13) for color in MAP_SCALE[:4]])
    distances = np.linalg.norm(colored @ to_ras[:2, :2].T + to_ras[:2, 3] - centre[:2], axis=1)
    assert (distances < 6).sum() > 1000
    driver.picture("feature-map")
    driver.click(pane, qt.QPointF(60, 200))
    settle()
    assert (pane.sheet, driver.viewer.overlay.feature_map) == (None, None)
    click_bar(driver, "shape")
    assert ("no map" in pane.sheet.note, len(pane.sheet.by_class)) == (True, 2)


def check_a_hypothetical_value_changes_only_the_marked_waterfall(driver):
    driver.use_model("clinical")
    fill_in(driver)
    actual, form, pane = driver.result().prediction, driver.panel.inputs.form, driver.viewer.waterfall
    driver.press(driver.ui.whatIfButton)
    form.editors["smoker"].setCurrentText("no")
    supposed = wait_for_result(driver)
    assert pane.banner.startswith("HYPOTHETICAL. Actual: P(yes) 64.0%")
    assert driver.table() == [["Whole case", "64.0%", "yes"]]
    driver.picture("what-if")
    driver.press(driver.ui.whatIfButton)
    assert (wait_for_result(driver), pane.banner, form.editors["smoker"].currentText) == (actual, "", "yes")
    form.editors["smoker"].setCurrentText("no")
    assert driver.result().prediction == supposed != actual


def check_a_model_is_imported_exported_and_removed_and_a_damaged_one_is_refused(driver):
    library, folder = driver.panel.library, library_folder()
    (damaged := driver.scratch / "cut.ramodel").write_bytes(MODEL.read_bytes()[:9000])
    library.import_file(damaged)
    driver.idle()
    assert "cut.ramodel is damaged" in driver.ui.statusLabel.text
    library.import_file(original := driver.hospital / "clinical.ramodel")
    driver.idle()
    assert [driver.panel.models.path] == list(folder.iterdir()) == [folder / "clinical.ramodel"]
    library.export(driver.scratch / "sent.ramodel")
    assert (driver.scratch / "sent.ramodel").read_bytes() == original.read_bytes()
    for button, remaining in ((qt.QMessageBox.No, 1), (qt.QMessageBox.Yes, 0)):
        answer_question(button)
        library.remove()
        assert len(list(folder.iterdir())) == remaining


def check_the_sample_is_one_click_from_a_result(driver):
    slicer.util.selectModule("SampleData")
    source = SampleData.SampleDataLogic().sourceForSampleName("Chest phantom (synthetic)")
    source.customDownloader(source)
    assert slicer.util.selectedModule() == "RadiomicsAssist"
    assert driver.result().prediction.predicted == "malignant"
    driver.picture("sample")
