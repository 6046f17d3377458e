"""Local binary patterns on a sphere (Banerjee and others), as PyRadiomics computes them.

A cubic spline is sampled at the vertices of an icosphere around each voxel. The `m` images are the strengths of the
spherical harmonics in the pattern of samples at least as bright as the centre; `k` is the samples' excess kurtosis.
"""

import math
from collections.abc import Collection, Iterator
from functools import cache

import numpy as np

from RadiomicsAssistLib.features.filters.sphere_sampler import SphereSampler
from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.settings import Settings
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import kernel

_SAMPLES_AT_ONCE = 2**15


def names(settings: Settings, dimensions: int) -> list[str]:
    return [*(f"lbp-3D-m{level + 1}" for level in range(settings.lbp3DLevels)), "lbp-3D-k"]


def apply(image: Volume, lattice: Lattice, settings: Settings, wanted: Collection[str]) -> Iterator[tuple[str, Array]]:
    vertices = _icosphere(settings.lbp3DIcosphereSubdivision, settings.lbp3DIcosphereRadius)
    harmonics, grams = _harmonics(vertices / settings.lbp3DIcosphereRadius, settings.lbp3DLevels)
    sphere, centres = SphereSampler(image, lattice, vertices), lattice.gather(image)
    results = np.zeros((settings.lbp3DLevels + 1, centres.size))
    ends = np.cumsum(lattice.spans[:, 3])
    done = 0
    for spans in np.split(lattice.spans, np.flatnonzero(np.diff(ends * len(vertices) // _SAMPLES_AT_ONCE)) + 1):
        voxels = slice(done, done := done + int(spans[:, 3].sum()))
        samples = sphere.sample(spans, centres[voxels])
        results[:-1, voxels] = _strengths(samples >= centres[voxels], harmonics, grams)
        if "lbp-3D-k" in wanted:
            results[-1, voxels] = _kurtosis(samples)
    # Mirror-image patterns are equally strong, and rounding must not tell them apart.
    results[:-1] = results[:-1].round(11)
    yield from (pair for pair in zip(names(settings, 3), results, strict=True) if pair[0] in wanted)


@cache
def _icosphere(subdivisions: int, radius: float) -> Array:
    from trimesh.creation import icosphere

    return np.array(icosphere(subdivisions, radius).vertices)


def _harmonics(vertices: Array, levels: int) -> tuple[Array, Array]:
    """The harmonics at the vertices, and for each level the sums over vertices of their products."""
    from scipy.special import sph_harm_y

    degrees, orders = np.array([(n, m) for n in range(levels) for m in range(-n, n + 1)]).T[..., None]
    # PyRadiomics passes the two angles in each other's place.
    polar, azimuth = np.abs(np.arctan2(vertices[:, 1], vertices[:, 0])), np.arccos(vertices[:, 2].clip(-1, 1))
    harmonics = sph_harm_y(degrees, orders, polar, azimuth)
    return harmonics, np.einsum("av,bv->ab", harmonics, harmonics)


@kernel
def _strengths(bright: Array, harmonics: Array, grams: Array) -> Array:
    vertices, voxels = bright.shape
    real, imaginary = np.zeros((len(harmonics), voxels)), np.zeros((len(harmonics), voxels))
    for a in range(len(harmonics)):
        for vertex in range(vertices):
            value = harmonics[a, vertex]
            for i in range(voxels):
                real[a, i] += value.real if bright[vertex, i] else 0.0
                imaginary[a, i] += value.imag if bright[vertex, i] else 0.0
    strengths = np.empty((round(math.sqrt(len(harmonics))), voxels))
    for level in range(len(strengths)):
        for i in range(voxels):
            total = 0j
            for a in range(level**2, (level + 1) ** 2):
                for b in range(level**2, (level + 1) ** 2):
                    total += complex(real[a, i], imaginary[a, i]) * grams[a, b] * complex(real[b, i], imaginary[b, i])
            # The real part of the square root, in the form that does not cancel.
            larger = math.sqrt((math.sqrt(total.real**2 + total.imag**2) + abs(total.real)) / 2)
            strengths[level, i] = larger if total.real >= 0 else abs(total.imag) / (2 * larger)
    return strengths


def _kurtosis(samples: Array) -> Array:
    """Equal samples have none; they get -3. Single precision is summed along rows, to round as it does in SciPy."""
    rows = np.ascontiguousarray(samples.T) if samples.dtype == np.float32 else samples.T
    mean = rows.mean(axis=1, keepdims=True)
    squares = np.square(rows - mean)
    second, fourth = squares.mean(axis=1), np.square(squares, out=squares).mean(axis=1)
    varies = second > (np.finfo(second.dtype).eps * 16 * mean[:, 0]) ** 2
    return np.asarray(np.divide(fourth, second**2, out=np.zeros_like(second), where=varies) - 3)
