"""Size and shape of the ROI in 3D, from its marching-cubes mesh and its principal axes."""

import math
from collections.abc import Collection

import numpy as np

from RadiomicsAssistLib.features.classes.diameters import maximum_diameters
from RadiomicsAssistLib.features.classes.marching_cubes import case_table
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.jit import kernel, unsigned

_DIAMETERS = ("Maximum2DDiameterSlice", "Maximum2DDiameterColumn", "Maximum2DDiameterRow", "Maximum3DDiameter")


def compute(roi: Volume, wanted: Collection[str]) -> dict[str, float]:
    padded = padded_mask(roi.voxels)
    features = _mesh_features(padded, roi.grid.spacing) | _moment_features(padded, roi.grid.spacing)
    if any(name in wanted for name in _DIAMETERS):
        features.update(zip(_DIAMETERS, maximum_diameters(padded, roi.grid.spacing), strict=True))
    return features


def padded_mask(mask: Array) -> Array:
    padded = np.zeros(np.add(mask.shape, 2), np.uint8)
    padded[1:-1, 1:-1, 1:-1] = mask
    return padded


def _mesh_features(padded: Array, spacing: tuple[float, ...]) -> dict[str, float]:
    table, voxel_volume = case_table(), math.prod(spacing)
    cubes = tally_cubes(padded)
    counts, position_sums = cubes[:, 0], cubes[:, 1:]
    area = counts @ np.sqrt(np.square(table.normals) @ (voxel_volume / np.array(spacing)) ** 2).sum(axis=1)
    # Moving a triangle by t adds (t . normal) / 3 to the volume between it and the origin.
    volume = voxel_volume * (counts @ table.volumes + np.einsum("ca,cta->", position_sums, table.normals) / 3)
    sphericity = (36 * math.pi * volume**2) ** (1 / 3) / area
    return {
        "MeshVolume": volume,
        "SurfaceArea": area,
        "SurfaceVolumeRatio": area / volume,
        "Sphericity": sphericity,
        "SphericalDisproportion": 1 / sphericity,
        "Compactness1": volume / (math.sqrt(math.pi) * area**1.5),
        "Compactness2": sphericity**3,
    }


def axis_lengths(padded: Array, spacing: tuple[float, ...]) -> tuple[int, Array]:
    """The number of voxels, and the ROI's principal axes from the shortest to the longest."""
    # Python's integers keep the covariance exact, so that a flat ROI has a least axis of zero.
    moments = _coordinate_moments(padded).astype(object)
    count, sums = moments[3, 3], moments[3, :3]
    covariance = ((moments[:3, :3] * count - np.outer(sums, sums)) / count**2).astype(float)
    variances = np.linalg.eigvalsh(covariance * np.outer(spacing, spacing))
    return count, 4 * np.sqrt(np.where(variances > 1e-14 * variances[-1], variances, 0))


def _moment_features(padded: Array, spacing: tuple[float, ...]) -> dict[str, float]:
    count, (least, minor, major) = axis_lengths(padded, spacing)
    return {
        "VoxelVolume": count * math.prod(spacing),
        "MajorAxisLength": major,
        "MinorAxisLength": minor,
        "LeastAxisLength": least,
        "Elongation": minor / major,
        "Flatness": least / major,
    }


@kernel
def tally_cubes(mask: Array) -> Array:
    """For each marching-cubes case, the number of cubes and the sums of their z, y and x."""
    depth, height, width = mask.shape
    tally = np.zeros((256, 4), np.int64)
    cases = np.empty(width - 1, np.uint8)
    for z in range(depth - 1):
        for y in range(height - 1):
            a, b, c, d = mask[z, y], mask[z, y + 1], mask[z + 1, y], mask[z + 1, y + 1]
            for x in range(width - 1):
                right = unsigned(x + 1)
                left_side = a[x] | b[x] << 2 | c[x] << 4 | d[x] << 6
                cases[x] = left_side | a[right] << 1 | b[right] << 3 | c[right] << 5 | d[right] << 7
            for x, case in enumerate(cases):
                if 0 < case < 255:
                    tally[case, 0] += 1
                    tally[case, 1] += z
                    tally[case, 2] += y
                    tally[case, 3] += x
    return tally


@kernel
def _coordinate_moments(mask: Array) -> Array:
    """The sum over ROI voxels of the outer product of (z, y, x, 1) with itself."""
    zz = zy = zx = yy = yx = xx = z_sum = y_sum = x_sum = count = 0
    for z in range(mask.shape[0]):
        for y in range(mask.shape[1]):
            in_row = row_sum = 0
            for x in range(mask.shape[2]):
                inside = int(mask[z, y, x])
                in_row += inside
                row_sum += inside * x
                xx += inside * x * x
            count, z_sum, y_sum, x_sum = count + in_row, z_sum + z * in_row, y_sum + y * in_row, x_sum + row_sum
            zz, zy, yy = zz + z * z * in_row, zy + z * y * in_row, yy + y * y * in_row
            zx, yx = zx + z * row_sum, yx + y * row_sum
    return np.array(((zz, zy, zx, z_sum), (zy, yy, yx, y_sum), (zx, yx, xx, x_sum), (z_sum, y_sum, x_sum, count)))
