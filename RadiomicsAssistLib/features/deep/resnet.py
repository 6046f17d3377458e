"""MONAI's 3D ResNet up to its average pooling, and its weights as safetensors."""

from functools import lru_cache

import numpy as np
import safetensors.torch
import torch
from monai.networks.nets.resnet import ResNet

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.settings import Network
from RadiomicsAssistLib.images.volume import Array

_BLOCKS = {10: [1, 1, 1, 1], 18: [2, 2, 2, 2], 34: [3, 4, 6, 3], 50: [3, 4, 6, 3], 101: [3, 4, 23, 3]}


def new_resnet(network: Network) -> ResNet:
    return ResNet(
        "bottleneck" if network.has_bottlenecks else "basic",
        _BLOCKS[network.depth],
        [network.channels * 2**stage for stage in range(4)],
        n_input_channels=1,
        # As in the original ResNet. MONAI's default of 1 is eight times the work.
        conv1_t_stride=2,
        feed_forward=False,
    )


def stored(tensors: dict[str, torch.Tensor]) -> bytes:
    return safetensors.torch.save({name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()})


@lru_cache(maxsize=4)
def restored(weights: bytes, network: Network) -> ResNet:
    resnet = new_resnet(network)
    try:
        resnet.load_state_dict(safetensors.torch.load(weights))
    except (safetensors.SafetensorError, RuntimeError):
        raise Refusal("The model's network is damaged. Get a fresh copy of the model file.") from None
    return resnet


@torch.inference_mode()
def pooled_features(resnet: ResNet, cutouts: Array) -> Array:
    """Cases x features. Each case goes through alone, so that its features do not depend on its company."""
    device = next(resnet.eval().parameters()).device
    inputs = (torch.tensor(cutout, dtype=torch.float32, device=device)[None, None] for cutout in cutouts)
    return np.vstack([resnet(one).cpu().numpy() for one in inputs])
