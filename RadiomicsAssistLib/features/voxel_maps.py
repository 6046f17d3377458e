"""Voxel-wise maps: each voxel of the ROI gets the features of a small window around it.

A window is measured by the same kernels as a whole ROI, with the grey levels of the whole ROI.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.classes import firstorder, glcm, gldm, glrlm, glszm, ngtdm
from RadiomicsAssistLib.features.discretization import Levels, discretize
from RadiomicsAssistLib.features.filtered_images import Filtered, FilteredImages
from RadiomicsAssistLib.features.intensity_classes import NAMES, Neighbourhood
from RadiomicsAssistLib.features.lattice import Lattice
from RadiomicsAssistLib.features.plan import make_plan
from RadiomicsAssistLib.features.preparation import prepare
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.scheduling import run_jobs
from RadiomicsAssistLib.images.roi_anchored import out_of_standard_frame
from RadiomicsAssistLib.images.volume import Array, Grid, Volume
from RadiomicsAssistLib.jit import kernel, unsigned
from RadiomicsAssistLib.memory import require_memory

_VOXELS_PER_JOB = 2048
_FIRST_ORDER, _GLCM, _GLDM, _GLRLM, _GLSZM, _NGTDM = range(len(NAMES))


@dataclass(frozen=True)
class VoxelMaps:
    """Each map covers the ROI's box and the window's radius around it."""

    maps: dict[str, Volume]
    warnings: list[str]


def extract_maps(image: Volume, roi: Volume | None, recipe: Recipe) -> VoxelMaps:
    prepared = prepare(image, roi, recipe, surroundings=True)
    plan, options, roi = make_plan(recipe, prepared.shape_roi), recipe.params.voxelSetting, prepared.intensity_roi
    if not plan.types:
        raise Refusal("Shape has no voxel-wise maps. Ask for first-order or texture features.")
    warnings = plan.warnings + ["Shape has no voxel-wise maps and was left out."] * bool(
        plan.shape and recipe.params.featureClass
    )
    plan.shape = {}
    box = roi.box.grown(options.kernelRadius).within(prepared.image.box)
    require_memory(8 * np.prod(box.shape, dtype=float) * len(plan.features), "The set of maps")
    inside = roi.padded_to(box, bool)
    region = roi if options.maskedKernel else Volume(np.ones(box.shape, bool), roi.grid, box.start)
    images = FilteredImages(prepared.image, region, plan, padding=options.kernelRadius)
    centres = images.lattice.positions if options.maskedKernel else images.lattice.positions[inside.ravel()]

    def jobs() -> Iterator[tuple[tuple[str, str, list[str], slice], Callable[[], Array]]]:
        for filtered in images:
            for kind, wanted in filtered.classes.items():
                sweep = _prepare_sweep(filtered, images.lattice, options.kernelRadius, kind)
                for first in range(0, centres.size, _VOXELS_PER_JOB):
                    part = slice(first, first + _VOXELS_PER_JOB)
                    yield (filtered.name, kind, wanted, part), partial(sweep, centres[part])

    maps, places = {name: np.full(box.shape, float(options.initValue)) for name in plan.names}, np.flatnonzero(inside)
    for (name, kind, wanted, part), rows in run_jobs(jobs(), 10 * centres.size):
        for feature, values in zip(wanted, rows, strict=True):
            maps[f"{name}_{kind}_{feature}"].put(places[part], values)
    grid = roi.grid.cropped(box)
    if prepared.framed:
        placed = Grid.from_affine(grid.shape, out_of_standard_frame(prepared.framed) @ grid.affine)
        grid = replace(placed, dimensions=grid.dimensions)
    return VoxelMaps(
        {name: Volume(voxels, grid) for name, voxels in maps.items()},
        prepared.alignment.warnings + warnings + images.warnings,
    )


def _prepare_sweep(filtered: Filtered, lattice: Lattice, radius: int, kind: str) -> Callable[[Array], Array]:
    settings, wanted, grid = filtered.settings, filtered.classes[kind], lattice.roi.grid
    flat = settings.flat_axis(grid.dimensions)
    reach = np.array([0 if axis == flat else min(radius, pad) for axis, pad in enumerate(lattice.padding)])
    window = Lattice(Volume(np.ones(2 * reach + 1, bool), grid), max(settings.distances))
    levels, values = filtered.levels, np.zeros(lattice.shape if kind == "firstorder" else 0).ravel()
    if kind == "firstorder" or levels is None:
        values[lattice.positions] = filtered.values
        # For first-order maps PyRadiomics bins in double precision. Where no feature uses the bins, one will do.
        binning = settings if levels else settings.model_copy(update={"binCount": 1})
        levels = discretize(filtered.values.astype(np.float64), lattice, binning)
    around = Neighbourhood(window, settings)
    return partial(
        _sweep,
        list(NAMES).index(kind),
        np.array([NAMES[kind].index(name) for name in wanted]),
        levels,
        values,
        lattice.steps(np.argwhere(window.roi.voxels) - reach),
        window.positions,
        (float(settings.voxelArrayShift), around.voxel_volume),
        *(around.arguments(texture, wanted) for texture in ("glcm", "gldm", "glrlm", "glszm", "ngtdm")),
    )


@kernel
def _sweep(
    kind: int,
    wanted: Array,
    whole: Levels,
    values: Array,
    offsets: Array,
    places: Array,
    for_first_order: Any,
    for_glcm: Any,
    for_gldm: Any,
    for_glrlm: Any,
    for_glszm: Any,
    for_ngtdm: Any,
    centres: Array,
) -> Array:
    """The voxel at `centre + offsets[k]` goes to `places[k]` of a small lattice, whose ranks are given as first met."""
    depth, height, width = for_glrlm[0]
    cells, ranks = np.zeros(depth * height * width, np.int16), np.zeros(depth * height * width, np.int16)
    positions, ascending = np.empty(offsets.size, np.uint32), np.empty(offsets.size)
    grey, counts = np.empty(offsets.size), np.empty(offsets.size, np.int64)
    rank_of, whole_cells = np.zeros(whole.highest + 1, np.int16), whole.cells
    rows = np.empty((wanted.size, centres.size))
    for column, centre in enumerate(centres):
        voxels = size = 0
        for k, offset in enumerate(offsets):
            level = whole_cells[unsigned(centre + offset)]
            if level:
                if not rank_of[unsigned(level)]:
                    grey[size], counts[size] = level, 0
                    size += 1
                    rank_of[unsigned(level)] = size
                counts[unsigned(rank_of[unsigned(level)] - 1)] += 1
                positions[voxels] = places[k]
                if kind == _FIRST_ORDER:
                    value, slot = values[centre + offset], voxels
                    while slot and ascending[slot - 1] > value:
                        ascending[slot] = ascending[slot - 1]
                        slot -= 1
                    ascending[slot] = value
                voxels += 1
            cells[places[k]], ranks[places[k]] = level, rank_of[unsigned(level)]
        for rank in range(size):
            rank_of[int(grey[rank])] = 0

        window = Levels(cells, ranks, positions[:voxels], grey[:size], counts[:size], whole.highest, whole.is_flat)
        if kind == _FIRST_ORDER:
            features = firstorder.statistics(ascending[:voxels], counts[:size], *for_first_order)
        elif kind == _GLCM:
            features = glcm.statistics(window, *for_glcm)
        elif kind == _GLDM:
            features = gldm.statistics(window, *for_gldm)
        elif kind == _GLRLM:
            features = glrlm.statistics(window, *for_glrlm)
        elif kind == _GLSZM:
            features = glszm.statistics(window, *for_glszm)
        else:
            features = ngtdm.statistics(window, *for_ngtdm)
        for row, feature in enumerate(wanted):
            rows[row, column] = features[feature]
    return rows
