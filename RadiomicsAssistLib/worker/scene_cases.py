"""A case from what the panel sends."""

from dataclasses import replace

import numpy as np

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.images.alignment import align
from RadiomicsAssistLib.images.pictures import in_pixels
from RadiomicsAssistLib.images.scan import Scan, differ
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.worker.scene_scans import SceneImage, scan_of


def scene_case(
    intake: Intake,
    images: dict[str, SceneImage],
    rois: dict[str, Volume],
    carried: list[str],
    clinical: dict[str, float],
) -> Case:
    """Each ROI is in its image's coordinates. Those that are `carried` are the first, with no transform between."""
    scans, own = {}, {}
    for name, image in images.items():
        with concerning(name, intake):
            scan = scan_of(image)
            scans[name] = in_pixels(scan) if intake.inputs[name].lengths == "px" else scan
    for name, roi in rois.items():
        facts, first = scans[name].facts, scans[next(iter(rois))].facts
        # Then coordinates do not carry it over, and the engine pairs it by pixel or refuses.
        if not (name in carried and (facts.is_picture or differ(facts.frame, first.frame))):
            with concerning(name, intake):
                scans[name], own[name] = _on_scan(roi, images[name]["volume"].grid, scans[name])
    return Case(scans, own, {name: clinical[name] for name in intake.clinical})


def _on_scan(roi: Volume, shown: Grid, scan: Scan) -> tuple[Scan, Volume]:
    """A segment in Slicer has no extent of its own, so it is taken as a mask on the image's grid."""
    alignment, grid = align(roi, shown), scan.volume.grid
    if not alignment.fraction_outside:
        scan = replace(scan, warnings=scan.warnings + alignment.warnings)
        return scan, Volume(alignment.roi.voxels, grid, alignment.roi.start)
    # Left whole, so that what lies outside is counted.
    placed = Grid.from_affine(roi.grid.shape, grid.affine @ np.linalg.solve(shown.affine, roi.grid.affine))
    return scan, Volume(roi.voxels, replace(placed, dimensions=grid.dimensions), roi.start)
