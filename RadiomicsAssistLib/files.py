"""Listing files, and writing output so that a failure never damages what was there."""

import errno
import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal


def shipped(folder: str) -> Path:
    """A wheel carries its data inside the package; a checkout and the Slicer extension keep it beside it."""
    package = Path(__file__).resolve().parent
    return package / folder if (package / folder).exists() else package.parent / folder


def sha256_of(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def files_in(path: Path) -> list[Path]:
    """The files of a folder at any depth, in order; or just the file."""
    if not path.is_dir():
        return [path]
    files, seen = list[Path](), set[Path]()
    for folder, subfolders, names in os.walk(path, followlinks=True):
        # Links can lead in a circle.
        if (real := Path(folder).resolve()) in seen:
            subfolders.clear()
        else:
            seen.add(real)
            subfolders.sort()
            files += [Path(folder, name) for name in names]
    return sorted(files)


@contextmanager
def _refusing_faults(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise Refusal(
            f"Cannot write {path}: {error.strerror}. Close it in other programs or choose another place."
        ) from None


@contextmanager
def writing_into(folder: Path) -> Iterator[None]:
    with _refusing_faults(folder):
        folder.mkdir(parents=True, exist_ok=True)
        yield


@contextmanager
def _scratch_for(path: Path) -> Iterator[Path]:
    scratch = path.parent / f".partial-{os.getpid()}-{path.name}"
    with _refusing_faults(path):
        if path.is_dir():
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.touch()
        try:
            yield scratch
        finally:
            scratch.unlink(missing_ok=True)


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A scratch file that takes the place of `path` once the block has finished."""
    with _scratch_for(path) as scratch:
        yield scratch
        scratch.replace(path)


def write_together(contents: dict[Path, bytes]) -> list[Path]:
    """No file appears until all have been written in full."""
    with ExitStack() as stack:
        for path, content in contents.items():
            stack.enter_context(replacing(path)).write_bytes(content)
    return list(contents)


def check_output(path: Path, inputs: Iterable[Path]) -> None:
    """Refuses to overwrite an input, and refuses now what `replacing` would refuse after the work."""
    if path.exists() and any(other.exists() and path.samefile(other) for other in inputs):
        raise Refusal(f"The output {path} is one of the inputs. Choose another name for it.")
    with _scratch_for(path):
        pass
