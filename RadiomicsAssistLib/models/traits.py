"""What is compared of every image with the training images, whichever features a model reads."""

import math
from dataclasses import dataclass

import numpy as np

from RadiomicsAssistLib.cases.measurement import Measurement
from RadiomicsAssistLib.features.preparation import Prepared
from RadiomicsAssistLib.images.volume import Volume

# By input, and then by the names of `TRAITS`.
Traits = dict[str, dict[str, float]]


@dataclass(frozen=True)
class Trait:
    label: str
    # Lengths and sizes are held as logarithms. Within this factor of the training cases they are never far outside.
    tolerated_factor: float | None = None


TRAITS = {
    "log_finest_spacing": Trait("pixel size", 2.5),
    "log_coarsest_spacing": Trait("slice spacing", 2.5),
    "log_size": Trait("ROI's size", 3),
    "dark": Trait("ROI's 10th intensity percentile"),
    "bright": Trait("ROI's 90th intensity percentile"),
}


def size_of(roi: Volume) -> float:
    return float(np.count_nonzero(roi.voxels) * np.prod(roi.grid.spacing))


def traits_of(measurement: Measurement) -> Traits:
    return {name: _traits(extraction.prepared) for name, extraction in measurement.extractions.items()}


def in_words(measurement: Measurement, source: str, name: str, *values: float) -> str:
    """A value of a trait, or a range of them, with its unit."""
    scan, wanted = measurement.regions[source].scan, measurement.intake.inputs[source]
    if TRAITS[name].tolerated_factor:
        values = tuple(map(math.exp, values))
        unit = scan.facts.length_unit + ("²" if scan.volume.grid.dimensions == 2 else "³") * (name == "log_size")
    else:
        params = wanted.recipe.params
        unit = "" if params.setting.normalize or params.preprocessing.rescale else wanted.unit
    numbers = dict.fromkeys(f"{value:,.0f}" if abs(value) >= 100 else f"{value:.3g}" for value in values)
    return f"{' to '.join(numbers)} {unit}".strip()


def _traits(prepared: Prepared) -> dict[str, float]:
    """The geometry as acquired; the intensities as the features see them, so that normalising can do its work."""
    given, roi = prepared.alignment.roi, prepared.intensity_roi
    spacing = given.grid.spacing[-given.grid.dimensions :]
    dark, bright = np.percentile(prepared.image.cropped(roi.box).voxels[roi.voxels].astype(float), [10, 90]).tolist()
    traits = {"log_finest_spacing": math.log(min(spacing))}
    if given.grid.dimensions == 3:
        traits["log_coarsest_spacing"] = math.log(max(spacing))
    return traits | {"log_size": math.log(size_of(given)), "dark": dark, "bright": bright}
