"""The classes that measure intensities, each as a job on one filtered image."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from typing import Any

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.classes import firstorder, glcm, gldm, glrlm, glszm, ngtdm
from RadiomicsAssistLib.features.discretization import Levels, suitable_width
from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.plan import ByClass
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array

# The names of the values that each class's kernel returns.
NAMES = {
    "firstorder": firstorder.NAMES,
    "glcm": glcm.NAMES,
    "gldm": gldm.NAMES,
    "glrlm": glrlm.NAMES,
    "glszm": glszm.NAMES,
    "ngtdm": ngtdm.NAMES,
}
_UNWEIGHTED = np.empty(0)


def needs_levels(classes: ByClass) -> bool:
    return any(kind != "firstorder" or firstorder.OF_LEVELS.intersection(names) for kind, names in classes.items())


class Neighbourhood:
    """The directions and weights that settings give the texture kernels."""

    def __init__(self, lattice: Lattice, settings: Settings) -> None:
        self.settings, self.shape = settings, lattice.shape
        self.voxel_volume = float(np.prod(lattice.roi.grid.spacing))
        # Runs and zones always go from a voxel to the next; the other classes go as far as `distances` says.
        self.adjacent, distant = (lattice.directions(distances, settings) for distances in ((1,), settings.distances))
        self.adjacent_steps, self.steps = lattice.steps(self.adjacent), lattice.steps(distant)
        self.links = _link_table(self.adjacent.tobytes())
        self.run_weights = self.pair_weights = _UNWEIGHTED
        if settings.weightingNorm:
            run_lengths, pair_lengths = (
                lattice.lengths(directions, settings) for directions in (self.adjacent, distant)
            )
            self.run_weights = np.ones(len(self.adjacent)) if run_lengths is None else run_lengths
            self.pair_weights = np.ones(len(distant)) if pair_lengths is None else np.exp(-(pair_lengths**2))

    def arguments(self, kind: str, wanted: list[str]) -> Any:
        """What a texture class's kernel takes after the levels."""
        if kind == "glcm":
            return self.steps, self.pair_weights, self.settings.symmetricalGLCM, glcm.needed(wanted)
        return {
            "gldm": (self.steps, self.settings.gldm_a),
            "glrlm": (self.shape, self.adjacent, self.adjacent_steps, self.run_weights),
            "glszm": (self.adjacent_steps, self.links),
            "ngtdm": (self.steps,),
        }[kind]


_TEXTURES: dict[str, Callable[..., Array]] = {
    "glcm": glcm.statistics,
    "gldm": gldm.statistics,
    "glrlm": glrlm.statistics,
    "glszm": glszm.statistics,
    "ngtdm": ngtdm.statistics,
}


def jobs(
    values: Array, levels: Levels | None, neighbourhood: Neighbourhood, classes: ByClass
) -> Iterator[tuple[str, Callable[[], Array]]]:
    for kind, wanted in classes.items():
        if kind == "firstorder":
            yield kind, partial(_first_order, values, levels, neighbourhood)
            continue
        if kind == "glcm" and levels and levels.grey.size > glcm.MAX_LEVELS:
            raise Refusal(
                f"The ROI has {levels.grey.size:,} grey levels, above the GLCM's limit of {glcm.MAX_LEVELS:,}. "
                f"A binWidth of {suitable_width(values)} suits its intensities."
            )
        yield kind, partial(_TEXTURES[kind], levels, *neighbourhood.arguments(kind, wanted))


def _first_order(values: Array, levels: Levels | None, neighbourhood: Neighbourhood) -> Array:
    counts = levels.counts if levels else np.empty(0, np.int64)
    shift = float(neighbourhood.settings.voxelArrayShift)
    return firstorder.statistics(firstorder.ordered(values), counts, shift, neighbourhood.voxel_volume)


@cache
def _link_table(directions: bytes) -> Array:
    return glszm.link_table(np.frombuffer(directions, np.int64).reshape(-1, 3).copy())
