"""Sliding a network over a scan, with the windows and weights of MONAI's inferer as Auto3DSeg sets it.

Only the planes that a window still has to cover keep their sums. The sums are never divided by their weights, and no
softmax is taken, since neither changes which class wins.
"""

from collections.abc import Callable
from itertools import product

import numpy as np
import torch
from monai.data.utils import compute_importance_map

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.segmentation.devices import Network

OVERLAP = 0.625


@torch.inference_mode()
def label_by_windows(
    channels: Array,
    window: tuple[int, ...],
    network: Network,
    decide: Callable[[Array], Array],
    report: Callable[[str], None],
) -> Array:
    """Labels for `channels` (channel, x, y, z). `decide` turns a plane of summed logits, classes last, into labels."""
    lacking = np.maximum(np.subtract(window, channels.shape[1:]), 0)
    before = lacking // 2
    image = torch.from_numpy(np.pad(channels, [(0, 0), *zip(before, lacking - before, strict=True)]))
    labels = np.empty(image.shape[1:], np.uint8)
    starts = [_starts(length, side) for length, side in zip(labels.shape, window, strict=True)]
    axis = int(np.argmax(np.divide(labels.shape, window)))
    corners = sorted(product(*starts), key=lambda corner: corner[axis])
    weights = compute_importance_map(window, "gaussian").movedim(axis, 0)[..., None].contiguous()
    label_planes = np.moveaxis(labels, axis, 0)

    sums: dict[int, torch.Tensor] = {}
    for number, corner in enumerate(corners, 1):
        report(f"Outlining, part {number} of {len(corners)}")
        place = [slice(start, start + side) for start, side in zip(corner, window, strict=True)]
        logits = network(image[None, :, *place])[0].movedim(0, -1).movedim(axis, 0)
        first = place.pop(axis).start
        for depth in range(window[axis]):
            if first + depth not in sums:
                sums[first + depth] = torch.zeros(*label_planes.shape[1:], logits.shape[-1])
            sums[first + depth][*place].addcmul_(logits[depth], weights[depth])
        del logits
        for finished in range(first, corners[number][axis] if number < len(corners) else len(label_planes)):
            label_planes[finished] = decide(sums.pop(finished).numpy())
    return labels[tuple(slice(start, start + length) for start, length in zip(before, channels.shape[1:], strict=True))]


def _starts(length: int, side: int) -> list[int]:
    return [*range(0, length - side, max(int(side * (1 - OVERLAP)), 1)), length - side]
