"""The marching-cubes triangles of each of the 256 cases, derived from three rules.

1. On each face of the cube the surface cuts off the corners whose state differs from the reference corner's.
2. Those cuts join into closed loops, and each loop is filled with triangles that lie in no face of the cube.
3. Among the fillings whose areas, seen along the three axes, share the loop's symmetry, the largest is taken; of
   equally large ones, that which bulges least from the cube's centre.

This gives the areas and volumes of PyRadiomics' mesh for every case and spacing. Bit `4z + 2y + x` of a case is set
when that corner is inside the ROI.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache
from itertools import permutations, product

import numpy as np

from RadiomicsAssistLib.images.volume import Array

Edge = tuple[int, int]  # Its two corners, the one that is cut off first.

_CORNERS = np.array(list(product((0, 1), repeat=3)))
_REFERENCE_CORNER = 0b110
_SYMMETRIES = np.array(
    [np.eye(3)[list(order)] * signs for order in permutations(range(3)) for signs in product((1, -1), repeat=3)]
)


@dataclass(frozen=True)
class CaseTable:
    """For a cube of unit size at the origin."""

    normals: Array  # By case and triangle, padded with zeros; as long as the triangle's area.
    volumes: Array  # The signed volume between the origin and the case's triangles.


@cache
def case_table() -> CaseTable:
    triangles = np.zeros((256, 5, 3, 3))
    for case in range(1, 256):
        if not case >> _REFERENCE_CORNER & 1:
            mesh = np.concatenate([_fill(loop) for loop in _loops(case)])
            triangles[case, : len(mesh)] = mesh
            triangles[255 - case, : len(mesh)] = mesh[:, ::-1]
    return CaseTable(_normals(triangles), np.linalg.det(triangles).sum(axis=1) / 6)


def _faces() -> Iterator[list[int]]:
    """The corners of each face, all in the same turning sense as seen from outside."""
    for axis in range(3):
        normal, first, second = (4 >> (axis + turn) % 3 for turn in range(3))
        yield [0, second, first + second, first]
        yield [normal, normal + first, normal + first + second, normal + second]


def _loops(case: int) -> Iterator[Array]:
    following: dict[Edge, Edge] = {}
    for face in _faces():
        cut = [case >> corner & 1 for corner in face]
        for first in range(4):
            if cut[first] and not cut[first - 1]:
                last = first
                while cut[(last + 1) % 4]:
                    last = (last + 1) % 4
                following[face[first], face[first - 1]] = (face[last], face[(last + 1) % 4])
    while following:
        loop = [next(iter(following))]
        while (edge := following.pop(loop[-1])) != loop[0]:
            loop.append(edge)
        yield _CORNERS[loop].mean(axis=1)


@cache
def _fillings(first: int, last: int) -> list[list[tuple[int, int, int]]]:
    """Every way to divide the polygon of vertices `first` to `last` into triangles."""
    if last - first < 2:
        return [[]]
    return [
        [*before, (first, apex, last), *after]
        for apex in range(first + 1, last)
        for before, after in product(_fillings(first, apex), _fillings(apex, last))
    ]


def _fill(loop: Array) -> Array:
    options = loop[np.array(_fillings(0, len(loop) - 1))]
    if len(loop) <= 4:  # Flat, so every filling is the same surface.
        return np.asarray(options[0])
    sides_in_faces = ((options == options[:, :, [1, 2, 0]]) & (options != 0.5)).any(axis=3).sum(axis=(1, 2))
    options = options[sides_in_faces == len(loop)]

    vertex_sets = np.sort((loop - 0.5) @ _SYMMETRIES @ (9, 3, 1), axis=1)
    own_symmetries = _SYMMETRIES[(vertex_sets == vertex_sets[0]).all(axis=1)]
    normals = _normals(options)
    shadows = np.abs(normals).sum(axis=1)
    symmetric = (shadows @ np.abs(own_symmetries) == shadows).all(axis=(0, 2))
    areas = np.linalg.norm(normals, axis=2).sum(axis=1).round(9)
    bulges = np.abs(np.linalg.det(options - 0.5).sum(axis=1))
    return np.asarray(options[np.lexsort((bulges, -areas, ~symmetric))[0]])


def _normals(triangles: Array) -> Array:
    first, second, third = np.moveaxis(triangles, -2, 0)
    return np.asarray(np.cross(second - first, third - first) / 2)
