"""The Train tab."""

import os
from pathlib import Path

import slicer

from driver import Skipped, settle, wait_until, worker_ids

QUICK = (
    "inputs: {image: {params: {}}}\nsteps: [scale, anova: {count: 5}]\nclassifiers: [logistic]\nvalidation: {folds: 3}"
)


def open_tab(driver, outcome_of):
    """With a list of real nodules."""
    if not (folder := Path(os.environ["RADIOMICS_ASSIST_DATA"], "lidc-nodules")).exists():
        raise Skipped("lidc-nodules is absent")
    rows = [line.split(",") for line in (folder / "cases.csv").read_text().splitlines()[1::13]]
    lines = [f"{row[0]};{folder / row[2]};{folder / row[3]};{outcome_of(n, row[4])}" for n, row in enumerate(rows)]
    (cases := driver.scratch / "cases é.csv").write_text(
        "\n".join(["case_id;image;mask;Finding", *lines]), encoding="utf-8"
    )
    (protocol := driver.scratch / "quick.yaml").write_text(QUICK)
    widget = slicer.util.getModuleWidget("RadiomicsAssist")
    widget.tabs.setCurrentIndex(1)
    ui = widget.train_panel.ui
    widget.train_panel.add_protocol(protocol)
    ui.sourcePath.currentPath = str(driver.scratch / "absent.csv")
    assert not ui.trainButton.enabled
    ui.sourcePath.currentPath = str(cases)
    driver.logic.call("warm_up")
    assert ui.kindSelector.currentText == "Images to measure"
    ui.outcomeSelector.setCurrentText("Finding")
    return widget, ui


def check_a_cancelled_training_leaves_no_process_and_no_model_while_analyses_go_on(driver):
    widget, ui = open_tab(driver, lambda number, malignant: malignant)
    ui.outPath.currentPath = str(driver.scratch / "cancelled")
    before = set(worker_ids())
    driver.press(ui.trainButton)
    wait_until(lambda: ui.trainProgress.maximum > 0)
    assert ui.trainStatus.text.startswith("Measuring the cases")
    driver.press(ui.cancelTrainingButton)
    wait_until(lambda: set(worker_ids()) == before, seconds=10)
    assert (ui.trainStatus.text, ui.useModelButton.visible) == ("Cancelled.", False)
    assert not (driver.scratch / "cancelled").exists()
    widget.tabs.setCurrentIndex(0)
    driver.load_phantom()
    assert driver.probability(driver.large) > 0.5


def check_a_model_of_three_classes_is_trained_and_analyses_at_once(driver):
    widget, ui = open_tab(driver, lambda number, malignant: "suspicious" if malignant == "1" else "ab"[number % 2])
    ui.outPath.currentPath = str(driver.scratch / "my model")
    driver.press(ui.trainButton)
    wait_until(lambda: not driver.logic.training.is_running)
    assert "in nested cross-validation" in ui.trainStatus.text, ui.trainStatus.text
    assert ui.openReportButton.visible
    driver.picture("train")
    driver.press(ui.useModelButton)
    assert (widget.tabs.currentIndex, driver.ui.modelSelector.currentText) == (0, "my model")
    driver.load_phantom()
    assert driver.analyze(driver.large).prediction.predicted == "suspicious"
    assert "P(suspicious)" in driver.labels()[0]
    settle(0.3)
    pane = driver.viewer.waterfall
    assert len(pane.rows) == 7
    probabilities = pane.prediction.probabilities
    assert list(pane.classes) == sorted(probabilities, key=probabilities.get, reverse=True)
    for name in ("suspicious", "a", "b"):
        driver.click(pane, pane.classes[name].center())
        pane.grab()  # It paints at once, which Qt does not promise of a repaint.
        assert abs(pane.rows[-2][0].end - probabilities[name]) < 1e-6
    assert "P(suspicious)" in driver.labels()[0]
    driver.picture("three-classes")
