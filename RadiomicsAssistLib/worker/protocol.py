"""What goes over the worker's pipes. Needs only numpy, so that both ends use it.

A request is a line of JSON followed by the raw voxels of the volumes that it lists. A reply is a line of JSON with the
request's `id` and one of `progress`, `result` and `error`.
"""

import json
from collections.abc import Iterator
from dataclasses import astuple, dataclass, field
from typing import Any, BinaryIO

import numpy as np

from RadiomicsAssistLib.images.volume import Grid, Volume

_PIECE_BYTES = 2**20


@dataclass(frozen=True)
class Request:
    id: int
    operation: str
    arguments: dict[str, Any] = field(default_factory=dict)


def encode_request(request: Request) -> Iterator[bytes]:
    """In pieces that are copied only when they are asked for, so that a whole scan need not hold up the sender."""
    volumes = {name: value for name, value in request.arguments.items() if isinstance(value, Volume)}
    header = {
        "id": request.id,
        "operation": request.operation,
        "arguments": {name: value for name, value in request.arguments.items() if name not in volumes},
        "volumes": {
            name: {"grid": astuple(v.grid), "start": v.start, "shape": v.voxels.shape, "type": v.voxels.dtype.str}
            for name, v in volumes.items()
        },
    }
    yield encode_line(header)
    for volume in volumes.values():
        for piece in np.array_split(volume.voxels, volume.voxels.nbytes // _PIECE_BYTES + 1):
            if piece.size:
                yield piece.tobytes()


def read_request(stream: BinaryIO) -> Request:
    """Raises EOFError once the other end has closed the pipe."""
    line = stream.readline()
    if not line.endswith(b"\n"):
        raise EOFError
    header = json.loads(line)
    for name, layout in header["volumes"].items():
        voxels = np.empty(layout["shape"], layout["type"])
        if stream.readinto(voxels.reshape(-1).view(np.uint8)) != voxels.nbytes:  # type: ignore[attr-defined]
            raise EOFError
        *geometry, dimensions = layout["grid"]
        shape, spacing, origin, direction = map(tuple, geometry)
        grid = Grid(shape, spacing, origin, direction, dimensions)
        header["arguments"][name] = Volume(voxels, grid, tuple(layout["start"]))
    return Request(header["id"], header["operation"], header["arguments"])


def encode_line(message: dict[str, Any]) -> bytes:
    return json.dumps(message).encode() + b"\n"
