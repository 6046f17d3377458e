"""3x3x3 convolution by Winograd's minimal filtering, along all three axes.

A tile of 6x6x6 inputs gives 4x4x4 outputs with 216 multiplications for each pair of channels, in place of 1,728.
The result is the plain convolution's but for rounding. With few channels the transforms cost more than they save.
"""

import numpy as np
import torch

TILE = 4
_SPAN = TILE + 2
# With infinity, the points at which the polynomials are evaluated. These keep the rounding in float32 small.
_POINTS = (0, 2 / 3, -2 / 3, 3 / 2, -3 / 2)
# So few stay in the processor's cache.
_TILES_AT_ONCE = 80


def _evaluation(terms: int) -> torch.Tensor:
    return torch.from_numpy(np.vstack([np.vander(_POINTS, terms, increasing=True), np.eye(terms)[-1]]))


_FROM_KERNEL, _FROM_INPUT, _TO_OUTPUT = (
    matrix.float().contiguous() for matrix in (_evaluation(3), _evaluation(_SPAN).inverse().T, _evaluation(TILE).T)
)


class TiledConvolution:
    """Of a `weight` with as many output as input channels."""

    def __init__(self, weight: torch.Tensor) -> None:
        # Steps write to these in turn: fresh memory for each would cost more than the arithmetic.
        self._buffers = [torch.empty(0), torch.empty(0)]
        kernel = self._along_three_axes(_FROM_KERNEL, weight.permute(2, 3, 4, 1, 0))
        self._kernel = kernel.view(_SPAN**3, len(weight), len(weight))
        self._buffers[0] = torch.empty(0)

    def __call__(self, padded: torch.Tensor) -> torch.Tensor:
        """`padded` is (x, y, z, channel), with sides 2 longer than a multiple of `TILE`. The result lacks those 2."""
        tiles = padded.unfold(0, _SPAN, TILE).unfold(1, _SPAN, TILE).unfold(2, _SPAN, TILE).permute(4, 5, 6, 0, 1, 2, 3)
        planes, rows, columns, channels = tiles.shape[3:]
        result = padded.new_empty(planes, TILE, rows, TILE, columns, TILE, channels)
        result_tiles = result.permute(1, 3, 5, 0, 2, 4, 6)
        step = max(_TILES_AT_ONCE // (planes * columns), 1)
        for source, target in zip(tiles.split(step, dim=4), result_tiles.split(step, dim=4), strict=True):
            spectrum = self._along_three_axes(_FROM_INPUT, self._next(*source.shape).copy_(source))
            spectrum = spectrum.view(_SPAN**3, -1, channels)
            products = torch.bmm(spectrum, self._kernel, out=self._next(*spectrum.shape))
            target.copy_(self._along_three_axes(_TO_OUTPUT, products).view(target.shape))
        return result.view(planes * TILE, rows * TILE, columns * TILE, channels)

    def _along_three_axes(self, matrix: torch.Tensor, values: torch.Tensor) -> torch.Tensor:
        outputs, inputs = matrix.shape
        for done in (1, outputs, outputs**2):
            values = values.reshape(done, inputs, -1)
            values = torch.bmm(matrix.expand(done, -1, -1), values, out=self._next(done, outputs, values.shape[-1]))
        return values

    def _next(self, *shape: int) -> torch.Tensor:
        self._buffers.reverse()
        return self._buffers[0].resize_(shape).view(shape)
