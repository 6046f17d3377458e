"""Writing output so that a failure never damages what was there."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once the block has finished."""
    scratch = path.parent / f".partial-{os.getpid()}-{path.name}"
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        try:
            yield scratch
            scratch.replace(path)
        finally:
            scratch.unlink(missing_ok=True)
    except OSError as error:
        raise Refusal(
            f"Cannot write {path}: {error.strerror}. Close it in other programs or choose another place."
        ) from None
