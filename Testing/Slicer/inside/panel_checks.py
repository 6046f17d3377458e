import csv
import os
import shutil
import signal
import sys
from pathlib import Path

import numpy as np
import qt
import slicer
import vtk

from driver import Skipped, add_segmentation, add_transform, add_volume, settle, wait_until, worker_ids
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.archive import bundled_models
from RadiomicsAssistLib.reports.colors import probability_color

LARGE_CENTRE, SMALL_CENTRE = (60, 8, 0.75), (-62, -20, 0.75)
MODEL = bundled_models()["lung-nodule-ct"]


def data(*parts):
    path = Path(os.environ["RADIOMICS_ASSIST_DATA"], *parts)
    if not path.exists():
        raise Skipped(f"{parts[0]} is absent: set RADIOMICS_ASSIST_DATA to the folder that holds it")
    return path


def assert_stale(driver, segment_id, cause):
    # Before any event has been processed: "the moment it changes".
    assert driver.analysis(segment_id).state.name == "STALE"
    assert cause in driver.analysis(segment_id).message
    assert len(driver.outline_colors()) == sum(
        a.state.name == "CURRENT" for a in driver.logic.analyses.by_segment.values()
    )


def assert_refused(driver, segment_id, cause):
    analysis = driver.analyze(segment_id)
    assert analysis.prediction is None
    assert cause in driver.ui.statusLabel.text, driver.ui.statusLabel.text
    assert cause in driver.viewer.waterfall.notice
    assert (driver.viewer.waterfall.prediction, driver.labels(), driver.table()[-1][1:]) == (
        None,
        [],
        ["", "no result"],
    )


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
    pane.repaint()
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


def check_a_transform_shared_by_image_and_outline_changes_nothing(driver):
    driver.load_phantom()
    expected = driver.probability(driver.large)
    transform = add_transform(degrees=25, shift=(40, -30, 70))
    for node in (driver.image, driver.segmentation):
        node.SetAndObserveTransformNodeID(transform.GetID())
    assert driver.analysis(driver.large).state.name == "CURRENT"
    assert driver.probability(driver.large) == expected
    moved = transform.GetTransformToParent().TransformPoint(LARGE_CENTRE)
    assert abs(slicer.app.layoutManager().sliceWidget("Red").mrmlSliceNode().GetSliceOffset() - moved[2]) < 5
    assert len(driver.labels()) == 1
    driver.image.HardenTransform()
    assert driver.probability(driver.large) == expected


def check_a_transform_on_the_outline_alone_moves_it_over_the_image(driver):
    driver.load_phantom()
    image, labels = driver.phantom
    unmoved = driver.probability(driver.large)
    driver.segmentation.SetAndObserveTransformNodeID(add_transform(shift=(-4.5, 0, 3)).GetID())
    assert_stale(driver, driver.large, "outline")
    transformed = driver.probability(driver.large)
    driver.choose(
        driver.image, add_segmentation(Volume(np.roll(labels.voxels, (2, 5), (0, 2)), image.grid), driver.image)
    )
    assert driver.probability(driver.segmentation.GetSegmentation().GetNthSegmentID(0)) == transformed != unmoved


def check_rotated_and_warped_outlines_land_where_slicer_puts_them(driver):
    driver.load_phantom()
    corners = [(x, y, z) for x in (-150, 150) for y in (-150, 150) for z in (-90, 90)]
    source, target = vtk.vtkPoints(), vtk.vtkPoints()
    for point, moved in [*zip(corners, corners, strict=True), (LARGE_CENTRE, (64.2, 5.1, 3))]:
        source.InsertNextPoint(point)
        target.InsertNextPoint(moved)
    spline = vtk.vtkThinPlateSplineTransform()
    spline.SetBasisToR()
    spline.SetSourceLandmarks(source)
    spline.SetTargetLandmarks(target)
    warp = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLTransformNode")
    warp.SetAndObserveTransformToParent(spline)
    for transform in (add_transform(degrees=4, shift=(0.2, 0.3, 0.4)), warp):
        driver.segmentation.SetAndObserveTransformNodeID(transform.GetID())
        mean = {c.feature: c.value for c in driver.analyze(driver.large).prediction.contributions}
        voxels = slicer.util.arrayFromSegmentBinaryLabelmap(driver.segmentation, driver.large, driver.image)
        transformed, plain = driver.segmentation, add_segmentation(Volume(voxels, driver.phantom[0].grid), driver.image)
        driver.choose(driver.image, plain)
        expected = driver.analyze(plain.GetSegmentation().GetNthSegmentID(0)).prediction
        for name in ("original_firstorder_Mean", "original_shape_MeshVolume"):
            value = next(c.value for c in expected.contributions if c.feature == name)
            assert abs(mean[name] / value - 1) < 0.005, (name, mean[name], value)
        driver.choose(driver.image, transformed)


def check_overlapping_segments_each_keep_their_voxels(driver):
    driver.load_phantom()
    alone = driver.probability(driver.large)
    driver.press(driver.ui.newLesionButton)
    driver.paint(np.add(LARGE_CENTRE, (5, 0, 0)), diameter=14)
    overlapping = driver.editor.currentSegmentID()
    assert driver.segmentation.GetSegmentation().GetNumberOfLayers() == 2
    assert driver.analysis(driver.large).state.name == "CURRENT"
    assert driver.probability(driver.large) == alone
    image, mask = driver.scratch / "image.nrrd", driver.scratch / "overlap.seg.nrrd"
    assert slicer.util.exportNode(driver.image, str(image))
    assert slicer.util.exportNode(driver.segmentation, str(mask))
    expected = driver.command_line("predict", "--model", MODEL, "--image", image, "--mask", mask, "--roi", "Lesion 3")
    assert driver.probability(overlapping) == expected["probabilities"]["malignant"] != alone


def check_an_imported_surface_is_analysed(driver):
    driver.load_phantom()
    sphere = vtk.vtkSphereSource(center=LARGE_CENTRE, radius=9, theta_resolution=40, phi_resolution=40)
    sphere.Update()
    node = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLSegmentationNode")
    node.CreateDefaultDisplayNodes()
    node.SetSourceRepresentationToClosedSurface()
    segment_id = node.AddSegmentFromClosedSurfaceRepresentation(sphere.GetOutput(), "Surface")
    driver.choose(driver.image, node)
    values = {c.feature: c.value for c in driver.analyze(segment_id).prediction.contributions}
    assert abs(values["original_shape_MeshVolume"] / (4 / 3 * np.pi * 9**3) - 1) < 0.05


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


def check_cancel_stops_at_once_and_the_next_analysis_works(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    workers = worker_ids()
    for pid in workers:
        os.kill(pid, signal.SIGSTOP)
    driver.editor.setCurrentSegmentID(driver.large)
    driver.press(driver.ui.analyzeButton)
    settle()
    assert driver.ui.progressBar.visible
    driver.press(driver.ui.cancelButton)
    assert driver.analysis(driver.large).message == "Cancelled."
    wait_until(lambda: not set(workers) & set(worker_ids()), seconds=5)
    assert driver.probability(driver.large) > 0.5
    assert not driver.ui.progressBar.visible


def check_a_dead_worker_is_reported_and_the_next_analysis_works(driver):
    driver.load_phantom()
    expected = driver.probability(driver.large)
    os.kill(worker_ids()[-1], signal.SIGKILL)
    wait_until(lambda: "stopped unexpectedly" in driver.ui.statusLabel.text, seconds=10)
    assert driver.probability(driver.large) == expected
    assert driver.ui.statusLabel.text == ""


def check_leaving_the_module_cleans_up_and_returning_rechecks(driver):
    slicer.util.selectModule("Data")
    slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView)
    slicer.util.selectModule("RadiomicsAssist")
    driver.load_phantom()
    driver.analyze(driver.large)
    driver.editor.setActiveEffectByName("Paint")
    slicer.util.selectModule("Data")
    assert (driver.labels(), driver.editor.activeEffect()) == ([], None)
    assert driver.outline_colors() == []
    assert slicer.app.layoutManager().layout == slicer.vtkMRMLLayoutNode.SlicerLayoutOneUpRedSliceView
    slicer.util.selectModule("RadiomicsAssist")
    assert "%" in driver.labels()[0]
    slicer.util.selectModule("Data")
    slicer.util.arrayFromVolumeModified(driver.image)
    slicer.util.selectModule("RadiomicsAssist")
    assert_stale(driver, driver.large, "image")


def check_closing_the_scene_forgets_results_and_open_requests(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    driver.editor.setCurrentSegmentID(driver.large)
    driver.press(driver.ui.analyzeButton)
    slicer.mrmlScene.Clear()
    # The new nodes get the old ones' IDs.
    driver.load_phantom()
    driver.logic.call("warm_up")
    assert (driver.logic.analyses.by_segment, driver.labels(), driver.table()) == ({}, [], [])
    assert driver.viewer.waterfall.prediction is None
    assert driver.viewer.waterfall.visible
    assert driver.probability(driver.large) > 0.5


def check_deleting_a_segment_or_the_image_removes_its_number(driver):
    driver.load_phantom()
    driver.analyze(driver.small)
    driver.analyze(driver.large)
    driver.segmentation.RemoveSegment(driver.small)
    assert len(driver.labels()) == len(driver.table()) == 1
    slicer.mrmlScene.RemoveNode(driver.image)
    assert not any("%" in label for label in driver.labels())
    slicer.mrmlScene.RemoveNode(driver.segmentation)
    assert (driver.labels(), driver.table()) == ([], [])


def check_a_saved_scene_opens_with_the_users_own_colours_and_working_views(driver):
    driver.load_phantom()
    color = tuple(driver.segmentation.GetDisplayNode().GetSegmentColor(driver.large))
    expected, path = driver.probability(driver.large), driver.scratch / "scene.mrb"
    assert slicer.util.saveScene(str(path))
    assert driver.table()[0][1] == f"{expected:.1%}"
    slicer.util.selectModule("Data")
    slicer.util.loadScene(str(path), {"clear": True})
    settle()
    driver.segmentation = slicer.util.getNodesByClass("vtkMRMLSegmentationNode")[0]
    assert np.allclose(list(driver.segmentation.GetDisplayNode().GetSegmentColor(driver.large)), color, atol=1e-5)
    assert slicer.app.layoutManager().sliceWidget("Red").visible
    assert not driver.viewer.waterfall.visible
    slicer.util.selectModule("RadiomicsAssist")
    assert driver.probability(driver.large) == expected
    slicer.util.loadScene(str(path), {"clear": True})
    driver.segmentation = slicer.util.getNodesByClass("vtkMRMLSegmentationNode")[0]
    assert driver.probability(driver.large) == expected


def check_the_engines_packages_are_never_imported_into_slicer(driver):
    driver.load_phantom()
    driver.probability(driver.large)
    assert not {"numba", "onnxruntime", "pydantic", "nibabel", "matplotlib"} & set(sys.modules)


def extract_in_panel(driver):
    driver.ui.featuresBox.collapsed = False
    driver.press(driver.ui.extractButton)
    wait_until(lambda: not driver.logic.is_busy)
    return driver.logic.feature_table


def check_extracted_features_fill_a_table_and_export_as_the_command_line_gives_them(driver):
    driver.load_phantom()
    driver.segmentation.GetSegmentation().GetSegment(driver.small).SetName("=Small, é")
    image, mask = driver.scratch / "image.nrrd", driver.scratch / "lesions.seg.nrrd"
    assert slicer.util.exportNode(driver.image, str(image))
    assert slicer.util.exportNode(driver.segmentation, str(mask))
    # The first is sent a crop, and the second needs the whole image.
    for preset in ("ct", "mr"):
        driver.ui.paramsSelector.setCurrentIndex(driver.ui.paramsSelector.findData(preset))
        table = extract_in_panel(driver)
        assert (table.GetNumberOfRows(), table.GetNumberOfColumns()) == (14 + 12 * 93, 3), driver.ui.featuresLabel.text
        assert driver.ui.featureTable.visible
        assert driver.ui.exportButton.enabled
        driver.panel.features.export(driver.scratch / "features.csv")
        with (driver.scratch / "features.csv").open(encoding="utf-8") as file:
            large, small = csv.DictReader(file)
        assert (large.pop("segment"), small["segment"]) == ("Lesion 1", "'=Small, é")
        expected = driver.command_line(
            "extract", "--image", image, "--mask", mask, "--roi", "Lesion 1", "--params", preset
        )
        assert list(large) == list(expected["features"])
        assert np.allclose(list(map(float, large.values())), list(expected["features"].values()), rtol=1e-9)


def check_only_ticked_segments_are_extracted_and_a_refused_one_is_named(driver):
    driver.load_phantom()
    driver.press(driver.ui.newLesionButton)
    settle()
    driver.ui.segmentList.item(0).setCheckState(qt.Qt.Unchecked)
    driver.ui.paramsSelector.setCurrentIndex(driver.ui.paramsSelector.findData(""))
    table = extract_in_panel(driver)
    assert (table.GetNumberOfRows(), table.GetNumberOfColumns(), table.GetColumnName(1)) == (107, 2, "Lesion 2")
    assert "Lesion 3: The ROI is empty" in driver.ui.featuresLabel.text


def check_a_faulty_parameter_file_a_cancel_or_a_closed_scene_leaves_no_table(driver):
    driver.load_phantom()
    (path := driver.scratch / "faulty.yaml").write_text("setting: {binWdth: 5}")
    driver.panel.features.add_params(path)
    assert extract_in_panel(driver) is None
    assert "binWdth: unknown key" in driver.ui.featuresLabel.text
    driver.ui.paramsSelector.setCurrentIndex(0)
    for interrupt in (driver.logic.cancel, slicer.mrmlScene.Clear):
        driver.press(driver.ui.extractButton)
        interrupt()
        driver.logic.call("warm_up")
        assert not slicer.util.getNodesByClass("vtkMRMLTableNode")
