"""Outlining nodules through the runner, with prompts as rough as a user's."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from scipy import ndimage

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.segmentation.library import Segmenter
from RadiomicsAssistLib.segmentation.runner import segment
from RadiomicsAssistLib.segmentation.view import points_of, world_bounds
from RadiomicsAssistLib.training.nodule_outline.nodules import Nodule
from RadiomicsAssistLib.training.nodule_outline.surroundings import surrounded


@dataclass(frozen=True)
class Trial:
    image: Volume
    # None if no nodule was found.
    outline: Volume | None
    dice: float


def run_trials(segmenter: Segmenter, nodules: list[Nodule]) -> dict[str, list[Trial]]:
    """For each kind of prompt, a trial for each nodule."""
    random = np.random.default_rng(1)
    trials: dict[str, list[Trial]] = {}
    for nodule in nodules:
        for kind, image, prompt in _prompts(nodule, random):
            trials.setdefault(kind, []).append(_trial(segmenter, nodule, image, prompt))
    return trials


def _prompts(nodule: Nodule, random: np.random.Generator) -> Iterator[tuple[str, Volume, Array | None]]:
    scan, _ = surrounded(nodule, random)
    low, high = world_bounds(nodule.outline)
    box = nodule.outline.box.grown(1)
    depth = ndimage.distance_transform_edt(nodule.outline.padded_to(box, bool), nodule.outline.grid.spacing)
    click = points_of(scan.grid, random.choice(np.argwhere(depth >= depth.max() / 3), 1) + box.start)
    loose = np.array([low - random.uniform(2, 12, 3), high + random.uniform(2, 12, 3)])
    flat = np.array([low - random.uniform(1, 5, 3), high + random.uniform(1, 5, 3)])
    across = random.integers(3)
    flat[:, across] = click[0, across]

    yield "The crop, no prompt", nodule.crop, None
    yield "The crop, off-centre click", nodule.crop, click
    yield "Surrounded, loose box", scan, loose
    yield "Surrounded, flat box", scan, flat
    yield "Surrounded, off-centre click", scan, click


def _trial(segmenter: Segmenter, nodule: Nodule, image: Volume, prompt: Array | None) -> Trial:
    whole, given = image.detached(), nodule.outline.padded_to(image.box, bool)
    try:
        outline = segment(segmenter, [whole], prompt).where(1)
    except Refusal:
        return Trial(whole, None, 0.0)
    found = outline.padded_to(whole.box, bool)
    return Trial(whole, outline, float(2 * np.sum(found & given) / (found.sum() + given.sum())))
