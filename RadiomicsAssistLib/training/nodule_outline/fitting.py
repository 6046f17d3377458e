"""Fitting the SegResNet."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import torch
from monai.networks.nets.segresnet_ds import SegResNetDS
from torch.nn.functional import binary_cross_entropy_with_logits
from tqdm import tqdm

from RadiomicsAssistLib.segmentation.view import SMALLEST_SIDE_MM
from RadiomicsAssistLib.training.nodule_outline.nodules import Nodule
from RadiomicsAssistLib.training.nodule_outline.samples import BOUNDS_HU, SHAPE, draw_sample
from RadiomicsAssistLib.training.nodule_outline.surroundings import surrounded

EPOCHS, BATCH = 66, 8
_EPOCHS_PER_SURROUNDINGS = 22
_NETWORK: dict[str, Any] = {
    "init_filters": 8,
    "blocks_down": [1, 2, 2, 2],
    "norm": "BATCH",
    "in_channels": 1,
    "out_channels": 2,
    "dsdepth": 1,
}


def fit(nodules: list[Nodule], epochs: int = EPOCHS) -> dict[str, Any]:
    """An Auto3DSeg checkpoint with the weights of the last step."""
    torch.manual_seed(0)
    network = SegResNetDS(**_NETWORK).to(memory_format=torch.channels_last_3d)  # type: ignore[call-overload]
    steps = epochs * (len(nodules) // BATCH)
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.02, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=steps, pct_start=0.08)
    average = 1.0
    for values, target, inside in (progress := tqdm(_batches(nodules, epochs), total=steps, mininterval=30)):
        logits = network(values[:, None].contiguous(memory_format=torch.channels_last_3d))
        loss = _loss(logits[:, 1] - logits[:, 0], target, inside)
        optimizer.zero_grad()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(network.parameters(), 2.0)
        optimizer.step()
        schedule.step()
        average += 0.02 * (loss.item() - average)
        progress.set_postfix(loss=average, refresh=False)
    config = {
        "network": {"_target_": "SegResNetDS", **_NETWORK},
        "roi_size": list(SHAPE),
        "resample_resolution": [SMALLEST_SIDE_MM / length for length in SHAPE],
        "normalize_mode": "range",
        "intensity_bounds": list(BOUNDS_HU),
        "orientation_ras": True,
        "crop_foreground": False,
    }
    return {"config": config, "state_dict": {key: value.contiguous() for key, value in network.state_dict().items()}}


def _batches(nodules: list[Nodule], epochs: int) -> Iterator[list[torch.Tensor]]:
    random = np.random.default_rng(0)
    for epoch in range(epochs):
        if epoch % _EPOCHS_PER_SURROUNDINGS == 0:
            scans = [surrounded(nodule, random) for nodule in nodules]
        order = random.permutation(len(nodules))
        for batch in order[: len(order) // BATCH * BATCH].reshape(-1, BATCH).tolist():
            samples = [draw_sample(nodules[index], *scans[index], random) for index in batch]
            yield [torch.from_numpy(np.stack(part)).float() for part in zip(*samples, strict=True)]


def _loss(log_odds: torch.Tensor, target: torch.Tensor, inside: torch.Tensor) -> torch.Tensor:
    """Dice for each sample, so that small nodules count as much as large ones, plus cross-entropy."""
    found, wanted = (log_odds.sigmoid() * inside).flatten(1), (target * inside).flatten(1)
    dice = (2 * (found * wanted).sum(1) + 10) / (found.square().sum(1) + wanted.square().sum(1) + 10)
    return 1 - dice.mean() + 2 * binary_cross_entropy_with_logits(log_odds, target, inside)
