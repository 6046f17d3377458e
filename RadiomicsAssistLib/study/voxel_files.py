"""Images with nothing but their voxels and geometry. Needs only numpy."""

import base64
import zlib
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Array, Grid, Volume


@dataclass(frozen=True)
class StoredImage:
    """What it takes to show a file of voxels."""

    name: str
    modality: str
    unit: str
    length_unit: str
    grid: Grid
    voxel_type: str
    # Three for a colour picture.
    channels: int
    # The grey range that shows the image as a whole.
    window: tuple[float, float]
    checksum: int

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "StoredImage":
        return replace(cls(**data), grid=_grid(data["grid"]), window=tuple(data["window"]))

    def packed_in(self, path: Path) -> bytes:
        try:
            if zlib.crc32(packed := path.read_bytes()) == self.checksum:
                return packed
        except OSError:
            pass
        raise Refusal(f"The image file {path.name} is missing or damaged. Copy it again from where it came.")

    def read(self, path: Path) -> Array:
        """Slices x rows x columns x channels. Each long step releases the GIL, so a thread can do this meanwhile."""
        shape = (*self.grid.shape, self.channels)
        size = int(np.prod(shape)) * np.dtype(self.voxel_type).itemsize
        return np.frombuffer(zlib.decompress(self.packed_in(path), bufsize=size), self.voxel_type).reshape(shape)


def write_voxels(path: Path, voxels: Array) -> int:
    """Returns the checksum."""
    path.write_bytes(packed := zlib.compress(np.ascontiguousarray(voxels).data, level=1))
    return zlib.crc32(packed)


def pack_roi(roi: Volume) -> dict[str, Any]:
    bits = zlib.compress(np.packbits(roi.voxels.astype(bool)).tobytes())
    return {"grid": asdict(roi.grid.cropped(roi.box)), "bits": base64.b64encode(bits).decode()}


def unpack_roi(data: dict[str, Any]) -> Volume:
    grid, bits = _grid(data["grid"]), np.frombuffer(zlib.decompress(base64.b64decode(data["bits"])), np.uint8)
    return Volume(np.unpackbits(bits, count=int(np.prod(grid.shape))).reshape(grid.shape), grid)


def _grid(data: dict[str, Any]) -> Grid:
    parts: dict[str, Any] = {key: tuple(value) if isinstance(value, list) else value for key, value in data.items()}
    return Grid(**parts)
