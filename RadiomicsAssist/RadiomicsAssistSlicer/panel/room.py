"""Room for the outlining tools in a low window, where Slicer's logo and Data Probe would push them out of sight."""

from typing import Any

import slicer

_LOW_WINDOW_PIXELS = 900


class Room:
    def __init__(self) -> None:
        self._logo: Any = None
        self._probe: Any = None

    def make(self) -> None:
        if (window := slicer.util.mainWindow()).height < _LOW_WINDOW_PIXELS:
            logo, probe = (slicer.util.findChild(window, name) for name in ("LogoLabel", "DataProbeCollapsibleWidget"))
            self._logo, self._probe = None if logo.isHidden() else logo, None if probe.collapsed else probe
            logo.visible, probe.collapsed = False, True

    def give_back(self) -> None:
        if self._logo:
            self._logo.visible = True
        if self._probe:
            self._probe.collapsed = False
        self._logo = self._probe = None
