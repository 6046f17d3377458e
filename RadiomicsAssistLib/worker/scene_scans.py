"""Making of a volume in Slicer's scene the scan that the command line makes of its files.

Slicer keeps a PET in Bq/ml or, with an extension, in SUV; takes a picture's DPI for its spacing; decodes JPEG a little
differently; and stacks slices with gaps. So the files are consulted, as far as the voxels are still theirs.
"""

from collections.abc import Iterable
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypedDict

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom import is_dicom_file
from RadiomicsAssistLib.images.pictures import is_picture_file, pixel_grid
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.scan import PICTURE, STORED, SUV, Facts, Scan
from RadiomicsAssistLib.images.units import declared
from RadiomicsAssistLib.images.volume import Array, Grid, Volume

if TYPE_CHECKING:
    from RadiomicsAssistLib.images.dicom.series import Series

# How far two decoders of one JPEG file differ, on average, in grey levels.
_DECODER_DIFFERENCE = 2


class SceneImage(TypedDict):
    volume: Volume  # The part that is needed.
    files: list[str]  # What Slicer loaded it from.
    is_edited: bool
    facts: dict[str, Any] | None  # If the engine itself read it.
    unit: str  # As the user declares it.
    lowest: float


def scan_of(image: SceneImage) -> Scan:
    volume, files = image["volume"], [Path(name) for name in image["files"]]
    if image["facts"] is not None:
        scan = Scan(volume, Facts(**image["facts"]))
        if scan.facts.is_picture:
            scan = replace(scan, volume=_flattened(volume, None if scan.facts.in_pixels else volume.grid))
    elif files and is_picture_file(files[0]) and volume.grid.shape[0] == 1:
        scan = Scan(_flattened(volume, None), PICTURE)
        scan = _own_decoding(scan, read_scan(files[0])) if files[0].is_file() and not image["is_edited"] else scan
    elif files and all(map(Path.is_file, files)) and is_dicom_file(files[0]):
        scan = _from_dicom(image, _DicomSource.of(files))
    else:
        scan = Scan(volume)
    return replace(
        scan, facts=declared(scan.facts, image["unit"]) if image["unit"] else scan.facts, lowest=image["lowest"]
    )


def _flattened(volume: Volume, spaced_like: Grid | None) -> Volume:
    grid = pixel_grid(volume.grid.shape)
    return Volume(
        volume.voxels, replace(grid, spacing=(1.0, *spaced_like.spacing[1:])) if spaced_like else grid, volume.start
    )


def _own_decoding(shown: Scan, read: Scan) -> Scan:
    """Unless the file has been replaced since Slicer read it."""
    ours, theirs = read.volume.voxels, shown.volume.voxels
    is_same = ours.shape == theirs.shape and np.abs(ours.astype(float) - theirs).mean() < _DECODER_DIFFERENCE
    return read if is_same else shown


class _DicomSource:
    """Kept between analyses, since reading a series takes longer than analysing a lesion in it."""

    def __init__(self, files: Iterable[Path]) -> None:
        from RadiomicsAssistLib.images.dicom.series import choose_series, find_series

        self.series: Series = choose_series(find_series(list(files)), None)
        self._scans: dict[bool, Scan] = {}

    @staticmethod
    def of(files: list[Path]) -> "_DicomSource":
        return _cached_source(tuple((file, file.stat().st_mtime_ns) for file in files))

    def scan(self, *, as_stored: bool) -> Scan:
        from RadiomicsAssistLib.images.dicom.image import read_series

        if as_stored not in self._scans:
            self._scans[as_stored] = read_series(self.series, as_stored=as_stored)
        return self._scans[as_stored]


@lru_cache(maxsize=4)
def _cached_source(files: tuple[tuple[Path, int], ...]) -> _DicomSource:
    return _DicomSource(file for file, _ in files)


def _from_dicom(image: SceneImage, source: _DicomSource) -> Scan:
    from RadiomicsAssistLib.images.dicom.image import describe_series

    volume, series = image["volume"], source.series
    file = series.frames[0].file
    if volume.grid.shape != (len(series.frames), file.Rows, file.Columns):
        # It has been cropped or resampled, which mends uneven slices and leaves a PET's unit unknown.
        return Scan(volume, series.facts)
    _, grid, facts = describe_series(series)
    if facts.is_picture:
        scan = Scan(_flattened(volume, grid), facts)
        return scan if image["is_edited"] else _own_decoding(scan, source.scan(as_stored=False))
    # Then a transform has been hardened.
    if not np.allclose(grid.centre_of(grid.box), volume.grid.centre_of(volume.grid.box), atol=0.1):
        facts = replace(facts, frame="")
    if facts.modality != "PT" or image["unit"] == STORED:
        return Scan(volume, facts)

    def part(scan: Scan) -> Array:
        # Slicer may hold the slices in the opposite order.
        order = 1 if grid.affine[:3, 0] @ volume.grid.affine[:3, 0] > 0 else -1
        return scan.volume.voxels[::order][volume.box.slices()]

    is_as_stored = _agree(volume.voxels, part(source.scan(as_stored=True)))
    if not is_as_stored and image["unit"] == SUV:
        return Scan(volume, facts)
    suv = part(source.scan(as_stored=False))
    if is_as_stored or _agree(volume.voxels, suv):
        return Scan(Volume(suv, volume.grid, volume.start), replace(facts, unit=SUV))
    raise Refusal(
        "The PET's values have been changed since it was loaded, so their unit is unknown. Load it again, or, if they "
        "are in SUV, declare that beside the image."
    )


def _agree(shown: Array, read: Array) -> bool:
    """But for rounding, and for another program's slightly different decay correction."""
    return bool(np.allclose(shown, read, rtol=0.01, atol=1 if shown.dtype.kind != "f" else 1e-4))
