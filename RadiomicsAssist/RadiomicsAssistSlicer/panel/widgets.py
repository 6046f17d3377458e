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
