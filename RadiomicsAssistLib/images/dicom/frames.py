"""One slice, whether it is a file of its own or a frame of a multi-frame file."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pydicom

from RadiomicsAssistLib.images.limits import check_slices
from RadiomicsAssistLib.images.volume import Array


@dataclass(frozen=True, eq=False)
class Frame:
    file: pydicom.FileDataset
    index: int
    # Where its attributes may be, the most particular first.
    scopes: list[pydicom.Dataset]

    def get(self, key: str | int) -> Any:
        """The value for a keyword or tag, or None if it is absent or empty."""
        for scope in self.scopes:
            if key in scope and not (element := scope[key]).is_empty:
                return element.value
        return None

    def numbers(self, keyword: str) -> Array | None:
        for scope in self.scopes:
            if (element := scope.get_item(keyword)) is not None and element.value not in (None, b"", ""):
                # pydicom's own decimal strings take ten times as long, which adds up over a series.
                values = element.value.rstrip(b" \0").split(b"\\") if element.is_raw else element.value
                return np.array(values, float, ndmin=1)
        return None

    def number(self, keyword: str, default: float) -> float:
        return default if (values := self.numbers(keyword)) is None else float(values[0])

    @cached_property
    def position(self) -> Array | None:
        return self.numbers("ImagePositionPatient")

    @cached_property
    def layout(self) -> tuple[float, ...] | None:
        """Rows, columns, their spacings and the six cosines. None for a picture, which has no place in space."""
        spacing, cosines = self.numbers("PixelSpacing"), self.numbers("ImageOrientationPatient")
        if spacing is None or cosines is None or self.position is None:
            return None
        return self.file.Rows, self.file.Columns, *spacing.tolist(), *cosines.tolist()


def frames_of(file: pydicom.FileDataset) -> list[Frame]:
    def scopes(groups: pydicom.Dataset) -> list[pydicom.Dataset]:
        # A maker's private group may repeat standard attributes with other values.
        return [
            element.value[0] for element in groups if element.VR == "SQ" and element.value and not element.is_private
        ]

    check_slices(count := int(file.get("NumberOfFrames") or 1), f"The file {file.filename!s}")
    shared = [scope for groups in file.get("SharedFunctionalGroupsSequence", []) for scope in scopes(groups)]
    own = file.get("PerFrameFunctionalGroupsSequence")
    return [Frame(file, index, [*(scopes(own[index]) if own else []), *shared, file]) for index in range(count)]
