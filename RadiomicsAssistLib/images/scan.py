"""An image with what its file says about it. Needs only numpy, so Slicer's side uses it too."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from RadiomicsAssistLib.images.volume import Volume

SUV, HU = "SUV", "HU"
# Asks for a PET's values as they are stored, with no conversion to SUV.
STORED = "stored"


@dataclass(frozen=True)
class Facts:
    """Empty where the file does not say, as NIfTI and NRRD never do."""

    modality: str = ""  # DICOM's code: CT, MR, PT, US...
    unit: str = ""
    patient: str = ""
    frame: str = ""  # Images in one frame of reference share their coordinates.
    series: str = ""
    # A picture has no place in space, so it pairs with its mask pixel by pixel.
    is_picture: bool = False
    in_pixels: bool = False
    # Where it can be read again: its files, and which of their images it is.
    files: Sequence[str] = field(default=(), compare=False, repr=False)
    part: str = field(default="", compare=False)

    @property
    def length_unit(self) -> str:
        return "px" if self.in_pixels else "mm"


PICTURE = Facts(is_picture=True, in_pixels=True)


@dataclass(frozen=True)
class Scan:
    volume: Volume
    facts: Facts = Facts()
    warnings: list[str] = field(default_factory=list)
    # The whole image's lowest value, where `volume` is only a part of it.
    lowest: float | None = None

    def reaches_below(self, value: float) -> bool:
        if self.lowest is not None:
            return self.lowest < value
        return any((pixels < value).any() for pixels in self.volume.voxels)


def differ(one: str, other: str) -> bool:
    """Whether two facts are both known and not the same."""
    return bool(one and other and one != other)
