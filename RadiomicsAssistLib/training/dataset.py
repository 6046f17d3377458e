"""A cohort as numbers."""

from dataclasses import dataclass, field, replace

import numpy as np

from RadiomicsAssistLib.features.deep.names import maker_of
from RadiomicsAssistLib.images.volume import Array

# The source of a feature that is not measured on an image.
CLINICAL = ""


@dataclass(frozen=True)
class Dataset:
    features: list[str]
    # Cases x features in single precision, as a model gets them. NaN is missing, and a choice is its place.
    values: Array
    # For each feature: its number of choices, or 0; and its input, or CLINICAL.
    levels: Array
    sources: Array
    outcomes: Array
    # Numbers. Cases that must not be parted share one.
    patients: Array
    centres: Array | None = None
    # Cases x further outlines x features; NaN for a case that was outlined once.
    repeats: Array | None = None
    # By input, what its network is shown of each case.
    cutouts: dict[str, Array] = field(default_factory=dict)

    def rows(self, rows: Array) -> "Dataset":
        centres, repeats = (None if part is None else part[rows] for part in (self.centres, self.repeats))
        return replace(
            self,
            values=self.values[rows],
            outcomes=self.outcomes[rows],
            patients=self.patients[rows],
            centres=centres,
            repeats=repeats,
            cutouts={name: own[rows] for name, own in self.cutouts.items()},
        )

    @property
    def kinds(self) -> Array:
        """Of each feature: "clinical", "radiomics" or "deep"."""
        measured = ["deep" if maker_of(name) else "radiomics" for name in self.features]
        return np.where(self.sources == CLINICAL, "clinical", measured)

    def columns(self, is_kept: Array) -> "Dataset":
        return replace(
            self,
            features=np.array(self.features, object)[is_kept].tolist(),
            values=self.values[:, is_kept],
            levels=self.levels[is_kept],
            sources=self.sources[is_kept],
            repeats=None if self.repeats is None else self.repeats[..., is_kept],
        )
