"""Loading `model.pt` without running anything that it holds."""

import pickle
import warnings
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import torch
from monai.networks.nets.segresnet import SegResNet
from monai.networks.nets.segresnet_ds import SegResNetDS

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.memory import require_memory
from RadiomicsAssistLib.segmentation.config import Config
from RadiomicsAssistLib.validation import validated

_NETWORKS = {"SegResNetDS": SegResNetDS, "SegResNet": SegResNet}
# Auto3DSeg leaves numpy's numbers and arrays in its configs, under the module names of numpy 1 or 2.
_NUMPY_DATA: list[Any] = [
    np.ndarray,
    np.dtype,
    *{type(np.dtype(code)) for code in "?bBhHiIlLqQefdU"},
    *(
        (maker, f"numpy.{core}.multiarray.{maker.__name__}")
        for maker in (np.float64().__reduce__()[0], np.empty(0).__reduce__()[0])
        for core in ("core", "_core")
        if callable(maker)
    ),
]


@dataclass(frozen=True)
class Checkpoint:
    config: Config
    network: torch.nn.Module


def load_checkpoint(path: Path) -> Checkpoint:
    """The last one stays loaded until its file changes."""
    try:
        status = path.stat()
    except OSError as error:
        raise _unusable(path, str(error.strerror)) from None
    return _load(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=1)
def _load(path: Path, _version: tuple[int, int]) -> Checkpoint:
    try:
        with torch.serialization.safe_globals(_NUMPY_DATA), warnings.catch_warnings(action="ignore"):
            stored = torch.load(path, map_location="cpu", weights_only=True)
    except pickle.UnpicklingError:
        raise _unusable(path, "it is damaged or holds code, which is never run") from None
    except Exception:  # noqa: BLE001 - A damaged pickle fails with nearly any type.
        raise _unusable(path, "it is damaged or incomplete") from None
    if not isinstance(stored, dict) or not {"config", "state_dict"} <= set(stored):
        raise _unusable(path, "it lacks 'config' or 'state_dict'")
    config = validated(Config, stored["config"], f"Choose another segmenter, since the config in {path} cannot be used")
    try:
        # On the meta device nothing is allocated, so a config cannot claim more memory than its weights have.
        with torch.device("meta"):
            arguments = config.network.model_dump(exclude={"target"}, exclude_none=True)
            network = _NETWORKS[config.network.target](**arguments).eval()
        network.load_state_dict(stored["state_dict"], assign=True)
    except (RuntimeError, TypeError, ValueError, IndexError, AttributeError):
        raise _unusable(path, "its weights do not fit the network that its config describes") from None
    factors = network.shape_factor() if isinstance(network, SegResNetDS) else 2 ** (len(network.blocks_down) - 1)
    if np.mod(config.roi_size, factors).any():
        raise _unusable(path, f"its network cannot take windows of {config.roi_size} voxels")
    require_memory(8 * sum(weights.numel() for weights in network.parameters()), f"The network in {path}")
    if not all(map(_holds_numbers, network.state_dict().values())):
        raise _unusable(path, "some of its weights are not numbers")
    return Checkpoint(config, network.float().requires_grad_(False).to(memory_format=torch.channels_last_3d))


def _holds_numbers(weights: torch.Tensor) -> bool:
    return weights.is_cpu and weights.layout == torch.strided and bool(weights.isfinite().all())


def _unusable(path: Path, cause: str) -> Refusal:
    return Refusal(f"Cannot use {path}: {cause}. Get a fresh copy of an Auto3DSeg SegResNet checkpoint.")
