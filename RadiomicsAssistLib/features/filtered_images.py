"""The filtered and discretised images of a plan, one at a time, with the doubts that they raise."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.discretization import Levels, discretize, suitable_width
from RadiomicsAssistLib.features.filters.registry import FILTERS
from RadiomicsAssistLib.features.intensity_classes import Neighbourhood, needs_levels
from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.plan import ByClass, Plan
from RadiomicsAssistLib.features.scheduling import started_early
from RadiomicsAssistLib.features.settings import ImageType, Settings
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.memory import require_memory

_FEW_LEVELS, _MANY_LEVELS = 2, 1000
# These take longer than their features, so other threads would have to wait for them.
_SLOW_TYPES = {"LoG", "LBP3D"}


class Filtered(NamedTuple):
    name: str
    values: Array
    levels: Levels | None
    settings: Settings
    neighbourhood: Neighbourhood
    classes: ByClass


class FilteredImages:
    def __init__(self, image: Volume, roi: Volume, plan: Plan, padding: int = 1) -> None:
        self._image, self._plan = image, plan
        padding = max([padding, *(max(settings.distances) for settings, _ in plan.types.values())])
        # Bytes for each cell of the box and each voxel of the ROI, as measured, with some room.
        per_cell, per_voxel = (20, 60) if set(plan.types) <= {"Original"} else (60, 120)
        cells = math.prod(length + 2 * min(padding, length - 1) for length in roi.voxels.shape)
        require_memory(per_cell * cells + per_voxel * int(np.count_nonzero(roi.voxels)), "This ROI")
        self.lattice = Lattice(roi, padding)
        self._few: list[str] = []
        self._many: list[str] = []

    def __iter__(self) -> Iterator[Filtered]:
        streams = {
            image_type: FILTERS[image_type].apply(self._image, self.lattice, settings, images)
            for image_type, (settings, images) in self._plan.types.items()
        }
        slow = {image_type: stream for image_type, stream in streams.items() if image_type in _SLOW_TYPES}
        with started_early(slow, self.lattice.positions.size) as started:
            for image_type in sorted(streams, key=slow.__contains__):
                yield from self._discretized(image_type, (streams | started)[image_type])

    def _discretized(self, image_type: ImageType, stream: Iterator[tuple[str, Array]]) -> Iterator[Filtered]:
        settings, images = self._plan.types[image_type]
        neighbourhood = Neighbourhood(self.lattice, settings)
        for name, values in stream:
            if image_type != "Original" and not np.isfinite(values).all():
                raise Refusal(f"The {image_type} filter carries NaN or infinite voxels into the ROI. Repair the image.")
            levels = discretize(values, self.lattice, settings) if needs_levels(images[name]) else None
            if levels and (levels.grey.size <= _FEW_LEVELS or levels.highest > _MANY_LEVELS):
                advice = f"try binWidth {suitable_width(values)}" if values.min() < values.max() else "constant"
                (self._many if levels.highest > _MANY_LEVELS else self._few).append(f"{name} ({advice})")
            yield Filtered(name, values, levels, settings, neighbourhood, images[name])

    @property
    def warnings(self) -> list[str]:
        problems = {
            "only one or two grey levels, so texture features say next to nothing": self._few,
            f"over {_MANY_LEVELS:,} grey levels, so texture features mostly measure noise": self._many,
        }
        return [f"The binning leaves {problem}: {', '.join(images)}." for problem, images in problems.items() if images]
