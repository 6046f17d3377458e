"""The features of a frozen encoder. They are kept on disk, so each view goes through it once."""

import hashlib
import zipfile
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.installed import check_installed
from RadiomicsAssistLib.features.deep.library import FILES, WEIGHTS, cache_folder
from RadiomicsAssistLib.features.deep.settings import POOLS, Encoder
from RadiomicsAssistLib.features.deep.views import View, views_of
from RadiomicsAssistLib.files import replacing, sha256_of
from RadiomicsAssistLib.images.volume import Array, Volume

# Raise it with any change to what a backbone makes of a view.
_CACHE_VERSION = 1


def encode(image: Volume, roi: Volume, encoder: Encoder) -> Array:
    pinned(encoder)
    folder, pools, rows = encoder.source.folder, list(map(POOLS.index, encoder.pools)), []
    digest = "".join(_digest(folder / name) for name in FILES)
    for view in views_of(image, roi, encoder):
        layers = _layers(view, folder, digest)
        if max(encoder.layers, default=0) > len(layers):
            raise Refusal(f"The encoder {encoder.source} has {len(layers)} layers. Correct 'layers' in the protocol.")
        rows.append(np.concatenate([layers[number - 1][pools].ravel() for number in encoder.layers or [len(layers)]]))
    return np.asarray(np.mean(rows, axis=0))


def pinned(encoder: Encoder) -> Encoder:
    """With the digest of its weights, which must be the one that it already has."""
    check_installed()
    encoder.source.check_present()
    weights = encoder.source.folder / WEIGHTS
    if encoder.sha256 not in (None, digest := _digest(weights)):
        raise Refusal(f"{weights} is not the file that the model was trained with. Delete it, and get that one.")
    return encoder.model_copy(update={"sha256": digest, "bytes": weights.stat().st_size})


def _digest(path: Path) -> str:
    status = path.stat()
    return _digest_of(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=32)
def _digest_of(path: Path, modified: int, size: int) -> str:
    return sha256_of(path)


def _layers(view: View, folder: Path, digest: str) -> list[Array]:
    """All layers are kept, so that trying others costs nothing."""
    content = f"{_CACHE_VERSION} {digest}".encode() + view.pixels.tobytes() + view.coverage.tobytes()
    path = cache_folder() / "features" / f"{hashlib.sha256(content).hexdigest()}.npz"
    with suppress(OSError, ValueError, EOFError, zipfile.BadZipFile), path.open("rb") as file, np.load(file) as kept:
        return list(kept.values())
    from RadiomicsAssistLib.features.deep.backbone import load_backbone

    layers = load_backbone(folder, digest)(view)
    # A cache that cannot be written only costs time.
    with suppress(Refusal), replacing(path) as scratch, scratch.open("wb") as out:
        np.savez(out, *layers)
    return layers
