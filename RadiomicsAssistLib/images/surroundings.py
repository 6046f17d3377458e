"""Completing a part of an image from its files, for people to look at."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.scan import STORED, Scan


def with_surroundings(scan: Scan, files: Sequence[str]) -> Scan:
    """The part stays as it is if the files are gone, or no longer hold it."""
    part = scan.volume
    if part.box == part.grid.box or not files:
        return scan
    try:
        if scan.facts.series:
            from RadiomicsAssistLib.images.dicom.image import read_series
            from RadiomicsAssistLib.images.dicom.series import series_again

            series = series_again(replace(scan.facts, files=files))
            whole = read_series(series, as_stored=scan.facts.unit == STORED).volume
        else:
            whole = read_scan(files[0]).volume
    except Refusal:
        return scan
    if not (order := whole.grid.slice_order_on(part.grid)):
        return scan
    # The voxels are a view of memory that `source` owns.
    whole = replace(whole.in_slice_order(part.grid, order), source=whole.source)
    is_same = np.allclose(whole.cropped(part.box).voxels, part.voxels, rtol=0.01, equal_nan=True)
    return replace(scan, volume=whole) if is_same else scan
