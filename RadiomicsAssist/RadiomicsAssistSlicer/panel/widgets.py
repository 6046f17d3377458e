"""Widgets for the parts of the panel that depend on the model."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer


def plain_label(text: str) -> Any:
    """A model may come from another hospital, so its names are never taken for HTML."""
    label = qt.QLabel()
    label.textFormat = qt.Qt.PlainText
    label.text = text
    return label


def node_selector(node_types: list[str], when_none: str, on_change: Callable[[Any], None]) -> Any:
    """It starts empty, and never chooses a new node by itself."""
    selector = slicer.qMRMLNodeComboBox()
    selector.nodeTypes, selector.showChildNodeTypes = node_types, False
    selector.addEnabled = selector.removeEnabled = False
    selector.noneEnabled, selector.noneDisplay = True, when_none
    selector.setMRMLScene(slicer.mrmlScene)
    selector.connect("currentNodeChanged(vtkMRMLNode*)", on_change)
    return selector


def remove_rows(layout: Any) -> None:
    while item := layout.takeAt(0) if layout.count() else None:
        item.widget().blockSignals(True)
        item.widget().hide()
        item.widget().deleteLater()


def chosen(selector: Any) -> str | None:
    return selector.currentText if selector.currentIndex > 0 else None


def offer(selector: Any, none: str, names: list[str]) -> None:
    """Keeps the choice, if it is still among them."""
    before, was_blocked = chosen(selector), selector.blockSignals(True)
    selector.clear()
    selector.addItems([none, *names])
    selector.setCurrentIndex(names.index(before) + 1 if before in names else 0)
    selector.enabled = bool(names)
    selector.blockSignals(was_blocked)


def select_data(selector: Any, data: str, title: str) -> None:
    """It is added if it is not there."""
    if selector.findData(data) < 0:
        selector.addItem(title, data)
    selector.setCurrentIndex(selector.findData(data))


def fit_rows(table: Any, most: int) -> None:
    rows_height = min(table.rowCount, most) * table.verticalHeader().defaultSectionSize
    table.setFixedHeight(table.horizontalHeader().sizeHint.height() + rows_height + 2 * table.frameWidth)


def ask_where_to_save(title: str, suggestion: str, kinds: str) -> Path | None:
    """A name that is typed without a suffix gets the suggestion's, before the dialog asks about replacing a file."""
    dialog = qt.QFileDialog(slicer.util.mainWindow(), title, suggestion, kinds)
    dialog.acceptMode, dialog.defaultSuffix = qt.QFileDialog.AcceptSave, Path(suggestion).suffix
    path = Path(dialog.selectedFiles()[0]) if dialog.exec() else None
    dialog.deleteLater()
    return path


def confirm(question: str) -> bool:
    buttons = qt.QMessageBox.Yes | qt.QMessageBox.No
    box = qt.QMessageBox(qt.QMessageBox.Question, "RadiomicsAssist", question, buttons, slicer.util.mainWindow())
    box.textFormat = qt.Qt.PlainText
    box.setDefaultButton(qt.QMessageBox.No)
    is_agreed = box.exec() == qt.QMessageBox.Yes
    box.deleteLater()
    return bool(is_agreed)
