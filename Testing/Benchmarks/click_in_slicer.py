"""Slicer's half of `click_to_overlay.py`."""

import json
import sys
import time
from itertools import pairwise
from pathlib import Path

import qt
import slicer


def timed_click(driver):
    """The seconds until the result is on screen, and the longest time that the event loop was held up meanwhile."""
    ticks, timer, loop = [], qt.QTimer(), qt.QEventLoop()

    def tick():
        ticks.append(time.perf_counter())
        if len(ticks) == 1:
            driver.ui.analyzeButton.click()
        elif not driver.logic.analyses.is_running and driver.viewer.waterfall.prediction:
            timer.stop()
            slicer.util.forceRenderAllViews()
            driver.viewer.waterfall.repaint()
            ticks.append(time.perf_counter())
            loop.quit()

    timer.connect("timeout()", tick)
    timer.start(2)
    loop.exec_()
    assert "%" in driver.labels()[0]
    return ticks[-1] - ticks[0], max(later - earlier for earlier, later in pairwise(ticks))


def timed_save(driver, folder):
    start = time.perf_counter()
    labelmap = slicer.mrmlScene.AddNewNodeByClass("vtkMRMLLabelMapVolumeNode")
    slicer.modules.segmentations.logic().ExportVisibleSegmentsToLabelmapNode(
        driver.segmentation, labelmap, driver.image
    )
    for node, name in ((driver.image, "saved-image.nrrd"), (labelmap, "saved-mask.nrrd")):
        assert slicer.util.saveNode(node, str(folder / name), {"useCompression": 0})
    slicer.mrmlScene.RemoveNode(labelmap)
    return time.perf_counter() - start


def main(folder):
    sys.path.insert(0, str(Path(__file__).parents[1] / "Slicer" / "inside"))
    from driver import Driver, settle

    slicer.util.mainWindow().resize(1600, 1000)
    driver = Driver(folder)
    driver.choose(
        slicer.util.loadVolume(str(folder / "image.nrrd")), slicer.util.loadSegmentation(str(folder / "mask.nrrd"))
    )
    driver.logic.call("warm_up")
    settle(1)
    clicks, freezes = zip(*(timed_click(driver) for _ in range(9)), strict=True)
    [analysis] = driver.logic.analyses.by_segment.values()
    [roi] = analysis.inputs.rois.values()
    times = {
        "clicks": clicks,
        "freezes": freezes,
        "sent": roi.voxels.nbytes
        + driver.logic.scene.image_around(driver.image.GetID(), roi, 0)["volume"].voxels.nbytes,
        "volume": next(c.value for c in analysis.prediction.contributions if c.feature == "original_shape_MeshVolume"),
        "saves": [timed_save(driver, folder) for _ in range(3)],
    }
    (folder / "times.json").write_text(json.dumps(times))


main(Path(sys.argv[-1]))
