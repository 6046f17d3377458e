"""Slicer's four-up layout with the waterfall in place of the 3D view; for a picture, only its upper half."""

from typing import Any

import slicer

# A saved scene records the layout's number, and an unknown number opens with no views. So the module borrows one that
# every Slicer has and no menu offers.
_BORROWED = slicer.vtkMRMLLayoutNode.SlicerLayoutDefaultView
_TAG = "radiomicsassistwaterfall"


def _slice_view(name: str, orientation: str, color: str) -> str:
    properties = {"orientation": orientation, "viewlabel": name[0], "viewcolor": color}
    body = "".join(f'<property name="{key}" action="default">{value}</property>' for key, value in properties.items())
    return f'<item><view class="vtkMRMLSliceNode" singletontag="{name}">{body}</view></item>'


_FOR_PICTURE = f'<layout type="horizontal">{_slice_view("Red", "Axial", "#F34A33")}<item><{_TAG}/></item></layout>'
_FOR_VOLUME = f"""
<layout type="vertical" split="true">
  <item splitSize="600">{_FOR_PICTURE}</item>
  <item splitSize="400"><layout type="horizontal">
    {_slice_view("Green", "Coronal", "#6EB04B")}{_slice_view("Yellow", "Sagittal", "#EDD54C")}
  </layout></item>
</layout>"""


class ResultLayout:
    def __init__(self, pane: Any) -> None:
        self._manager = slicer.app.layoutManager()
        self._previous = slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView
        self._description = _FOR_VOLUME
        self._own_description = self._node.GetLayoutDescription(_BORROWED)
        self._factory = slicer.qSlicerSingletonViewFactory()
        self._factory.setTagName(_TAG)
        self._factory.setWidget(pane)
        self._manager.registerViewFactory(self._factory)

    @property
    def _node(self) -> Any:
        return self._manager.layoutLogic().GetLayoutNode()

    @property
    def is_shown(self) -> bool:
        return bool(self._node.GetCurrentLayoutDescription() in (_FOR_VOLUME, _FOR_PICTURE))

    def show(self) -> None:
        if not self.is_shown:
            self._previous = self._manager.layout
            self._node.SetLayoutDescription(_BORROWED, self._description)
            self._manager.setLayout(_BORROWED)

    def fit(self, image: Any) -> None:
        is_flat = image and image.GetImageData() and image.GetImageData().GetDimensions()[2] == 1
        if image and (description := _FOR_PICTURE if is_flat else _FOR_VOLUME) != self._description:
            self._description = description
            if self.is_shown:
                self._node.SetLayoutDescription(_BORROWED, description)

    def hide(self) -> None:
        """Back to the earlier layout, unless the user has chosen another since."""
        if self.is_shown:
            self._manager.setLayout(self._previous)
        self._node.SetLayoutDescription(_BORROWED, self._own_description)


def show_whole(image: Any) -> None:
    """In its own planes. The views start from their usual ones, since a picture turns all three to its one plane."""
    for node in slicer.util.getNodesByClass("vtkMRMLSliceNode"):
        node.SetOrientationToDefault()
    slicer.util.setSliceViewerLayers(background=image, fit=True, rotateToVolumePlane=True)
