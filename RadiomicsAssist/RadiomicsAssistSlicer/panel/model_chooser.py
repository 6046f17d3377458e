"""Choosing a model and reading its card."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.i18n import tr as _

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.archive import known_models, read_archive, title_of
from RadiomicsAssistLib.models.library import SUFFIX
from RadiomicsAssistSlicer.panel.widgets import select_data


class ModelChooser:
    def __init__(self, ui: Any, on_change: Callable[[], None], on_refusal: Callable[[str], None]) -> None:
        self._selector, self._on_refusal = ui.modelSelector, on_refusal
        self.card_dialog: Any = None
        for name, path in known_models().items():
            self._selector.addItem(name, str(path))
        self._selector.connect("currentIndexChanged(int)", lambda _index: on_change())
        ui.cardButton.connect("clicked()", self._show_card)

    @property
    def path(self) -> Path | None:
        return Path(self._selector.currentData) if self._selector.currentData else None

    def add(self, path: Path) -> None:
        select_data(self._selector, str(path), title_of(path))

    def drop_chosen(self) -> None:
        self._selector.removeItem(self._selector.currentIndex)

    def browse(self, use: Callable[[Path], None]) -> None:
        # A model that has just been trained is the likeliest to be imported.
        start = "" if self.path in known_models().values() else str(self.path)
        if name := qt.QFileDialog.getOpenFileName(slicer.util.mainWindow(), _("Choose a model"), start, model_files()):
            use(Path(name))

    def _show_card(self) -> None:
        if not self.path:
            return
        try:
            card = read_archive(self.path).card
        except Refusal as refusal:
            return self._on_refusal(str(refusal))
        if self.card_dialog is None:
            self.card_dialog = qt.QDialog(slicer.util.mainWindow())
            self.card_dialog.setWindowTitle(_("Model card"))
            self.card_dialog.resize(720, 680)
            self._card_text = qt.QTextEdit()
            self._card_text.setReadOnly(True)
            qt.QVBoxLayout(self.card_dialog).addWidget(self._card_text)
        # A card may come from another hospital. Its HTML and images stay text, so that it can load no file or share.
        self._card_text.setMarkdown(card.replace("<", "&lt;").replace("![", "! ["))
        self.card_dialog.show()
        self.card_dialog.raise_()


def model_files() -> str:
    return f"{_('RadiomicsAssist models')} (*{SUFFIX})"
