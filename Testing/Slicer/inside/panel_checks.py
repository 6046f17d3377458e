"""What an analysis shows, and when it goes stale or is refused."""

import os
import shutil
from pathlib import Path

import numpy as np
import qt
import slicer

from driver import Skipped, add_transform, add_volume, settle
from expectations import LARGE_CENTRE, MODEL, SMALL_CENTRE, assert_refused, assert_stale
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.reports.colors import probability_color


def data(*parts):
    path = Path(os.environ["RADIOMICS_ASSIST_DATA"], *parts)
    if not path.exists():
        raise Skipped(f"{parts[0]} is absent: set RADIOMICS_ASSIST_DATA to the folder that holds it")
    return path


def check_real_nodules_get_the_command_lines_probability_and_contributions(driver):
    images = sorted(data("lidc-nodules", "images").iterdir())
    for path in images[::200]:
        mask = path.parents[1] / "masks" / path.name
        driver.choose(slicer.util.loadVolume(str(path)), slicer.util.loadSegmentation(str(mask)))
        prediction = driver.analyze(driver.segmentation.GetSegmentation().GetNthSegmentID(0)).prediction
        expected = driver.command_line("predict", "--model", "lung-nodule-ct", "--image", path, "--mask", mask)
        assert prediction.probabilities == expected["probabilities"], path.name
        assert [(c.feature, c.shap) for c in prediction.contributions] == [
            (c["feature"], c["shap"]) for c in expected["contributions"]
        ]
        assert any(f"{prediction.probability:.1%}" in label for label in driver.labels())


def check_the_views_show_probability_threshold_call_and_a_coloured_outline(driver):
    driver.load_phantom()
    prediction = driver.analyze(driver.large).prediction
    for view in ("Red", "Green", "Yellow"):
        [label] = driver.labels(view)
        assert f"P(malignant) {prediction.probability:.1%}" in label
        assert f"Threshold {prediction.threshold:.1%}" in label
        assert "Call: malignant" in label
    color = probability_color(prediction.probability, prediction.threshold)
    assert driver.outline_colors() == [color]

    to_ras = slicer.util.arrayFromVTKMatrix(slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode().GetXYToRAS())
    distances = np.linalg.norm(driver.pixels_of(color) @ to_ras[:2, :2].T + to_ras[:2, 3] - LARGE_CENTRE[:2], axis=1)
    # The nodule's border is 8.5 to 14 mm from its centre.
    assert ((distances > 7) & (distances < 16)).sum() > 200
    assert distances.min() > 7


def check_the_label_follows_the_lesion_and_hides_with_it(driver):
    driver.load_phantom()
    driver.analyze(driver.large)
    node = slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode()
    [actors] = driver.viewer.overlay.actors["Red"]
    lesion = np.linalg.solve(slicer.util.arrayFromVTKMatrix(node.GetXYToRAS()), [*LARGE_CENTRE, 1])[:2]
    assert np.linalg.norm(actors.label.GetPosition() - lesion) < 80
    for offset, count in ((node.GetSliceOffset() + 3, 1), (45, 0), (0, 1)):
        node.SetSliceOffset(offset)
        assert len(driver.labels()) == count
    driver.segmentation.GetDisplayNode().SetSegmentVisibility(driver.large, False)
    assert driver.labels() == []


def check_the_waterfall_has_its_own_pane_folds_small_bars_and_explains_on_hover(driver):
    driver.load_phantom()
    prediction = driver.analyze(driver.large).prediction
    pane = driver.viewer.waterfall
    pane.grab()  # It paints at once, which Qt does not promise of a repaint.
    assert pane.visible
    assert slicer.app.layoutManager().viewport().isAncestorOf(pane)
    assert qt.QColor(pane.grab().toImage().pixel(2, 2)).lightness() < 40
    rows = [row for row, _, _ in pane.rows]
    assert [rows[0].label, rows[1].label] == ["Baseline", prediction.contributions[0].label]
    assert rows[-2].label.endswith("other features")
    assert abs(rows[-2].end - prediction.probability) < 1e-9
    driver.hover(pane, 50, pane.rows[1][1] + 2)
    assert prediction.contributions[0].feature in pane.toolTip
    assert prediction.contributions[0].meaning[:20] in pane.toolTip


def check_a_number_comes_with_its_range_and_an_outline_in_air_gets_none(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    spread = wording.probability_range(driver.analyze(driver.large).prediction)
    assert any(f"Range {spread}" in label for label in driver.labels())
    assert [driver.ui.resultsTable.item(1, column).text() for column in (3, 4)] == [spread, "typical"]
    driver.hover(driver.viewer.waterfall, 50, 40)
    assert "smaller or larger outline" in driver.viewer.waterfall.toolTip
    driver.picture("range")
    slicer.util.updateVolumeFromArray(driver.image, driver.phantom[0].voxels // 20 - 950)
    driver.logic.analyses.keep_only(lambda key: False)
    assert_refused(driver, driver.large, "90th intensity percentile")
    driver.picture("refused")


def check_the_card_is_one_click_away(driver):
    driver.press(driver.ui.cardButton)
    dialog = driver.panel.models.card_dialog
    assert dialog.visible
    assert "radiologists' ratings, not pathology" in dialog.findChild(qt.QTextEdit).plainText
    assert "Research use only" in driver.ui.researchUseLabel.text
    dialog.close()


def check_a_lesion_painted_from_scratch_is_analysed(driver):
    driver.load_phantom()
    slicer.mrmlScene.RemoveNode(driver.segmentation)
    settle()
    assert not driver.ui.analyzeButton.enabled
    driver.press(driver.ui.newLesionButton)
    driver.segmentation = driver.ui.segmentationSelector.currentNode()
    driver.paint(SMALL_CENTRE, diameter=10)
    small = driver.editor.currentSegmentID()
    driver.press(driver.ui.newLesionButton)
    driver.paint(LARGE_CENTRE, diameter=20)
    for segment_id, diameter in ((small, 10), (driver.editor.currentSegmentID(), 20)):
        values = {c.feature: c.value for c in driver.analyze(segment_id).prediction.contributions}
        assert abs(values["original_shape_MeshVolume"] / (np.pi / 6 * diameter**3) - 1) < 0.25, values[
            "original_shape_MeshVolume"
        ]
    assert [row[0] for row in driver.table()] == ["Lesion 1", "Lesion 2"]


def check_each_segment_keeps_its_own_result(driver):
    driver.load_phantom()
    driver.editor.setCurrentSegmentID(driver.large)
    driver.press(driver.ui.analyzeAllButton)
    driver.finish()
    assert [row[2] for row in driver.table()] == ["malignant", "benign"]
    assert len(driver.labels()) == 2
    driver.ui.resultsTable.cellClicked(1, 0)
    settle()
    assert driver.viewer.waterfall.prediction == driver.analysis(driver.small).prediction


def check_painting_makes_only_that_result_stale_and_undo_restores_it(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    before = driver.probability(driver.large)
    color = probability_color(before, driver.analysis(driver.large).prediction.threshold)
    assert len(driver.pixels_of(color, "Green"))
    driver.paint(LARGE_CENTRE, "Erase")
    assert_stale(driver, driver.large, "outline")
    assert not any(len(driver.pixels_of(color, view)) for view in ("Red", "Green", "Yellow"))
    assert sorted("%" in label for label in driver.labels()) == [False, True]
    assert "Stale" in driver.viewer.waterfall.notice
    assert driver.table()[1][1:] == ["", "stale"]
    driver.editor.undo()
    assert driver.table()[1][1] == f"{before:.1%}"


def check_changed_voxels_spacing_image_or_model_make_a_result_stale(driver):
    driver.load_phantom()
    copy = Path(shutil.copy(MODEL, driver.scratch / "copy.ramodel"))

    def brighten():
        slicer.util.arrayFromVolume(driver.image)[:] += 1
        slicer.util.arrayFromVolumeModified(driver.image)

    for change, cause in [
        (brighten, "image"),
        (lambda: driver.image.SetSpacing(0.9, 0.9, 1.49), "image"),
        (lambda: driver.panel.models.add(copy), "model"),
        (lambda: driver.ui.imageSelector.setCurrentNode(add_volume(driver.phantom[0], "Other")), "image"),
    ]:
        driver.probability(driver.large)
        change()
        assert_stale(driver, driver.large, cause)
    assert driver.ui.segmentationSelector.currentNode() is None, "another image must not inherit the outlines"


def check_looking_and_renaming_leave_a_result_current(driver):
    driver.load_phantom()
    driver.analyze(driver.large)
    driver.image.GetDisplayNode().SetWindowLevel(400, 40)
    driver.image.SetName("Renamed")
    driver.segmentation.GetSegmentation().GetSegment(driver.large).SetName("<b>Upper lobe</b>")
    driver.editor.setActiveEffectByName("Threshold")
    settle(0.3)
    driver.editor.setActiveEffect(None)
    assert driver.analysis(driver.large).state.name == "CURRENT"
    assert driver.table()[0][0] == driver.viewer.waterfall.title == "<b>Upper lobe</b>"


def check_an_answer_that_arrives_after_an_edit_is_never_shown(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    driver.editor.setCurrentSegmentID(driver.large)
    driver.press(driver.ui.analyzeButton)
    driver.segmentation.SetAndObserveTransformNodeID(add_transform(shift=(3, 0, 0)).GetID())
    driver.logic.call("warm_up")
    assert driver.analysis(driver.large).prediction is None
    assert driver.viewer.waterfall.prediction is None
    assert not any("%" in label for label in driver.labels())


def check_an_empty_or_one_voxel_outline_gets_a_message_and_no_number(driver):
    driver.load_phantom()
    driver.press(driver.ui.newLesionButton)
    segment_id = driver.editor.currentSegmentID()
    assert_refused(driver, segment_id, "empty")
    voxels = np.zeros(driver.phantom[0].voxels.shape, np.uint8)
    voxels[10, 100, 80] = 1
    slicer.util.updateSegmentBinaryLabelmapFromArray(voxels, driver.segmentation, segment_id, driver.image)
    assert_refused(driver, segment_id, "single voxel")


def check_an_outline_outside_the_image_gets_a_message_and_no_number(driver):
    driver.load_phantom()
    for shift in (900, -900, 53):
        driver.segmentation.SetAndObserveTransformNodeID(add_transform(shift=(0, 0, shift)).GetID())
        assert_refused(driver, driver.large, "outside the image")


def check_nan_voxels_get_a_message_and_no_number(driver):
    driver.load_phantom()
    image, labels = driver.phantom
    slicer.util.updateVolumeFromArray(driver.image, np.where(labels.voxels == 1, np.float32("nan"), image.voxels))
    assert_refused(driver, driver.large, "NaN")


def check_a_damaged_model_gets_a_message_and_no_number(driver):
    driver.load_phantom()
    (path := driver.scratch / "cut.ramodel").write_bytes(MODEL.read_bytes()[:9000])
    driver.panel.models.add(path)
    assert_refused(driver, driver.large, "cut.ramodel is damaged")
