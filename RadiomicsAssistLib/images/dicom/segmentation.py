"""DICOM SEG: binary, fractional and label-map segmentations."""

from dataclasses import replace

import numpy as np
import pydicom

from RadiomicsAssistLib.images.dicom.files import facts_of, reading, text
from RadiomicsAssistLib.images.dicom.frames import Frame, frames_of
from RadiomicsAssistLib.images.dicom.pixels import stored_pixels
from RadiomicsAssistLib.images.dicom.stacking import in_order, nominal_step, slice_grid
from RadiomicsAssistLib.images.masks import Segment, union
from RadiomicsAssistLib.images.pictures import pixel_grid
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Grid, Volume


class Segmentation:
    grid = None

    def __init__(self, file: pydicom.FileDataset) -> None:
        self._file, self._frames = file, frames_of(file)
        self._is_label_map = file.get("SegmentationType") == "LABELMAP"
        sources = file.get("ReferencedSeriesSequence")
        self.facts = replace(
            facts_of(file),
            series=text(sources[0], "SeriesInstanceUID") if sources else "",
            is_picture=not self._frames[0].layout,
        )
        self.segments = [
            Segment(text(item, "SegmentLabel") or str(item.SegmentNumber), item.SegmentNumber)
            for item in file.SegmentSequence
            if item.SegmentNumber
        ]

    def voxels(self, segment: Segment, image: Scan | None) -> Volume:
        with reading(self._file.filename):
            grid, slices = self._stack(image.volume.grid if image else None)
            frames = [
                f for f in self._frames if self._is_label_map or f.get("ReferencedSegmentNumber") == segment.label
            ]
            # A fractional segment is its voxels above one half; a binary one has a maximum of 1.
            half = (self._file.get("MaximumFractionalValue") or 1) / 2
            parts = [
                Volume((pixels == segment.label if self._is_label_map else pixels > half)[None], grid, start).trimmed()
                for pixels, start in zip(map(stored_pixels, frames), ((slices[f], 0, 0) for f in frames), strict=True)
            ]
        return union(parts, grid)

    def _stack(self, image: Grid | None) -> tuple[Grid, dict[Frame, int]]:
        """Empty slices are left out of the file, so the step between slices is not simply that between frames."""
        if self.facts.is_picture:
            return pixel_grid((self._file.Rows, self._file.Columns)), dict.fromkeys(self._frames, 0)
        frames, offsets = in_order(self._frames)
        heights, gaps = offsets[:, 2], np.diff(offsets[:, 2])
        stated = abs(frames[0].number("SpacingBetweenSlices", 0))
        candidates = [stated, image.spacing[0] if image and not stated else 0, nominal_step(frames[0])]
        smallest = float(gaps[gaps > 0.01].min(initial=np.inf))
        for step in filter(None, [*candidates, smallest]):
            # Counted gap by gap, so that the rounding of a stated step does not add up.
            places = np.concatenate([[0], np.cumsum(np.round(gaps / step))]).astype(int)
            exact = float(heights[-1] / places[-1]) if places[-1] else step
            is_even = abs(exact / step - 1) < 0.02 and np.abs(heights - places * exact).max() < exact / 10
            if is_even and np.abs(offsets[:, :2]).max() < 0.25:
                return slice_grid(frames[0], int(places[-1]) + 1, exact), dict(
                    zip(frames, places.tolist(), strict=True)
                )
        raise ValueError("its frames do not lie on one regular grid")
