"""RTSTRUCT: contours, each plane of which stands for a slab as thick as the slices that it was drawn on."""

from dataclasses import replace
from functools import cached_property

import numpy as np
import pydicom

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom.files import facts_of, reading, text
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.limits import check_slices, check_voxels
from RadiomicsAssistLib.images.masks import Segment, union
from RadiomicsAssistLib.images.polygons import fill, normal_of
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Array, Grid, Volume

# Contours this near each other, or this near to flat, are in one plane.
_SAME_PLANE_MM = 0.1


class StructureSet:
    grid = None

    def __init__(self, file: pydicom.FileDataset) -> None:
        self._file = file
        self._items = {
            int(roi.ReferencedROINumber): closed
            for roi in file.get("ROIContourSequence", [])
            # Points and open lines, such as an isocentre, enclose nothing.
            if (closed := [c for c in roi.get("ContourSequence", []) if c.ContourGeometricType.startswith("CLOSED")])
        }
        rois = [roi for roi in file.StructureSetROISequence if int(roi.ROINumber) in self._items]
        self.segments = [Segment(text(roi, "ROIName") or str(roi.ROINumber), int(roi.ROINumber)) for roi in rois]
        frames = {text(roi, "ReferencedFrameOfReferenceUID") for roi in rois}
        if len(frames) > 1:
            raise Refusal("The structure set mixes the coordinates of several scans. Export one set for each scan.")
        sources = [
            text(series, "SeriesInstanceUID")
            for frame in file.get("ReferencedFrameOfReferenceSequence", [])
            for study in frame.get("RTReferencedStudySequence", [])
            for series in study.get("RTReferencedSeriesSequence", [])
        ]
        self.facts = replace(facts_of(file), frame="".join(frames), series="".join(sources[:1]))

    def voxels(self, segment: Segment, image: Scan | None) -> Volume:
        if image is None or image.volume.grid.dimensions < 3:
            raise Refusal("Contours need a 3D image to be filled on. Give the scan that they were drawn on.")
        with reading(self._file.filename):
            contours = self._contours[segment.label]
        grid = self._grid_along_contours(image.volume.grid)
        extent = np.ptp(grid.indices_of(np.vstack(contours)), axis=0) + 1
        check_voxels(extent, subject := f"The ROI {segment.name}")
        check_slices(extent[0] + self._step / grid.spacing[0], subject)
        planes: dict[float, list[Array]] = {}
        for contour in contours:
            points = grid.indices_of(contour)
            if np.ptp(points[:, 0]) > 0.5 + _SAME_PLANE_MM / grid.spacing[0]:
                raise Refusal(f"The contours of {segment.name} are not parallel. Export it as DICOM SEG or NRRD.")
            height = float(points[:, 0].mean())
            near = (known for known in planes if abs(known - height) * grid.spacing[0] < _SAME_PLANE_MM)
            planes.setdefault(next(near, height), []).append(points[:, 1:])

        heights = np.array(list(planes))
        is_drawn_on_grid = grid is image.volume.grid and image.facts.series == self.facts.series != ""
        reach = 0.5 if is_drawn_on_grid else (self._step or grid.spacing[0]) / grid.spacing[0] / 2
        slices = []
        for z in range(int(np.floor(heights.min() - reach)), int(np.ceil(heights.max() + reach)) + 1):
            distances = np.abs(heights - z - 1e-3)
            # Between two planes a slab reaches a little further, so that rounding leaves no slice empty.
            is_between = (heights < z).any() and (heights > z).any()
            if distances.min() < reach * (1.1 if is_between else 1):
                inside, corner = fill(planes[heights[distances.argmin()]])
                slices.append(Volume(inside[None], grid, (z, *corner)))
        return union(slices, grid)

    @cached_property
    def _contours(self) -> dict[int, list[Array]]:
        def points(item: pydicom.Dataset) -> Array:
            return np.reshape(np.asarray(Frame(self._file, 0, [item]).numbers("ContourData")), (-1, 3))

        # A contour that is stored twice would cancel itself.
        return {
            number: list({contour.tobytes(): contour for contour in map(points, items)}.values())
            for number, items in self._items.items()
        }

    @cached_property
    def _normal(self) -> Array:
        return normal_of([contour for contours in self._contours.values() for contour in contours])

    @cached_property
    def _step(self) -> float:
        """The usual distance between the planes of one ROI; 0 if none has two."""
        gaps = np.concatenate(
            [np.diff(np.sort([c[0] @ self._normal for c in contours])) for contours in self._contours.values()]
        )
        gaps = np.sort(gaps[gaps > _SAME_PLANE_MM])
        return float(gaps[(gaps.size - 1) // 2]) if gaps.size else 0.0

    def _grid_along_contours(self, image: Grid) -> Grid:
        """The image's own grid if its slices are parallel to the contours, else a finer one that is."""
        if abs(np.reshape(image.direction, (3, 3))[:, 2] @ self._normal) > np.cos(np.radians(0.1)):
            return image
        across = np.cross(self._normal, np.eye(3)[np.abs(self._normal).argmin()])
        across /= np.linalg.norm(across)
        direction = np.column_stack([across, np.cross(self._normal, across), self._normal])
        pixel, origin = min(image.spacing) / 3, next(iter(self._contours.values()))[0][0]
        spacing = (self._step or max(image.spacing), pixel, pixel)
        return Grid((1, 1, 1), spacing, tuple(origin.tolist()), tuple(direction.ravel().tolist()))
