"""Scripted readers go through a study of real nodules. test_reader_study.py prepares it, and runs each check alone."""

import os
import re
import signal
from pathlib import Path

import slicer

from driver import wait_until, worker_ids
from RadiomicsAssistLib.errors import Refusal
from reader import ScriptedReader, days_from_now, screenshot, study_panel, table_of

# When each reader reads the first round, in days from now.
FIRST_ROUND = {"Ann": -40, "Bo": -10}


def everything_in_sight():
    """Every node in full, the texts of the visible windows and their views, and the log."""
    texts = [str(node) for node in slicer.mrmlScene.GetNodes() if not node.IsA("vtkMRMLColorNode")]
    for window in filter(lambda one: one.visible, slicer.app.topLevelWidgets()):
        for widget in [window, *window.findChildren("QWidget")]:
            texts += [str(getattr(widget, name, "")) for name in ("text", "windowTitle", "toolTip", "currentText")]
    return "\n".join([*texts, Path(slicer.app.errorLogModel().filePath).read_text(errors="replace")])


def read(reader, reads=None):
    """It judges by the size of the outline on the screen, and goes half-way to the model where that is shown."""
    reader.go_on()
    seen = []
    while (step := reader.session.step) and len(seen) != reads:
        seen.append(step.item.alias)
        outline = slicer.util.getNode("ROI 1")
        volume = slicer.util.arrayFromVolume(outline).sum() * abs(
            outline.GetSpacing()[0] ** 2 * outline.GetSpacing()[2]
        )
        rating, shown = 100 * volume / (volume + 350), reader.window.waterfall.prediction
        assert reader.window.waterfall.visible == bool(shown) == step.is_aided
        rating = round((rating + 100 * shown.probability) / 2 if shown else rating)
        if len(seen) in (2, 3):
            assert not re.findall("LIDC|_R_|nii|held-out", everything_in_sight())
        reader.fill_in("malignant" if rating >= 50 else "benign", rating)
        if step.place:
            screenshot(reader.window, f"nodule-{step.arm}")
        reader.submit()
    return seen


def check_a_workstation_without_the_engine_reads_until_it_is_killed(driver):
    assert not driver.logic.engine.is_ready
    reader = ScriptedReader(driver.scratch / "study-packages" / "Ann-round-1", FIRST_ROUND["Ann"])
    read(reader, reads=3)
    assert worker_ids() == []
    (driver.scratch / "on show").write_text(reader.session.step.item.alias)
    reader.fill_in("benign", 1)
    os.kill(os.getpid(), signal.SIGKILL)


def check_the_study_goes_on_to_its_report(driver):
    panel, packages = study_panel(), driver.scratch / "study-packages"
    ui = panel.ui

    def press(button):
        driver.press(button)
        wait_until(lambda: not driver.logic.coordination.is_running)
        return ui.studyStatus.text

    ui.studyPath.currentPath = str(driver.scratch / "study")
    for name, days in FIRST_ROUND.items():
        reader = ScriptedReader(packages / f"{name}-round-1", days)
        try:
            driver.logic.call("margins", spacings={})
            raise AssertionError("The engine answered during a read.")
        except Refusal:
            assert not slicer.util.mainWindow().visible
        seen = read(reader)
        assert name != "Ann" or seen[0] == (driver.scratch / "on show").read_text()
        assert "Your next round opens on" in reader.ui.coverText.text
        reader.close()

    wait_until(lambda: not driver.logic.coordination.is_running)
    assert "Collected 18 new answers" in press(ui.collectButton)
    assert "Ann-round-2" in press(ui.issueButton)
    assert table_of(ui.readersTable)[1][3].startswith("Round 2 opens on")
    assert not (packages / "Bo-round-2").exists()
    screenshot(slicer.util.mainWindow(), "coordinate")
    ui.readersTable.selectRow(1)
    assert not ui.overrideButton.enabled
    ui.reasonEdit.text = "Moves abroad <b>next week</b>"
    assert "Bo-round-2" in press(ui.overrideButton)

    panel.reading.open(packages / "Ann-round-2", days_from_now(-20))
    assert (panel.reading.window, "The washout lasts until" in ui.readStatus.text) == (None, True)
    for name in FIRST_ROUND:
        read(reader := ScriptedReader(packages / f"{name}-round-2"))
        reader.close()
    press(ui.collectButton)
    assert [row[1:] for row in table_of(ui.readersTable)] == [
        ["2 / 2", "9 / 9", "Finished. The reader's clock was wrong."],
        ["2 / 2", "9 / 9", "Finished."],
    ]
    assert "Wrote report.html" in press(ui.reportButton), ui.studyStatus.text
    assert "simulated" in ui.studyStatus.text.lower()
