"""What goes over the worker's pipes. Needs only numpy, so that both ends use it.

A message is a line of JSON followed by the raw voxels of the volumes in it. A request has an `id`, an `operation` and
its `arguments`. A reply has the request's `id` and one of `progress`, `result` and `error`.
"""

import json
from collections import deque
from collections.abc import Iterator
from dataclasses import astuple
from typing import Any

import numpy as np

from RadiomicsAssistLib.images.volume import Array, Grid, Volume

Message = dict[str, Any]

_PIECE_BYTES = 2**20


def encode(message: Message) -> Iterator[bytes]:
    """In pieces that are copied only when they are asked for, so that a whole scan need not hold up the sender."""
    volumes: list[Volume] = []

    def layout(volume: Volume) -> Message:
        volumes.append(volume)
        return {"$volume": [astuple(volume.grid), volume.start, volume.voxels.shape, volume.voxels.dtype.str]}

    yield json.dumps(message, default=layout).encode() + b"\n"
    for volume in volumes:
        for piece in np.array_split(volume.voxels, volume.voxels.nbytes // _PIECE_BYTES + 1):
            if piece.size:
                yield piece.tobytes()


class Decoder:
    """Takes the bytes as they come."""

    def __init__(self) -> None:
        self._line = b""
        self._message: Message | None = None
        # The bytes of the message's volumes that have yet to arrive.
        self._unfilled: deque[Array] = deque()

    def feed(self, data: bytes) -> list[Message]:
        """The messages that these bytes complete."""
        messages, place = [], 0
        while place < len(data):
            if self._unfilled:
                target = self._unfilled.popleft()
                count = min(target.size, len(data) - place)
                target[:count] = np.frombuffer(data, np.uint8, count, place)
                self._unfilled.extendleft([target[count:]] * (count < target.size))
                place += count
            else:
                end = data.find(b"\n", place) + 1 or len(data)
                self._line, place = self._line + data[place:end], end
                if self._line.endswith(b"\n"):
                    # A launcher or an import may print before the worker has taken over its pipes.
                    if self._line.startswith(b'{"id"'):
                        self._message = json.loads(self._line, object_hook=self._volume)
                    self._line = b""
            if self._message and not self._unfilled:
                messages.append(self._message)
                self._message = None
        return messages

    def _volume(self, item: Message) -> Message | Volume:
        if item.keys() != {"$volume"}:
            return item
        (*geometry, dimensions), start, shape, voxel_type = item["$volume"]
        voxels = np.empty(shape, voxel_type)
        if voxels.size:
            self._unfilled.append(voxels.reshape(-1).view(np.uint8))
        size, spacing, origin, direction = map(tuple, geometry)
        return Volume(voxels, Grid(size, spacing, origin, direction, dimensions), tuple(start))
