"""The worker, the module and the scene coming and going."""

import os
import signal
import sys

import numpy as np
import slicer

from driver import settle, wait_until, worker_ids
from expectations import assert_stale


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
