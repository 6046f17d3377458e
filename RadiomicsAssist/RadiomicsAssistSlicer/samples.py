"""Synthetic cases for Slicer's Sample Data. They are made on the spot, so nothing is downloaded."""

from pathlib import Path
from typing import Any

import slicer
from slicer.i18n import tr as _

from RadiomicsAssistSlicer import RESOURCES

_MODEL = "lung-nodule-ct"


def register() -> None:
    from SampleData import SampleDataLogic

    for name, load in (
        (_("Chest phantom (synthetic)"), load_phantom),
        (_("Phantom worklist (synthetic)"), load_worklist),
    ):
        SampleDataLogic.registerCustomSampleDataSource(
            category="RadiomicsAssist",
            sampleName=name,
            uris="",
            customDownloader=load,
            thumbnailFileName=str(RESOURCES / "Icons" / "Phantom.png"),
        )


def load_phantom(_source: Any = None) -> None:
    """Its large nodule is outlined, and the small one is left to the user."""
    from dataclasses import asdict

    from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
    from RadiomicsAssistLib.images.scan import HU, Facts
    from RadiomicsAssistSlicer.scene import nodes

    panel, (voxels, labels) = _open_panel(), chest_phantom()
    image = nodes.add_image(_("Chest phantom (synthetic)"), voxels, asdict(Facts("CT", HU)))
    nodes.add_segments(outlines := nodes.new_segmentation(image), [(_("Lesion 1"), labels.where(LARGE_NODULE))])
    image.GetDisplayNode().SetAutoWindowLevel(False)
    image.GetDisplayNode().SetWindowLevel(1500, -500)
    panel.use({"image": image}, {"": outlines}, {})
    panel.show_case()


def load_worklist(_source: Any = None) -> None:
    panel, folder = _open_panel(), Path(slicer.mrmlScene.GetCacheManager().GetRemoteCacheDirectory(), "RadiomicsAssist")
    arguments = {"folder": str(folder)}
    panel.logic.jobs.start(
        _("Making phantoms"), "phantom_cases", lambda: arguments, lambda path: panel.worklist.open(Path(path))
    )


def _open_panel() -> Any:
    from RadiomicsAssistLib.models.archive import bundled_models

    slicer.util.selectModule("RadiomicsAssist")
    widget = slicer.util.getModuleWidget("RadiomicsAssist")
    widget.use_model(bundled_models()[_MODEL])
    return widget.panel
