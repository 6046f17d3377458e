"""Training one network. Stopped and resumed from its checkpoint, it ends with the same weights."""

import math
import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import safetensors.torch
import torch
from monai.networks.nets.resnet import ResNet
from torch.nn import functional

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.resnet import new_resnet, stored
from RadiomicsAssistLib.features.deep.settings import Network
from RadiomicsAssistLib.files import replacing
from RadiomicsAssistLib.images.volume import Array

# A ResNet-50's checkpoint is half a gigabyte, and on a GPU an epoch takes less time than writing it.
CHECKPOINT_SECONDS = 60.0
_SMALLEST_CROP = 0.8
_ADAM, _EPOCHS_DONE = "adam.", "epochs_done"


def learn(
    cutouts: Array, outcomes: Array, network: Network, seed: int, checkpoint: Path, on_epoch: Callable[[int], None]
) -> ResNet:
    """`on_epoch` is told how many epochs are done. The checkpoint is the caller's to delete."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.manual_seed(seed)
    resnet = new_resnet(network)
    classifier = torch.nn.Sequential(resnet, torch.nn.Linear(network.width, int(outcomes.max()) + 1)).to(device)
    adam = torch.optim.Adam(classifier.parameters())
    steps, saved = max(len(outcomes) // network.batch, 1), time.monotonic()
    for epoch in range(_resume(checkpoint, classifier, adam), network.epochs):
        # All that is random depends on the epoch alone, so no generator's state has to be kept.
        random = np.random.default_rng([seed, epoch])
        for step, cases in enumerate(np.array_split(random.permutation(len(outcomes)), steps)):
            done = (epoch + step / steps) / network.epochs
            adam.param_groups[0]["lr"] = network.learning_rate * (1 + math.cos(math.pi * done)) / 2
            try:
                batch = torch.cat([_augmented(cutout, random, device) for cutout in cutouts[cases]])
                adam.zero_grad()
                loss = functional.cross_entropy(classifier(batch), torch.tensor(outcomes[cases], device=device).long())
                loss.backward()
                adam.step()
            except torch.OutOfMemoryError:
                raise Refusal("The GPU's memory is too small for the network. Lower its 'batch' or 'depth'.") from None
            if not loss.isfinite():
                raise Refusal("The network's training diverged. Lower its 'learning_rate'.")
        if time.monotonic() - saved >= CHECKPOINT_SECONDS:
            _save(checkpoint, classifier, adam, epoch + 1)
            saved = time.monotonic()
        on_epoch(epoch + 1)
    return resnet


def _augmented(cutout: Array, random: np.random.Generator, device: str) -> torch.Tensor:
    """A random crop, stretched back to the full size, and flipped along each axis half of the time."""
    lengths = np.round(cutout.shape * random.uniform(_SMALLEST_CROP, 1, 3)).astype(int)
    starts = random.integers(cutout.shape - lengths + 1)
    crop = np.flip(cutout[tuple(map(slice, starts, starts + lengths))], tuple(np.flatnonzero(random.random(3) < 0.5)))
    voxels = torch.tensor(crop.astype(np.float32), device=device)[None, None]
    return functional.interpolate(voxels, cutout.shape, mode="trilinear")


def _save(path: Path, classifier: torch.nn.Module, adam: torch.optim.Adam, epochs_done: int) -> None:
    states = adam.state_dict()["state"].items()
    moments = {f"{_ADAM}{index}.{name}": value for index, state in states for name, value in state.items()}
    with replacing(path) as scratch:
        scratch.write_bytes(stored({**classifier.state_dict(), **moments, _EPOCHS_DONE: torch.tensor(epochs_done)}))


def _resume(path: Path, classifier: torch.nn.Module, adam: torch.optim.Adam) -> int:
    """How many epochs are done. Without a sound checkpoint, none."""
    try:
        tensors = safetensors.torch.load(path.read_bytes())
    except (OSError, safetensors.SafetensorError):
        return 0
    classifier.load_state_dict({name: tensors[name] for name in classifier.state_dict()})
    state = adam.state_dict()
    for key in filter(lambda key: key.startswith(_ADAM), tensors):
        index, name = key.removeprefix(_ADAM).split(".")
        state["state"].setdefault(int(index), {})[name] = tensors[key].clone()
    adam.load_state_dict(state)
    return int(tensors[_EPOCHS_DONE])
