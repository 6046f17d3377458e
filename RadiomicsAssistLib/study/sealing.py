"""What a read shows beside the images, unreadable until that read. Standard library only.

A package works offline, so its key is in it: this stops a look or a search, not a programmer.
"""

import hashlib
import json
import zlib
from typing import Any

from RadiomicsAssistLib.errors import Refusal


def _masked(content: bytes, key: str, name: str) -> bytes:
    stream = hashlib.shake_256(f"{key} {name}".encode()).digest(len(content))
    return (int.from_bytes(content) ^ int.from_bytes(stream)).to_bytes(len(content))


def seal_all(contents: dict[str, dict[str, Any]], key: str) -> dict[str, bytes]:
    """By their names, and all of one length, since a length could tell an ROI's size or a call."""
    packed = {name: zlib.compress(json.dumps(content).encode()) for name, content in contents.items()}
    length = max(map(len, packed.values()))
    return {name: _masked(content.ljust(length, b"\0"), key, name) for name, content in packed.items()}


def unseal(sealed: bytes, key: str, name: str) -> dict[str, Any]:
    try:
        return dict(json.loads(zlib.decompress(_masked(sealed, key, name))))
    except zlib.error:
        raise Refusal(f"The file {name} is damaged. Copy it again from where it came.") from None
