"""Outlining the one nodule that a prompt means.

The network sees a cube whose side follows the nodule's size. So the cube is first put where the prompt is, and then
moved and scaled onto what the network found there.
"""

from dataclasses import dataclass

import numpy as np
import torch
from scipy import ndimage

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Box, Volume
from RadiomicsAssistLib.segmentation.config import Config
from RadiomicsAssistLib.segmentation.devices import Network
from RadiomicsAssistLib.segmentation.prompt import Prompt
from RadiomicsAssistLib.segmentation.sampling import covered, sampled
from RadiomicsAssistLib.segmentation.view import View, network_input, points_of, world_bounds

_CLICK_SIDES_MM = (22.0, 36.0, 60.0)
_CLICK_MISS_MM = 3.0
_BOX_TOLERANCE_MM = 1.0
_REFINEMENTS = 3
_MIRRORS = ((), (2, 3), (2, 4), (3, 4))


@dataclass(frozen=True)
class _Finding:
    outline: Volume
    confidence: float


def outline_nodule(image: Volume, prompt: Prompt, config: Config, network: Network) -> Volume:
    search = _Search(image, prompt, config, network)
    findings = [finding for view in search.first_views() if (finding := search.follow(view))]
    if not findings:
        raise Refusal("No nodule was found there. Click nearer its middle, drag a box around it, or paint it by hand.")
    outline = max(findings, key=lambda finding: finding.confidence).outline
    return Volume(outline.voxels.astype(np.uint8), outline.grid, outline.start)


class _Search:
    def __init__(self, image: Volume, prompt: Prompt, config: Config, network: Network) -> None:
        self._image = Volume(image.voxels.astype(np.float32), image.grid, image.start)
        self._prompt, self._config, self._network = prompt, config, network
        self._centre = (prompt.low + prompt.high) / 2
        self._allowed: Box = image.box
        if not prompt.is_click:
            self._allowed = prompt.region(image.grid, _BOX_TOLERANCE_MM).within(image.box)

    def first_views(self) -> list[View]:
        if self._prompt.is_click:
            return [View(self._centre, side) for side in _CLICK_SIDES_MM]
        side = View.around(self._prompt.low, self._prompt.high).side
        return [View(self._centre, side * scale) for scale in (1, 0.7, 0.45) if side * scale >= 19]

    def follow(self, view: View) -> _Finding | None:
        finding = None
        for _ in range(_REFINEMENTS):
            if not (finding := self._look(view)):
                break
            view = View.around(*world_bounds(finding.outline))
        return finding

    def _look(self, view: View) -> _Finding | None:
        grid, config = view.grid(self._config.roi_size), self._config
        values = torch.from_numpy(network_input(self._image, grid, config.normalize_mode, config.bounds))[None, None]
        logits = self._network(torch.cat([values.flip(axes) for axes in _MIRRORS]))
        votes = [vote[None].flip(axes)[0, 1] for vote, axes in zip(logits.softmax(1), _MIRRORS, strict=True)]
        seen = Volume(torch.stack(votes).mean(0).numpy(), grid)
        box = grid.box_on(self._image.grid, grid.box).within(self._allowed)
        if 0 in box.shape:
            return None
        voxels = self._image.grid.cropped(box)
        return self._meant(Volume(sampled(seen, voxels) * covered(seen, voxels), self._image.grid, box.start))

    def _meant(self, probability: Volume) -> _Finding | None:
        """The connected piece that has the most weight near the prompt's centre."""
        pieces, count = ndimage.label(probability.voxels > 0.5)
        if not count:
            return None
        indices = np.argwhere(pieces)
        offsets = points_of(probability.grid, indices + probability.start) - self._centre
        spread = np.maximum((self._prompt.high - self._prompt.low) / 4, _CLICK_MISS_MM / 2)
        nearness = np.exp(-0.5 * np.square(offsets / spread).sum(axis=1))
        chosen = pieces == np.bincount(pieces[pieces > 0], nearness).argmax()
        if (
            self._prompt.is_click
            and np.linalg.norm(offsets[chosen[pieces > 0]], axis=1).min(initial=99) > _CLICK_MISS_MM
        ):
            return None
        if not chosen.any():
            return None
        outline = Volume(chosen, probability.grid, probability.start).trimmed()
        return _Finding(outline, float(probability.voxels[chosen].mean()))
