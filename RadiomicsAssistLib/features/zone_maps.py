"""The voxel-wise map of a zone's feature, taken on the scaled image and laid back over the lesion."""

import numpy as np

from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.features.voxel_maps import extract_maps
from RadiomicsAssistLib.features.zones import Zones, scaled_box, zones_of
from RadiomicsAssistLib.images.roi_anchored import in_standard_frame, out_of_standard_frame
from RadiomicsAssistLib.images.volume import Volume


def zone_map(image: Volume, roi: Volume, zones: Zones, params: Params, zone: str, recipe: Recipe) -> Volume:
    """`params` are the ROI's own, and `recipe` asks for one feature of the zone."""
    scaled, inside = next((scaled, own) for name, scaled, own in zones_of(image, roi, zones, params) if name == zone)
    [values] = extract_maps(scaled, inside, recipe).maps.values()
    box = scaled_box(image, roi)[0]
    part = Volume(np.broadcast_to(False, box.shape), image.grid, box.start)
    framed = in_standard_frame(part).grid
    stretch, steps = np.eye(4), np.divide(framed.shape, scaled.grid.shape)
    stretch[:3] = np.column_stack([np.diag(steps), (steps - 1) / 2])
    return values.moved(out_of_standard_frame(part) @ framed.affine @ stretch @ np.linalg.inv(scaled.grid.affine))
