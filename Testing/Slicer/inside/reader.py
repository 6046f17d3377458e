"""A scripted reader, who works the real reading window. Runs inside Slicer."""

import os
import subprocess
import time
from pathlib import Path

import slicer

from driver import settle, wait_until
from RadiomicsAssistLib.study.clock import DAY, Clock


def study_panel():
    widget = slicer.util.getModuleWidget("RadiomicsAssist")
    widget.tabs.setCurrentWidget(widget.study_panel.widget)
    return widget.study_panel


def days_from_now(days):
    return Clock(now=lambda: time.time() + days * DAY)


def table_of(table):
    return [[table.item(row, column).text() for column in range(table.columnCount)] for row in range(table.rowCount)]


def screenshot(widget, name):
    if folder := os.environ.get("RADIOMICS_ASSIST_SCREENSHOTS"):
        settle(0.3)
        assert widget.grab().save(str(Path(folder, f"{name}.png")))


class ScriptedReader:
    def __init__(self, package=None, days=0):
        """Without a package, it takes over the window that is open."""
        reading = study_panel().reading
        if package:
            reading.open(Path(package), days_from_now(days))
        assert reading.window, study_panel().ui.readStatus.text
        self.window, self.ui, self.session = reading.window, reading.window.ui, reading.window.session
        settle()

    def go_on(self):
        self.ui.continueButton.click()
        self.wait_for_case()

    def wait_for_case(self):
        wait_until(lambda: self.session.is_timing or self.ui.coverPage.visible, seconds=60)

    def fill_in(self, diagnosis, rating):
        self.window.form.diagnosis_buttons[diagnosis].click()
        for digit in str(rating):
            self.window.form.scale.type_digit(digit)

    def submit(self):
        step = self.session.step
        self.ui.submitButton.click()
        assert self.session.step != step, self.ui.messageLabel.text
        self.wait_for_case()

    def close(self):
        self.window.close()
        settle()

    def xdotool(self, *arguments):
        """Real events, through the X server."""
        subprocess.run(["xdotool", *map(str, arguments)], check=True, env=slicer.util.startupEnvironment())
        settle(0.25)

    def press(self, *keys):
        self.xdotool("key", *keys)
