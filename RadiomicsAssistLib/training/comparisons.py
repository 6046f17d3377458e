"""Which models are built side by side, and of which columns."""

import re

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.dataset import Dataset
from RadiomicsAssistLib.training.protocol import Protocol

_MOST_PREFIXES = 8


def column_sets(dataset: Dataset, protocol: Protocol) -> dict[str, Array]:
    """The first has all columns. No set comes twice."""
    kinds, wanted = dataset.kinds, protocol.compare
    is_clinical, present = kinds == "clinical", [kind for kind in ("clinical", "radiomics", "deep") if kind in kinds]
    sets: dict[str, Array] = {"combined" if len(present) > 1 else present[0]: np.ones(len(kinds), bool)}
    sets |= {kind: kinds == kind for kind in present if kind in wanted}
    prefixes = np.array([re.split(r"[_ ]", name)[0] for name in dataset.features], object)
    for way, groups in (("inputs", dataset.sources), ("prefixes", prefixes)):
        if way in wanted and 1 < len(names := dict.fromkeys(groups[~is_clinical])) <= _MOST_PREFIXES:
            sets |= {f"{name} only": (groups == name) & ~is_clinical for name in names}
    return sets
