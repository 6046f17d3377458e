"""Opening a reader's package. While it is read, the rest of Slicer is out of sight and the engine is locked."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study.clock import SYSTEM, Clock
from RadiomicsAssistLib.study.session import Session
from RadiomicsAssistSlicer.reading import texts
from RadiomicsAssistSlicer.reading.window import ReadingWindow


class ReadSection:
    def __init__(self, ui: Any, set_reading: Callable[[bool], None]) -> None:
        self._ui, self._set_reading = ui, set_reading
        self.window: ReadingWindow | None = None
        ui.openPackageButton.connect("clicked()", self._browse)

    def open(self, folder: Path, clock: Clock = SYSTEM) -> None:
        """Reads under any clock but the system's are labelled as a script's."""
        if self.window:
            return
        try:
            session = Session(folder, clock)
        except Refusal as refusal:
            self._ui.readStatus.text = str(refusal)
            return
        self._ui.readStatus.text = obstacle = _obstacle(session)
        if obstacle or not _may_clear_scene():
            return session.close()
        self._set_reading(True)
        slicer.mrmlScene.Clear()
        main = slicer.util.mainWindow()
        self.window = ReadingWindow(session, self._closed)
        self.window.setGeometry(main.windowHandle().screen().availableGeometry)
        self.window.showMaximized()
        self.window.activateWindow()
        main.hide()

    def close(self) -> None:
        if self.window:
            self.window.close()

    def _closed(self) -> None:
        window, self.window = self.window, None
        if window:
            self._ui.readStatus.text = texts.standing(window.session)
            window.deleteLater()
        slicer.mrmlScene.Clear()
        # Before the reading window goes, or Qt would quit with its last window.
        slicer.util.mainWindow().show()
        self._set_reading(False)

    def _browse(self) -> None:
        if name := qt.QFileDialog.getExistingDirectory(slicer.util.mainWindow(), _("Open a reader's package")):
            self.open(Path(name))


def _obstacle(session: Session) -> str:
    if not (step := session.step):
        return texts.standing(session)
    try:
        session.check_washout(step)
    except Refusal as refusal:
        return str(refusal)
    return ""


def _may_clear_scene() -> bool:
    question = _("Reading closes the scene, and what is not saved in it will be lost. Go on?")
    return not slicer.mrmlScene.GetStorableNodesModifiedSinceRead() or slicer.util.confirmOkCancelDisplay(question)
