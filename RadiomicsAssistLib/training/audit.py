"""Looking for what would make a model seem better than it is: copies of cases, and predictors that give the answer."""

import base64
import hashlib
import re

import numpy as np
from PIL import Image
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.training.steps.rankings import unit_columns

# Rows x columns, and slices x rows x columns. Cut-outs of round lesions resemble each other more than pictures do.
_THUMBNAILS = {2: ((1, 32, 48), 0.99), 3: ((8, 12, 12), 0.999)}
_ID_NAME = re.compile(
    r"(^|_)(id|uid|mrn|index|accession|unnamed:_\d+|no|nr|number)$|(case|patient|subject|study|image|row)id$"
)
_MOST_VALUES = 10


def signature(volume: Volume) -> str:
    """Its voxels' hash, and a thumbnail of 8 bits."""
    voxels = volume.voxels
    digest = hashlib.sha256(np.ascontiguousarray(voxels, np.float32).data).hexdigest()
    dimensions = 2 if len(voxels) == 1 else 3
    depth, rows, columns = _THUMBNAILS[dimensions][0]
    slabs = (voxels[z * len(voxels) // depth : -(-(z + 1) * len(voxels) // depth)] for z in range(depth))
    means = (np.nan_to_num(slab.mean(axis=0, dtype=np.float32)) for slab in slabs)
    small = np.array(
        [np.asarray(Image.fromarray(mean).resize((columns, rows), Image.Resampling.BILINEAR)) for mean in means]
    )
    levels = np.round(255 * (small - small.min()) / (np.ptp(small) or 1)).astype(np.uint8)
    return f"{digest} {dimensions} {base64.b64encode(levels.tobytes()).decode()}"


def duplicate_images(signatures: list[str]) -> list[tuple[int, int]]:
    """Pairs of cases whose images are the same, or nearly."""
    digests, dimensions, thumbnails = zip(*map(str.split, signatures), strict=True)
    pairs = set(_equal_pairs(np.array(digests)))
    for count, (_, limit) in _THUMBNAILS.items():
        if (cases := np.flatnonzero(np.equal(dimensions, str(count)))).size:
            pixels = np.array([np.frombuffer(base64.b64decode(thumbnails[case]), np.uint8) for case in cases], float)
            units = unit_columns(pixels.T).astype(np.float32)
            for first in range(0, cases.size, 1024):
                near = np.argwhere(units[:, first : first + 1024].T @ units > limit) + np.array([first, 0])
                pairs |= {(int(one), int(other)) for one, other in cases[near] if one < other}
    return sorted(pairs)


def duplicate_rows(values: Array) -> list[tuple[int, int]]:
    """With only a few measured values, different patients can well agree in all."""
    is_continuous = (np.diff(np.sort(values, axis=0), axis=0) > 0).mean(axis=0) > 0.4
    return _equal_pairs(np.nan_to_num(values[:, is_continuous])) if is_continuous.sum() >= 5 else []


def _equal_pairs(items: Array) -> list[tuple[int, int]]:
    groups: dict[bytes, list[int]] = {}
    for case, item in enumerate(items):
        groups.setdefault(item.tobytes(), []).append(case)
    return [
        (one, other) for group in groups.values() for place, one in enumerate(group) for other in group[place + 1 :]
    ]


def is_identifier(column: str, values: Array) -> bool:
    """By its name, or because it counts the rows."""
    is_whole, distinct = not (values % 1).any(), len(np.unique(values))
    counts_rows = is_whole and distinct == len(values) == np.ptp(values) + 1
    return bool(counts_rows or (is_whole and distinct > len(values) / 3 and _ID_NAME.search(column)))


def copies_outcome(values: Array, outcomes: Array) -> bool:
    """Whether its few values settle the outcome of every case, as a recoded label or its definition does."""
    is_known = ~np.isnan(values)
    distinct, codes = np.unique(values[is_known], return_inverse=True)
    if len(distinct) > min(max(_MOST_VALUES, outcomes.max() + 1), is_known.sum() / 5) or is_known.mean() < 0.5:
        return False
    return len(set(outcomes[is_known])) > 1 and len(set(zip(codes, outcomes[is_known], strict=True))) == len(distinct)


def separation(values: Array, outcomes: Array) -> Array:
    """For each column, its AUC in the better direction; with several classes, the mean over their pairs."""
    aucs = []
    for one in range(outcomes.max() + 1):
        for other in range(one):
            rows = np.isin(outcomes, [one, other])
            # What is missing ranks lowest, so that a value recorded for one class alone shows too.
            ranks, members = rankdata(np.nan_to_num(values[rows], nan=-np.inf), axis=0), outcomes[rows] == one
            aucs.append((ranks[members].mean(axis=0) - (members.sum() + 1) / 2) / (~members).sum())
    return np.asarray(np.mean(0.5 + np.abs(np.subtract(aucs, 0.5)), axis=0))
