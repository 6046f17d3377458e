"""Synthetic segmenters. They have learnt nothing about anatomy, and serve only to test the machinery."""

import csv
from itertools import pairwise

import numpy as np


def write_segmenter(folder, labels, config, state_dict):
    import torch

    folder.mkdir(parents=True, exist_ok=True)
    torch.save({"config": config, "state_dict": state_dict}, folder / "model.pt")
    with (folder / "labels.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("LabelValue", "Name"), *labels.items()])
    return folder


def write_threshold_segmenter(folder, labels, lowest=None, images=1):
    """A real SegResNetDS whose weights are set by hand, so that it thresholds the first of its `images`.

    `lowest` gives each label its lowest intensity; a voxel gets the label with the highest one that it reaches.
    By default the first label starts at 300 (bone), the second at 150, the third at 0, and so on.
    """
    import torch
    from monai.networks.nets import SegResNetDS

    lowest = lowest or {label: 300 - 150 * rank for rank, label in enumerate(labels)}
    network = {"init_filters": 1, "blocks_down": [1], "in_channels": images, "out_channels": max(labels) + 1}
    weights = {name: torch.zeros_like(value) for name, value in SegResNetDS(**network).state_dict().items()}
    weights["encoder.conv_init.weight"][0, 0, 1, 1, 1] = 1
    slopes, intercepts = weights["up_layers.0.head.weight"].view(-1), weights["up_layers.0.head.bias"]
    intercepts[1:] = -1e9
    # Each label's line is steeper than the last, and crosses it just below the label's lowest intensity.
    for below, label in pairwise([0, *sorted(lowest, key=lowest.get)]):
        slopes[label], intercepts[label] = slopes[below] + 1, intercepts[below] - (lowest[label] - 0.25)
    config = {
        "network": {"_target_": "SegResNetDS", **network},
        "roi_size": [64, 64, 32],
        "normalize_mode": "none",
        "intensity_bounds": None,
        "extra_modalities": {f"image{number}": "none" for number in range(2, images + 1)},
        "crop_foreground": False,
    }
    return write_segmenter(folder, labels, config, weights)


def dice(first, second):
    return 2 * np.count_nonzero(first & second) / (np.count_nonzero(first) + np.count_nonzero(second))


def write_random_segmenter(folder, sample, network=None, **config):
    """Random weights, with the classes balanced on `sample`, a normalised (channel, x, y, z) array.

    Its outlines are ragged and full of near-ties, so a runner that strays from the reference changes them at once.
    """
    import torch
    from monai.networks import nets

    network = {
        "_target_": "SegResNetDS",
        **{"init_filters": 4, "blocks_down": [1, 1], "norm": "INSTANCE", "out_channels": 3},
        **{"in_channels": len(sample), **(network or {})},
    }
    torch.manual_seed(0)
    model = getattr(nets, network["_target_"])(**{key: value for key, value in network.items() if key != "_target_"})
    head = [layer for layer in model.modules() if isinstance(layer, torch.nn.Conv3d)][-1]
    with torch.no_grad():
        logits = model.eval()(torch.tensor(sample[None], dtype=torch.float32))[0].flatten(1)
        head.bias.copy_((head.bias - logits.mean(1)) / logits.std(1))
        head.weight /= logits.std(1).view(-1, 1, 1, 1, 1)
    defaults = {"roi_size": [32, 32, 16], "normalize_mode": "range", "intensity_bounds": [-200, 300]}
    labels = {label: f"Synthetic {label}" for label in range(1, network["out_channels"] + 1)}
    return write_segmenter(folder, labels, {"network": network, **defaults, **config}, model.state_dict())


def on_whole_grid(labels):
    return labels.padded_to(labels.grid.box, np.uint8)


def lowest_dice(ours, theirs):
    """Over the labels that either has, the background included."""
    return min(dice(ours == label, theirs == label) for label in np.union1d(np.unique(ours), np.unique(theirs)))
