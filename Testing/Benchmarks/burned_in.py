"""The calipers, dotted lines and words that are burned into ultrasound pictures: finding, erasing and adding them."""

import numpy as np
from scipy.ndimage import binary_dilation, distance_transform_edt, label, white_tophat

_LEAST_TINT = 40
# JPEG leaves the dots of a measuring line no colour, but no echo is so thin and so much brighter than its surroundings.
_LEAST_CONTRAST = 70


def marks_in(colours):
    """Yellow and green pixels, and thin bright ones. Doppler flow is red or blue, and belongs to the lesion."""
    red, green, blue = np.moveaxis(colours.astype(int), -1, 0)
    is_thin = white_tophat(green, 3) > _LEAST_CONTRAST
    return ((green - blue > _LEAST_TINT) | is_thin) & (red - green < _LEAST_TINT)


def erased(colours):
    """Each mark, with the halo that JPEG gives it, is filled from the nearest clean pixel."""
    marks = binary_dilation(marks_in(colours), iterations=2)
    return colours[tuple(distance_transform_edt(marks, return_distances=False, return_indices=True))]


def with_marks_of(colours, lesion, other_colours, other_lesion):
    """The other picture's marks, at their own size, each moved to where it lies on this lesion."""
    (low, extent), (other_low, other_extent) = (
        (points.min(axis=0), np.ptp(points, axis=0)) for points in map(np.argwhere, (lesion, other_lesion))
    )
    marks, result = marks_in(other_colours), colours.copy()
    pieces, count = label(binary_dilation(marks, iterations=3))
    for piece in range(1, count + 1):
        points = np.argwhere(marks & (pieces == piece))
        centre = points.mean(axis=0)
        moved = np.round(points - centre + low + (centre - other_low) * extent / other_extent).astype(int)
        fits = ((moved >= 0) & (moved < lesion.shape)).all(axis=1)
        result[tuple(moved[fits].T)] = other_colours[tuple(points[fits].T)]
    return result
