"""The panel's column of `interfaces.py`: from pressing the button until the result is there."""

import json
import shutil
import sys
import tempfile
from functools import partial
from pathlib import Path

import slicer

sys.path[:0] = [str(Path(__file__).parent), str(Path(__file__).parents[1] / "Slicer" / "inside")]
from driver import Driver, wait_until
from reader import study_panel
from timing import seconds_of


def load(driver, job):
    image = slicer.util.loadVolume(job["image"])
    driver.choose(image, slicer.util.loadSegmentation(job["mask"]) if "mask" in job else None)


def extract(driver, job):
    load(driver, job)
    driver.ui.featuresBox.collapsed = False
    driver.ui.paramsSelector.setCurrentIndex(driver.ui.paramsSelector.findData("ct"))

    def run():
        driver.press(driver.ui.extractButton)
        driver.idle()
        assert driver.logic.feature_table, driver.ui.featuresLabel.text

    return run


def predict(driver, job):
    load(driver, job)
    return partial(driver.probability, driver.segmentation.GetSegmentation().GetNthSegmentID(0))


def predict_list(driver, job):
    def run():
        worklist = driver.logic.worklist
        # A copy, so that no run finds the results of another.
        driver.panel.worklist.open(Path(shutil.copy(job["cases"], tempfile.mkdtemp(dir=driver.scratch))))
        wait_until(lambda: worklist.case_ids and len(worklist.rows) == len(worklist.case_ids))
        assert not any("error" in row for row in worklist.rows.values())
        driver.panel.worklist.close()

    return run


def segment(driver, job):
    load(driver, job)
    ras = [-job["point"][0], -job["point"][1], job["point"][2]]

    def run():
        driver.press(driver.ui.outlineButton)
        driver.drag(ras, ras)
        driver.idle()
        assert driver.table(), driver.ui.statusLabel.text

    return run


def train(driver, job):
    widget = slicer.util.getModuleWidget("RadiomicsAssist")
    widget.tabs.setCurrentWidget(widget.train_panel.widget)
    ui = widget.train_panel.ui
    ui.sourcePath.currentPath = job["table"]
    driver.logic.call("warm_up")
    ui.protocolSelector.setCurrentText("default")
    ui.outcomeSelector.setCurrentText("outcome")

    def run():
        ui.outPath.currentPath = tempfile.mkdtemp(dir=driver.scratch)
        driver.press(ui.trainButton)
        wait_until(lambda: not driver.logic.training.is_running)
        assert driver.logic.training.folder, ui.trainStatus.text

    return run


def analyze_study(driver, job):
    ui = study_panel().ui
    ui.studyPath.currentPath = job["study"]
    wait_until(lambda: not driver.logic.coordination.is_running)

    def run():
        driver.press(ui.reportButton)
        wait_until(lambda: not driver.logic.coordination.is_running)
        assert "Wrote report.html" in ui.studyStatus.text, ui.studyStatus.text

    return run


# Each gets the panel ready, and returns what is timed.
FEATURES = {
    "extract": extract,
    "predict one case": predict,
    "predict a list": predict_list,
    "segment": segment,
    "train": train,
    "study analyze": analyze_study,
}


def main(folder):
    slicer.util.mainWindow().resize(1600, 1000)
    times, used = [], {"train", "predict a list"}
    for job in json.loads((folder / "jobs.json").read_text()):
        run = FEATURES[job["feature"]](Driver(folder), job)
        # Those two start a new process each time, so they have nothing to warm.
        if job["feature"] not in used:
            used.add(job["feature"])
            run()
        times.append(seconds_of(run))
    (folder / "panel.json").write_text(json.dumps(times))


main(Path(sys.argv[-1]))
