"""SegResNet's residual blocks, computed for the CPU with the same result but for rounding.

PyTorch's instance norm reorders its whole input, the next convolution orders it back, and every step allocates a
window's worth of features. Here the three steps pass over a few planes at a time, which stay in the cache.
"""

from collections.abc import Iterator
from copy import deepcopy
from typing import Any

import torch
from monai.networks.blocks.segresnet_block import ResBlock
from monai.networks.nets.segresnet_ds import SegResBlock
from torch import nn
from torch.nn.functional import conv3d

from RadiomicsAssistLib.segmentation.winograd import TILE, TiledConvolution

_SLAB_VALUES = 2**20
_WINOGRAD_CHANNELS = 32


def lean(network: nn.Module) -> nn.Module:
    """A network for inference on the CPU that shares its weights with `network`."""
    result = deepcopy(network, {id(weights): weights for weights in network.parameters()})
    for parent in list(result.modules()):
        for name, block in parent.named_children():
            if isinstance(block, SegResBlock | ResBlock) and isinstance(
                block.norm1, nn.InstanceNorm3d | nn.BatchNorm3d
            ):
                setattr(parent, name, _LeanBlock(block))
            elif type(block) is nn.Conv3d:
                setattr(parent, name, _LeanConvolution(block))
    return result


def _convolve(
    batch: torch.Tensor,
    weight: torch.Tensor,
    bias: torch.Tensor | None = None,
    stride: tuple[int, ...] = (1, 1, 1),
    padding: tuple[int, ...] = (0, 0, 0),
) -> torch.Tensor:
    # Left to itself, PyTorch gives small inputs to a routine that is ten times slower than oneDNN.
    if torch.backends.mkldnn.is_available():
        return torch.mkldnn_convolution(batch, weight, bias, padding, stride, (1, 1, 1), 1)
    return conv3d(batch, weight, bias, stride, padding)


class _LeanConvolution(nn.Module):
    def __init__(self, layer: nn.Conv3d) -> None:
        super().__init__()
        self._arguments: tuple[Any, ...] = layer.weight, layer.bias, layer.stride, layer.padding

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        return _convolve(batch, *self._arguments)


class _LeanBlock(nn.Module):
    def __init__(self, block: SegResBlock | ResBlock) -> None:
        super().__init__()
        activations = (block.act1, block.act2) if isinstance(block, SegResBlock) else (block.act, block.act)
        self._first = _Stage(block.norm1, activations[0], block.conv1)
        self._second = _Stage(block.norm2, activations[1], block.conv2)

    def forward(self, batch: torch.Tensor) -> torch.Tensor:
        """Overwrites its input, which neither network uses again."""
        batch = batch.contiguous(memory_format=torch.channels_last_3d)
        for features in batch.movedim(1, -1):
            middle = torch.empty_like(features)
            for planes, values in self._first.slabs(features):
                middle[planes] = values
            for planes, values in self._second.slabs(middle):
                features[planes] += values
        return batch


class _Stage:
    """Norm, activation and convolution of features in the order x, y, z, channel."""

    def __init__(self, norm: nn.InstanceNorm3d | nn.BatchNorm3d, activation: nn.Module, convolution: nn.Module) -> None:
        self._norm, self._activation = norm, activation
        (self._weight,) = convolution.parameters()

    def slabs(self, features: torch.Tensor) -> Iterator[tuple[slice, torch.Tensor]]:
        length, rows, columns, channels = features.shape
        halo_x, halo_y, halo_z = (side // 2 for side in self._weight.shape[2:])
        # With few voxels, transforming the kernel would take longer than convolving.
        by_tiles = _WINOGRAD_CHANNELS <= channels <= length * rows * columns / 32 and halo_x == halo_y == halo_z == 1
        convolve = TiledConvolution(self._weight) if by_tiles else self._convolve_directly
        depth = _whole_tiles(min(max(_SLAB_VALUES // features[0].numel(), 1), length))
        # Repeated along z, since PyTorch is slow on innermost loops as short as the channels.
        scale, shift = (values.repeat(columns, 1) for values in self._scale_and_shift(features, depth))
        width, height = (_whole_tiles(rows), _whole_tiles(columns)) if by_tiles else (rows, columns)
        padded = features.new_zeros(depth + 2 * halo_x, width + 2 * halo_y, height + 2 * halo_z, channels)
        for start in range(0, length, depth):
            if (left := length - start) < depth:
                padded = padded[: (_whole_tiles(left) if by_tiles else left) + 2 * halo_x]
            low, high = max(start - halo_x, 0), min(start + depth + halo_x, length)
            first, stop = low - start + halo_x, high - start + halo_x
            filled = padded[first:stop, halo_y : halo_y + rows, halo_z : halo_z + columns]
            torch.addcmul(shift, features[low:high], scale, out=filled)
            filled.copy_(self._activation(filled))
            padded[stop:] = 0
            yield slice(start, start + depth), convolve(padded)[:left, :rows, :columns]

    def _convolve_directly(self, padded: torch.Tensor) -> torch.Tensor:
        return _convolve(padded[None].movedim(-1, 1), self._weight)[0].movedim(0, -1)

    def _scale_and_shift(self, features: torch.Tensor, depth: int) -> tuple[torch.Tensor, torch.Tensor]:
        norm = self._norm
        mean, variance = norm.running_mean, norm.running_var
        if mean is None or variance is None:
            mean, variance = _moments(features, depth)
        scale = (variance + norm.eps).rsqrt() * (norm.weight if norm.affine else 1)
        return scale.float(), ((norm.bias if norm.affine else 0) - mean * scale).float()


def _whole_tiles(length: int) -> int:
    return length + -length % TILE


def _moments(features: torch.Tensor, depth: int) -> tuple[torch.Tensor, torch.Tensor]:
    """Each channel's mean and variance, summed around a first guess so that little cancels."""
    columns, channels = features.shape[2:]
    guess = features[len(features) // 2].mean(0).mean(0)
    guesses, sums = guess.repeat(columns), torch.zeros(2, columns * channels, dtype=torch.float64)
    for slab in features.split(depth):
        deviations = slab.view(-1, columns * channels) - guesses
        sums[0] += deviations.sum(0)
        sums[1] += deviations.square_().sum(0)
    mean, square = sums.view(2, columns, channels).sum(1) / (features.numel() // channels)
    return guess + mean, (square - mean**2).clamp(min=0)
