"""Outlining the one nodule that a prompt means.

The network sees a cube whose side follows the nodule's size. So the cube is first put where the prompt is, and then
moved and scaled onto what the network found there.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.segmentation.config import Config
from RadiomicsAssistLib.segmentation.devices import Network
from RadiomicsAssistLib.segmentation.prompt import Prompt
from RadiomicsAssistLib.segmentation.sampling import covered, sampled
from RadiomicsAssistLib.segmentation.view import SMALLEST_SIDE_MM, View, network_input, points_of, world_bounds

_CLICK_SIDES_MM = (22.0, 36.0, 60.0)
_BOX_ZOOMS = (1.0, 0.67, 0.45)
# How far beside the nodule a click may land, and how far the outline may reach out of a box.
_CLICK_MISS_MM, _BOX_TOLERANCE_MM = 3.0, 1.0
# Chosen on the validation patients: at one half, the outlines were smaller than the given ones.
_THRESHOLD = 0.4
# A first view is badly placed, and only has to say where to look again.
_GLIMPSE_THRESHOLD = 0.04
_MIRRORS: tuple[tuple[int, ...], ...] = ((), (2, 3), (2, 4), (3, 4))


@dataclass(frozen=True)
class _Finding:
    outline: Volume
    score: float

    @property
    def view(self) -> View:
        return View.around(*world_bounds(self.outline))


def outline_nodule(image: Volume, prompt: Prompt, config: Config, network: Network) -> Volume:
    search = _Search(image, prompt, config, network)
    glimpses = filter(None, (search.look(view, 1, (_THRESHOLD, _GLIMPSE_THRESHOLD)) for view in _first_views(prompt)))
    findings = filter(None, (search.look(glimpse.view, 2) for glimpse in glimpses))
    if not (best := max(findings, key=lambda finding: finding.score, default=None)):
        raise Refusal("No nodule was found there. Click nearer its middle, drag a box around it, or paint it by hand.")
    outline = (search.look(best.view, len(_MIRRORS)) or best).outline
    return Volume(outline.voxels.astype(np.uint8), outline.grid, outline.start)


def _first_views(prompt: Prompt) -> list[View]:
    """Several, since neither a click nor a loose box tells the nodule's size."""
    side = View.around(prompt.low, prompt.high).side
    sides = _CLICK_SIDES_MM if prompt.is_click else sorted({max(side * zoom, SMALLEST_SIDE_MM) for zoom in _BOX_ZOOMS})
    return [View(prompt.centre, side) for side in sides]


class _Search:
    def __init__(self, image: Volume, prompt: Prompt, config: Config, network: Network) -> None:
        self._image = Volume(image.voxels.astype(np.float32), image.grid, image.start)
        self._prompt, self._config, self._network = prompt, config, network
        self._allowed = image.box if prompt.is_click else prompt.region(image.grid, _BOX_TOLERANCE_MM).within(image.box)

    def look(self, view: View, mirrors: int, thresholds: tuple[float, ...] = (_THRESHOLD,)) -> _Finding | None:
        grid, config = view.grid(self._config.roi_size), self._config
        if 0 in (box := grid.box_on(self._image.grid, grid.box).within(self._allowed)).shape:
            return None
        values = torch.from_numpy(network_input(self._image, grid, config.normalize_mode, config.bounds))[None, None]
        votes = [self._network(values.flip(axes)).flip(axes).softmax(1)[0, 1] for axes in _MIRRORS[:mirrors]]
        seen, voxels = Volume(torch.stack(votes).mean(0).numpy(), grid), self._image.grid.cropped(box)
        probability = Volume(sampled(seen, voxels) * covered(seen, voxels), self._image.grid, box.start)
        return next(filter(None, (self._meant(probability, threshold) for threshold in thresholds)), None)

    def _meant(self, probability: Volume, threshold: float) -> _Finding | None:
        """The connected piece that has the most weight near the prompt's centre."""
        pieces, count = ndimage.label(probability.voxels > threshold)
        if not count:
            return None
        prompt, found = self._prompt, pieces > 0
        offsets = points_of(probability.grid, np.argwhere(found) + probability.start) - prompt.centre
        spread = np.maximum((prompt.high - prompt.low) / 4, _CLICK_MISS_MM / 2)
        weights = np.bincount(pieces[found], np.exp(-0.5 * np.square(offsets / spread).sum(axis=1)))
        chosen = pieces == weights[1:].argmax() + 1
        if prompt.is_click and np.linalg.norm(offsets[chosen[found]], axis=1).min() > _CLICK_MISS_MM:
            return None
        outline = Volume(chosen, probability.grid, probability.start).trimmed()
        return _Finding(outline, float(weights.max() * probability.voxels[chosen].mean()))
