"""Widgets for the parts of the panel that depend on the model."""

from collections.abc import Callable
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
