"""The Laplacian of Gaussian, as ITK's recursive filter gives it, times sigma squared.

Deriche approximates a Gaussian and its second derivative by two damped waves each, so filtering costs the same for any
sigma. Each wave is one complex recursion, run forwards and backwards. Like ITK, every pass stores single precision.
"""

from collections.abc import Collection, Iterator

import numpy as np

from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import fusing_kernel, unsigned

# The waves that ITK uses: the real part of amplitude * exp(rate * distance / sigma).
_RATES = np.array([-1.3932 + 0.6681j, -1.3732 + 2.0787j])
_GAUSSIAN = np.array([1.3530 - 1.8151j, -0.3531 - 0.0902j])
_SECOND_DERIVATIVE = np.array([-1.3563 - 5.2318j, 0.3446 + 2.2355j])
# By then the waves have fallen below the rounding of a double.
_REACH_SIGMAS = 26
_LANES = 64


def _name(sigma: float) -> str:
    return f"log-sigma-{str(sigma).replace('.', '-')}-mm-3D"


def names(settings: Settings, dimensions: int) -> list[str]:
    return [_name(sigma) for sigma in settings.sigma]


def apply(image: Volume, lattice: Lattice, settings: Settings, wanted: Collection[str]) -> Iterator[tuple[str, Array]]:
    axes, spacing = (2, 1, 0)[: image.grid.dimensions], np.array(image.grid.spacing)
    for sigma in dict.fromkeys(sigma for sigma in settings.sigma if _name(sigma) in wanted):
        crop = image.cropped(lattice.roi.box.grown(np.ceil(_REACH_SIGMAS * sigma / spacing)))
        box = lattice.roi.box.slices(crop.start)
        total = np.zeros(lattice.positions.size, np.float32)
        for curved in axes:
            data = crop.voxels
            for axis in (curved, *(other for other in axes if other != curved)):
                poles = np.exp(_RATES * spacing[axis] / sigma)
                amplitudes = _curvature(poles) * sigma**2 if axis == curved else _GAUSSIAN / _sum(_GAUSSIAN, poles)
                data = _filtered(data, axis, box[axis], poles, amplitudes, axis == curved)
            total = (total + lattice.pick(data).astype(np.float64) * (1 / spacing[curved] ** 2)).astype(np.float32)
        yield _name(sigma), total


def _sum(amplitudes: Array, poles: Array) -> float:
    return float((amplitudes * (1 + poles) / (1 - poles)).sum().real)


def _curvature(poles: Array) -> Array:
    """Corrected to give 0 for a constant and 1 for half a square."""
    amplitudes = _SECOND_DERIVATIVE - _GAUSSIAN * _sum(_SECOND_DERIVATIVE, poles) / _sum(_GAUSSIAN, poles)
    return np.asarray(amplitudes / (amplitudes * poles * (1 + poles) / (1 - poles) ** 3).sum().real)


def _filtered(data: Array, axis: int, kept: slice, poles: Array, amplitudes: Array, ignores_offset: bool) -> Array:
    lines = np.moveaxis(data, axis, 0)
    flat = np.array(lines, np.result_type(data.dtype, np.float32), order="C").reshape(len(lines), -1)
    filtered = np.empty((kept.stop - kept.start, flat.shape[1]), np.float32)
    _recurse(flat, kept.start, poles, amplitudes, float(ignores_offset), filtered)
    return np.moveaxis(filtered.reshape(-1, *lines.shape[1:]), 0, axis)


@fusing_kernel
def _recurse(lines: Array, first: int, poles: Array, amplitudes: Array, offset_share: float, filtered: Array) -> None:
    """The ends of a line continue for ever. Taking off its first value makes a flat line's curvature exactly 0."""
    length, width = lines.shape
    stop = first + len(filtered)
    sums, offsets = np.empty((len(filtered), _LANES)), np.empty(_LANES)
    real_a, imaginary_a, real_b, imaginary_b = np.empty(_LANES), np.empty(_LANES), np.empty(_LANES), np.empty(_LANES)
    (pole_a, pole_b), (gain_a, gain_b) = poles, amplitudes
    centre = (gain_a + gain_b).real
    settled_a, settled_b = 1 / (1 - pole_a), 1 / (1 - pole_b)
    for lane in range(0, width, _LANES):
        lanes = min(_LANES, width - lane)
        for i in range(lanes):
            offsets[i] = offset_share * lines[0, unsigned(lane + i)]
        for begin, end, step in ((0, stop, 1), (length - 1, first - 1, -1)):
            for i in range(lanes):
                value = lines[begin, unsigned(lane + i)] - offsets[i]
                real_a[i], imaginary_a[i] = value * settled_a.real, value * settled_a.imag
                real_b[i], imaginary_b[i] = value * settled_b.real, value * settled_b.imag
            for n in range(begin, end, step):
                for i in range(lanes):
                    value = lines[n, unsigned(lane + i)] - offsets[i]
                    a = pole_a * complex(real_a[i], imaginary_a[i]) + value
                    b = pole_b * complex(real_b[i], imaginary_b[i]) + value
                    real_a[i], imaginary_a[i], real_b[i], imaginary_b[i] = a.real, a.imag, b.real, b.imag
                if not first <= n < stop:
                    continue
                row = unsigned(n - first)
                for i in range(lanes):
                    wave = (
                        gain_a * complex(real_a[i], imaginary_a[i]) + gain_b * complex(real_b[i], imaginary_b[i])
                    ).real
                    if step == 1:
                        # Both directions count the voxel itself.
                        sums[row, i] = wave - centre * (lines[n, unsigned(lane + i)] - offsets[i])
                    else:
                        filtered[row, unsigned(lane + i)] = sums[row, i] + wave
