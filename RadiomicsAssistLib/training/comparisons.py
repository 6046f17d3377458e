"""Which models are built side by side, and of which columns."""

import re

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.dataset import CLINICAL, Dataset
from RadiomicsAssistLib.training.protocol import Protocol

_MOST_PREFIXES = 8


def column_sets(dataset: Dataset, protocol: Protocol) -> dict[str, Array]:
    """The first has all columns. No set comes twice."""
    is_clinical, wanted = dataset.sources == CLINICAL, protocol.compare
    is_mixed = is_clinical.any() and not is_clinical.all()
    sets = {
        "combined" if is_mixed else "clinical" if is_clinical.all() else "radiomics": np.ones(len(is_clinical), bool)
    }
    if is_mixed:
        sets |= {
            name: columns
            for name, columns in (("clinical", is_clinical), ("radiomics", ~is_clinical))
            if name in wanted
        }
    prefixes = np.array([re.split(r"[_ ]", name)[0] for name in dataset.features], object)
    for kind, groups in (("inputs", dataset.sources), ("prefixes", prefixes)):
        if kind in wanted and 1 < len(names := dict.fromkeys(groups[~is_clinical])) <= _MOST_PREFIXES:
            sets |= {f"{name} only": (groups == name) & ~is_clinical for name in names}
    return sets
