"""Synthetic lung around a tight crop, since users click in whole scans.

The crop, with its nodule painted out, is mirrored outwards and made to drift from slice to slice. That continues its
own noise, vessels and chest wall without a step. Added vessels run through the real and the synthetic part alike.
"""

import numpy as np
from scipy import ndimage

from RadiomicsAssistLib.images.volume import Array, Box, Volume
from RadiomicsAssistLib.segmentation.view import View, world_bounds
from RadiomicsAssistLib.training.nodule_outline.nodules import Nodule

_VESSEL_HU = 20.0


def surrounded(nodule: Nodule, random: np.random.Generator) -> tuple[Volume, Volume]:
    """A larger scan on the crop's lattice, with the nodule and without it. `start` is negative."""
    crop, spacing = nodule.crop, np.array(nodule.crop.grid.spacing)
    side = max(56.0, 1.8 * View.around(*world_bounds(nodule.outline)).side)
    margin = np.ceil(np.maximum(side / spacing - crop.voxels.shape, 2) / 2).astype(int)
    box = crop.box.grown(margin)
    real = crop.box.slices(box.start)

    lung = _painted_out(crop.voxels.astype(np.float32), nodule.outline.padded_to(crop.box, bool))
    empty = np.pad(lung, np.transpose([margin, margin]), mode="symmetric")
    for edge, step in ((real[0].start, -1), (real[0].stop - 1, 1)):
        drift = random.normal(0, 0.35, 2) * spacing[0] / spacing[1:]
        for distance in range(1, margin[0] + 1):
            # Whole pixels, because interpolation would smooth the noise and so mark the synthetic slices.
            z = edge + step * distance
            empty[z] = ndimage.shift(empty[z], np.round(drift * distance), order=0, mode="reflect")

    # The nodule fades into the next slice, as partial volume makes it do in a scan.
    excess = np.pad(crop.voxels - lung, np.transpose([margin, margin]))
    for edge, step in ((real[0].start, -1), (real[0].stop - 1, 1)):
        excess[edge + step] = random.uniform(0, 0.5) * excess[edge]

    vessels = _vessels(box, spacing, random) * ~ndimage.binary_dilation(nodule.outline.padded_to(box, bool))

    def with_vessels(voxels: Array) -> Volume:
        # Taken from the smoothed image, so that the vessels keep the noise.
        room = np.maximum(_VESSEL_HU - ndimage.uniform_filter(voxels, (1, 3, 3)), 0)
        return Volume((voxels + vessels * room).astype(np.int16), crop.grid, box.start)

    return with_vessels(empty + excess), with_vessels(empty)


def _painted_out(voxels: Array, outline: Array) -> Array:
    """In each slice, the tissue around the nodule is reflected into it."""
    hole = ndimage.binary_dilation(ndimage.binary_dilation(outline), np.ones((1, 3, 3)), iterations=2)
    nearest = ndimage.distance_transform_edt(hole, (1e3, 1, 1), return_distances=False, return_indices=True)
    last = np.reshape(hole.shape, (3, 1, 1, 1)) - 1
    reflected = np.clip(2 * nearest - np.indices(hole.shape), 0, last)
    return np.asarray(voxels[tuple(np.where(hole[tuple(reflected)], nearest, reflected))])


def _vessels(box: Box, spacing: Array, random: np.random.Generator) -> Array:
    """The share of each voxel that is filled by bent tubes, 1 to 5 mm wide, which pass near the middle."""
    z, y, x = (
        ((index - length / 2) * step).astype(np.float32)
        for index, length, step in zip(np.indices(box.shape, sparse=True), box.shape, spacing, strict=True)
    )
    filled = np.zeros(box.shape, np.float32)
    for _ in range(random.integers(1, 7)):
        at_z, at_y, at_x = random.normal(0, 0.16 * box.shape[1] * spacing[1], 3).tolist()
        bend_y, bend_x = random.normal(0, 0.01, 2).tolist()
        # Mostly across the slices, where a vessel looks most like a nodule.
        heading = random.normal(size=3) * [2, 1, 1]
        along_z, along_y, along_x = (heading / np.linalg.norm(heading)).tolist()
        dz = z - at_z
        dy, dx = y - at_y + bend_y * dz**2, x - at_x + bend_x * dz**2
        distance = np.sqrt(np.abs(dz**2 + dy**2 + dx**2 - (along_z * dz + along_y * dy + along_x * dx) ** 2))
        radius = 0.5 + 2 * random.random() ** 2
        np.maximum(filled, np.clip((radius - distance) / 1.4 + 0.5, 0, 1), out=filled)
    return np.asarray(ndimage.gaussian_filter1d(filled, 0.4, axis=0))
