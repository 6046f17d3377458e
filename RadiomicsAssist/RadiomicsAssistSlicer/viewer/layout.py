"""Slicer's four-up layout with the waterfall in place of the 3D view."""

from typing import Any

import slicer

LAYOUT_ID = 7411
_TAG = "radiomicsassistwaterfall"


def _slice_view(name: str, orientation: str, color: str) -> str:
    properties = {"orientation": orientation, "viewlabel": name[0], "viewcolor": color}
    body = "".join(f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items())
    return f'<item><view class="vtkMRMLSliceNode" singletontag="{name}">{body}</view></item>'


_DESCRIPTION = f"""
<layout type="vertical" split="true">
  <item splitSize="600"><layout type="horizontal">
    {_slice_view("Red", "Axial", "#F34A33")}<item><{_TAG}/></item>
  </layout></item>
  <item splitSize="400"><layout type="horizontal">
    {_slice_view("Green", "Coronal", "#6EB04B")}{_slice_view("Yellow", "Sagittal", "#EDD54C")}
  </layout></item>
</layout>"""


class ResultLayout:
    def __init__(self, pane: Any) -> None:
        self._manager = slicer.app.layoutManager()
        self._previous = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
        self._factory = slicer.qSlicerSingletonViewFactory()
        self._factory.setTagName(_TAG)
        self._factory.setWidget(pane)
        self._manager.registerViewFactory(self._factory)

    @property
    def is_shown(self) -> bool:
        return bool(self._manager.layout == LAYOUT_ID)

    def show(self) -> None:
        if not self.is_shown:
            self._previous = self._manager.layout
            self._manager.layoutLogic().GetLayoutNode().AddLayoutDescription(LAYOUT_ID, _DESCRIPTION)
            self._manager.setLayout(LAYOUT_ID)

    def hide(self) -> None:
        """Back to the earlier layout, unless the user has chosen another since."""
        if self.is_shown:
            self._manager.setLayout(self._previous)

    def cleanup(self) -> None:
        self._manager.unregisterViewFactory(self._factory)
