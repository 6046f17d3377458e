"""Downloading a published segmenter, so that its folder is either whole or absent."""

import os
import shutil
import time
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from tempfile import TemporaryDirectory

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.fetching import fetch
from RadiomicsAssistLib.segmentation.library import (
    Segmenter,
    downloads_folder,
    find_segmenter,
    installed_segmenters,
    model_folder,
    read_segmenter,
)
from RadiomicsAssistLib.segmentation.published import PUBLISHED, published
from RadiomicsAssistLib.zips import BoundedZip

BASE_URL = "https://github.com/lassoan/SlicerMONAIAuto3DSeg/releases/download/Models"
URL_VARIABLE = "RADIOMICS_ASSIST_SEGMENTER_URL"
MAX_DOWNLOAD_BYTES, MAX_UNPACKED_BYTES, MAX_ENTRIES = 2 * 2**30, 4 * 2**30, 1000
_ABANDONED_SECONDS = 24 * 3600
_SCRATCH_PREFIX = ".partial-download-"


def download(model_id: str, report: Callable[[int, int], None]) -> Segmenter:
    """`report` gets the bytes done and their total, which is 0 if the server does not tell it."""
    if model_id not in installed_segmenters():
        if not published(model_id):
            raise Refusal(f"'{model_id}' is not a published segmenter. Choose from: {', '.join(PUBLISHED)}.")
        try:
            _install(model_id, report)
        except OSError as error:
            raise Refusal(
                f"Cannot store {model_id} in {downloads_folder()}: {error.strerror}. Make room or allow writing there."
            ) from None
    return find_segmenter(model_id)


def _install(model_id: str, report: Callable[[int, int], None]) -> None:
    models = downloads_folder()
    models.mkdir(parents=True, exist_ok=True)
    for leftover in models.parent.glob(f"{_SCRATCH_PREFIX}*"):
        if time.time() - leftover.stat().st_mtime > _ABANDONED_SECONDS:
            shutil.rmtree(leftover, ignore_errors=True)
    # Beside the models: on the same disk, so that one rename installs it, and where neither program looks.
    with TemporaryDirectory(prefix=_SCRATCH_PREFIX, dir=models.parent) as scratch:
        archive, unpacked = Path(scratch, "archive.zip"), Path(scratch, "unpacked")
        url = f"{(os.environ.get(URL_VARIABLE) or BASE_URL).rstrip('/')}/{model_id}.zip"
        remedy = (
            "Check the version, the connection and the free disk space and try again, or set "
            f"{URL_VARIABLE} to a mirror."
        )
        fetch(url, archive, MAX_DOWNLOAD_BYTES, report, remedy)
        try:
            _unpack(archive, unpacked)
        except (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, ValueError) as error:
            raise Refusal(f"{url} is not a sound model archive ({error}). Try again or use another mirror.") from None
        # Another process may have been quicker.
        if not model_folder(target := models / model_id):
            if target.exists():  # The extension's own failed downloads leave a folder without a model.
                target.rename(Path(scratch, "incomplete"))
            unpacked.rename(target)


def _unpack(archive: Path, folder: Path) -> None:
    with BoundedZip(archive, MAX_UNPACKED_BYTES, MAX_ENTRIES) as contents:
        for entry in contents.infolist():
            # Windows' rules are the stricter: they know drives and both slashes.
            if (path := PureWindowsPath(entry.filename)).anchor or ".." in path.parts:
                raise ValueError(f"the path {entry.filename} leads out of its folder")
        contents.extractall(folder)
    if not (model := model_folder(folder)):
        raise ValueError("it lacks model.pt or labels.csv")
    try:
        read_segmenter(folder.name, model)
    except Refusal:
        raise ValueError("its list of segments is damaged") from None
