"""Copying a model with the segmenter's folder that belongs beside it. Needs only the standard library."""

import filecmp
import shutil
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import check_output, replacing
from RadiomicsAssistLib.models.needs import needs_of
from RadiomicsAssistLib.segmentation.library import CHECKPOINT, LABELS, TRAITS, find_segmenter


def copy_model(source: Path, target: Path) -> None:
    check_output(target, [source])
    if outline := needs_of(source.absolute()).outline:
        bring_segmenter(outline.segmenter, target.parent)
    _copy(source, target)


def bring_segmenter(segmenter: str, beside: Path) -> None:
    """One that is named by its ID is installed, and stays where it is."""
    if not (named := Path(segmenter)).is_absolute():
        return
    folder, target = find_segmenter(named).folder, beside / named.name
    # The checkpoint comes last, since it is what makes a folder a segmenter.
    names = [name for name in (LABELS, TRAITS, CHECKPOINT) if (folder / name).is_file()]
    if (target / CHECKPOINT).exists():
        if filecmp.cmpfiles(folder, target, names, shallow=False)[0] != names:
            raise Refusal(f"{target} is another segmenter than this model's. Move it away, or choose another folder.")
    elif not folder.is_relative_to(target.resolve()):
        for name in names:
            _copy(folder / name, target / name)


def _copy(source: Path, target: Path) -> None:
    with replacing(target) as scratch:
        shutil.copyfile(source, scratch)
