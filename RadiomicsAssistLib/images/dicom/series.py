"""Sorting DICOM files into images, and choosing one."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path

import numpy as np
import pydicom

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.dicom.files import facts_of, has_pixels, read_files, reading, text
from RadiomicsAssistLib.images.dicom.frames import Frame, frames_of
from RadiomicsAssistLib.images.scan import Facts

_NOT_SCANS = {"SEG", "RTDOSE"}
# What tells the volumes of a 4D series apart.
_FOURTH_DIMENSIONS = {
    "DiffusionBValue": "b-value",
    "EchoTime": "echo time",
    "EffectiveEchoTime": "echo time",
    "TemporalPositionIdentifier": "time point",
    "TemporalPositionIndex": "time point",
    "AcquisitionNumber": "acquisition",
    "TriggerTime": "trigger time",
    "FrameReferenceTime": "frame time",
    "ImageType": "image type",
}


@dataclass(frozen=True)
class Series:
    """The frames of one image: a DICOM series, or a part of one that holds several."""

    frames: list[Frame]
    key: str
    part: str = ""

    @property
    def facts(self) -> Facts:
        return facts_of(self.frames[0].file)

    @property
    def description(self) -> str:
        return text(self.frames[0].file, "SeriesDescription")

    @property
    def identity(self) -> str:
        """Tells it from the other images in its files. Unlike its key, it does not depend on what else was read."""
        return " ".join([self.part, *(f"{value:.2f}" for value in self.frames[0].layout or ())])

    def __str__(self) -> str:
        size = f"{len(self.frames)} slices" if len(self.frames) > 1 else "1 image"
        details = [f"{self.facts.modality} {self.description}".strip(), self.part, size]
        return f"{self.key} ({', '.join(filter(None, details))})"


def find_series(paths: list[Path]) -> list[Series]:
    files = read_files(paths)
    if found := series_among(files):
        return found
    kinds = sorted({text(file, "Modality") for file in files} - {""})
    others = f", only {' and '.join(kinds)}" if kinds else ""
    raise Refusal(f"{paths[0]} holds no DICOM image{others}. Give a DICOM folder, or the image file itself.")


def series_among(files: list[pydicom.FileDataset]) -> list[Series]:
    with reading(Path(str(files[0].filename)).parent if files else ""):
        scans = (file for file in files if has_pixels(file) and file.get("Modality") not in _NOT_SCANS)
        found = [
            Series(members, str(int(members[0].number("SeriesNumber", 0))), part)
            for group in _grouped(chain.from_iterable(map(frames_of, scans)), lambda f: f.get("SeriesInstanceUID"))
            for part, members in _parts(group)
        ]
        # The order, and so the keys, must not depend on the files' names.
        found.sort(key=lambda series: (int(series.key), series.facts.series))
    counts, seen = Counter(series.key for series in found), Counter[str]()
    for place, series in enumerate(found):
        seen[series.key] += 1
        if counts[series.key] > 1:
            found[place] = replace(series, key=f"{series.key}.{seen[series.key]}")
    return found


def choose_series(found: list[Series], wanted: str | None, modality: str | None = None) -> Series:
    """By key, UID, description or modality. With no wish, the only one there is, or the only one of `modality`."""
    if wanted is None:
        matches = [series for series in found if series.facts.modality == modality] or found
    else:
        name = wanted.strip().casefold()
        matches = [series for series in found if series.key == name] or [
            series
            for series in found
            if name in (series.facts.series, series.description.casefold(), series.facts.modality.casefold())
        ]
    if len(matches) == 1:
        return matches[0]
    if wanted is not None:
        problem = f"{len(matches) or 'No'} series match '{wanted}'. There are"
    elif len({series.facts.series for series in matches}) == 1:
        problem = "The series holds several images (4D data, or several views):"
    else:
        problem = "The folder holds several series:"
    raise Refusal(f"{problem} {listed(map(str, matches or found))}. Choose one with --series or a 'series' column.")


def series_again(facts: Facts) -> Series:
    """The one that these facts were read from."""
    if not all(map(Path.is_file, files := list(map(Path, facts.files)))):
        raise Refusal("The image's DICOM files have been moved or deleted. Open the series again.")
    found = [series for series in find_series(files) if series.facts.series == facts.series]
    if len(same := found if len(found) == 1 else [series for series in found if series.identity == facts.part]) != 1:
        raise Refusal("The image's DICOM files have been replaced since they were read. Open the series again.")
    return same[0]


def _grouped(frames: Iterable[Frame], key: Callable[[Frame], Hashable]) -> list[list[Frame]]:
    groups = defaultdict(list)
    for frame in frames:
        groups[key(frame)].append(frame)
    return list(groups.values())


def _parts(frames: list[Frame]) -> Iterator[tuple[str, list[Frame]]]:
    if _has_repeats(frames):
        copies = _grouped(frames, lambda frame: (frame.get("SOPInstanceUID") or id(frame), frame.index, _place(frame)))
        frames = [copy[0] for copy in copies]
    pictures = [frame for frame in frames if not frame.layout]
    for picture in sorted(_grouped(pictures, lambda frame: id(frame.file)), key=_rank):
        yield "", picture
    for stack in sorted(_stacks([frame for frame in frames if frame.layout]), key=_rank):
        yield from _volumes(stack)


def _stacks(frames: list[Frame]) -> Iterator[list[Frame]]:
    """A localiser or a reformatted view may share its series with the slices."""
    while frames:
        layouts = np.array([frame.layout for frame in frames])
        alike = (np.abs(layouts - layouts[0]) < 1e-3).all(axis=1)
        alike[0] = True
        yield [frame for frame, is_alike in zip(frames, alike, strict=True) if is_alike]
        frames = [frame for frame, is_alike in zip(frames, alike, strict=True) if not is_alike]


def _volumes(stack: list[Frame]) -> list[tuple[str, list[Frame]]]:
    for keyword, words in _FOURTH_DIMENSIONS.items() if _has_repeats(stack) else ():
        groups = _grouped(stack, lambda frame, keyword=keyword: str(frame.get(keyword)))  # type: ignore[misc]
        # Each must span the stack: a tag that changes from slice to slice tells no volumes apart.
        if not any(map(_has_repeats, groups)) and max(map(len, groups)) == len(set(map(_place, stack))):
            values = [str(group[0].get(keyword)) for group in groups]
            order = sorted(range(len(groups)), key=lambda number: (len(values[number].split(".")[0]), values[number]))
            return [(f"{words} {values[number]}", groups[number]) for number in order]
    return [("", stack)]


def _place(frame: Frame) -> tuple[float, ...]:
    return () if frame.position is None else tuple(frame.position.round(2).tolist())


def _has_repeats(frames: list[Frame]) -> bool:
    return len(set(map(_place, frames))) < len(frames)


def _rank(frames: list[Frame]) -> tuple[int, float, tuple[float, ...]]:
    return -len(frames), min(frame.number("InstanceNumber", 0) for frame in frames), frames[0].layout or ()
