"""The largest distances between vertices of the ROI's mesh, in space and within planes.

The farthest pair lies on the convex hull, and a corner of the hull is a corner of the hull of each plane through it.
Hulls of planes take linear time, and leave few points to compare.
"""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.jit import kernel, unsigned


def maximum_diameters(padded_mask: Array, spacing: tuple[float, ...]) -> list[float]:
    """In planes of constant z, of constant y and of constant x, then in space."""
    vertices = _mesh_vertices(padded_mask)
    half_spacing = np.array(spacing) / 2
    on_every_hull = np.ones(len(vertices), bool)
    diameters = []
    for axis in range(3):
        # A stable sort keeps the points of a plane in lexicographic order, which the hull needs.
        order = np.argsort(vertices[:, axis].astype(np.min_scalar_type(2 * padded_mask.shape[axis])), kind="stable")
        diameter, on_hull = _plane_hulls(vertices.take(order, axis=0), axis, half_spacing)
        is_corner = np.zeros_like(on_hull)
        is_corner[order[on_hull]] = True
        on_every_hull &= is_corner
        diameters.append(diameter)
    return [*diameters, _farthest(vertices[on_every_hull], half_spacing)]


@kernel
def _mesh_vertices(mask: Array) -> Array:
    """Midpoints between inside and outside voxels, in half voxels and in lexicographic order."""
    depth, height, width = mask.shape
    vertices = np.empty((1024, 3), np.int32)
    count = 0
    for z in range(1, 2 * depth - 2):
        for y in range(1, 2 * height - 2):
            if z & y & 1:
                continue
            if count + width > len(vertices):
                vertices = np.concatenate((vertices, np.empty((count + width, 3), np.int32)))
            along_x = 1 - ((z | y) & 1)
            one, other = mask[z // 2, y // 2], mask[(z + 1) // 2, (y + 1) // 2, along_x:]
            crossings = 0
            for x in range(width - 1):
                crossings += one[x] != other[x]
            for x in range(width - 1 if crossings else 0):
                if one[x] != other[x]:
                    vertices[count, 0], vertices[count, 1], vertices[count, 2] = z, y, 2 * x + along_x
                    count += 1
    return vertices[:count]


@kernel
def _plane_hulls(points: Array, axis: int, scale: Array) -> tuple[float, Array]:
    """The largest distance within any one plane, and which points are corners of their plane's hull."""
    u, v = points[:, 1 if axis == 0 else 0], points[:, 1 if axis == 2 else 2]
    on_hull = np.zeros(len(points), np.bool_)
    chain = np.empty(len(points), np.uintp)
    corners = np.empty((2 * len(points), 3), points.dtype)
    diameter, first = 0.0, 0
    while first < len(points):
        stop = first
        while stop < len(points) and points[stop, axis] == points[first, axis]:
            stop += 1
        found = 0
        for side in (1, -1):  # Andrew's monotone chain: the lower half, then the upper.
            length = 0
            for index in range(first, stop):
                c = unsigned(index)
                # Of the points with the same u, only the first can be on the lower half and the last on the upper.
                if first < index < stop - 1 and u[c] == u[unsigned(index - side)]:
                    continue
                while length > 1:
                    a, b = chain[unsigned(length - 2)], chain[unsigned(length - 1)]
                    if side * ((u[b] - u[a]) * (v[c] - v[a]) - (v[b] - v[a]) * (u[c] - u[a])) > 0:
                        break
                    length -= 1
                chain[unsigned(length)] = c
                length += 1
            for corner in chain[:length]:
                on_hull[corner] = True
                for coordinate in range(3):
                    corners[found, coordinate] = points[corner, coordinate]
                found += 1
        diameter = max(diameter, _farthest(corners[:found], scale))
        first = stop
    return diameter, on_hull


@kernel
def _farthest(points: Array, scale: Array) -> float:
    largest = 0.0
    for i in range(len(points)):
        for j in range(i):
            squared = 0.0
            for axis in range(3):
                squared += ((points[i, axis] - points[j, axis]) * scale[axis]) ** 2
            largest = max(largest, squared)
    return float(np.sqrt(largest))
