"""The output folder of a training run: whole or absent, and never over an earlier one."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import check_output
from RadiomicsAssistLib.models.archive import MAIN_MODEL
from RadiomicsAssistLib.models.library import SUFFIX

# The model comes last, so that where there is one, there is everything.
ENTRIES = ("figures", "tables", "other-models", "report.html", "protocol.yaml", "metrics.json", "card.md", MAIN_MODEL)


def check_folder(folder: Path) -> None:
    if folder.is_file() or any(os.path.lexists(folder / name) for name in ENTRIES):
        raise Refusal(f"{folder} holds an earlier result, which is never overwritten. Choose another folder.")
    check_output((folder if folder.is_dir() else folder.parent) / f".{MAIN_MODEL}", [])


@contextmanager
def filling(folder: Path) -> Iterator[Path]:
    """A scratch folder, whose entries are moved into `folder` once the block has finished."""
    scratch = (folder if folder.is_dir() else folder.parent) / f".partial-{os.getpid()}-{folder.name}"
    try:
        scratch.mkdir()
        yield scratch
        check_folder(folder)
        if not folder.exists():
            scratch.rename(folder)
        for name in filter(lambda name: (scratch / name).exists(), ENTRIES):
            (scratch / name).rename(folder / name)
    except OSError as error:
        raise Refusal(f"Cannot write {folder}: {error.strerror}. Choose another place.") from None
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def model_path(folder: Path, name: str, *, is_main: bool) -> Path:
    return folder / MAIN_MODEL if is_main else folder / "other-models" / (re.sub(r"[^\w.-]+", "-", name) + SUFFIX)
