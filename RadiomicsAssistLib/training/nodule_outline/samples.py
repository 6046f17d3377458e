"""Random views of a nodule, as rough prompts and later refinements place them."""

import numpy as np
from scipy.spatial.transform import Rotation

from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.segmentation.sampling import covered, sampled
from RadiomicsAssistLib.segmentation.view import View, network_input, world_bounds
from RadiomicsAssistLib.training.nodule_outline.nodules import Nodule

SHAPE = (32, 32, 24)
BOUNDS_HU = (-750.0, -50.0)
_THIN_SLICE_MM = 1.3


def draw_sample(nodule: Nodule, scan: Volume, empty: Volume, random: np.random.Generator) -> tuple[Array, Array, Array]:
    """The network's input, the share of each voxel that is nodule, and which voxels lie in the image."""
    grid = _view(nodule, random).grid(SHAPE, _axes(nodule, random))
    box = nodule.outline.box.grown(1)
    target = sampled(Volume(nodule.outline.padded_to(box, np.float32), nodule.outline.grid, box.start), grid)
    kind = random.choice(["crop", "scan", "padded", "empty", "solid"], p=[0.3, 0.57, 0.04, 0.07, 0.02])
    if kind == "padded":
        image = Volume(np.full_like(scan.voxels, random.integers(-1024, -750)), scan.grid, scan.start)
        image.cropped(nodule.crop.box).voxels[:] = nodule.crop.voxels
    elif kind == "solid":
        # A click in air, fat or muscle must find nothing.
        level = random.choice([-1000, -100, 40, 150])
        image = Volume(random.normal(level, random.uniform(0, 40), empty.voxels.shape), empty.grid, empty.start)
    else:
        image = {"crop": nodule.crop, "scan": scan, "empty": empty}[kind]
    values, inside = network_input(image, grid, "range", BOUNDS_HU), covered(image, grid)
    noise = random.normal(random.normal(0, 0.005), 0.02 * random.random() ** 3, SHAPE)
    return (values + inside * noise).astype(np.float32), target * (kind not in ("empty", "solid")), inside


def _view(nodule: Nodule, random: np.random.Generator) -> View:
    low, high = world_bounds(nodule.outline)
    view = View.around(low, high)
    if random.random() < 0.65:
        return View(view.centre + random.normal(0, 0.04 * view.side, 3), view.side * random.uniform(0.87, 1.2))
    # A loose box shows the nodule small and off centre; a click in a large nodule shows only a part of it.
    side = max(view.side * 2 ** random.uniform(-0.7, 1.2), 20)
    return View(view.centre + random.uniform(-0.25, 0.25, 3) * side, side)


def _axes(nodule: Nodule, random: np.random.Generator) -> Array:
    axes = Rotation.from_euler("z", random.uniform(0, 360), degrees=True).as_matrix() * random.choice([-1, 1], 3)
    if nodule.crop.grid.spacing[0] < _THIN_SLICE_MM and random.random() < 0.3:
        # Laid on its side, a crop has real tissue above and below the nodule.
        return np.asarray(axes[:, ::-1])
    return np.asarray(axes)
