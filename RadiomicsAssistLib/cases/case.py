"""A case in memory, and the files that it is read from."""

from dataclasses import dataclass, field

from RadiomicsAssistLib.images.reading import ImageSource
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Volume


@dataclass(frozen=True)
class Case:
    scans: dict[str, Scan] = field(default_factory=dict)
    # Of the inputs that have an ROI of their own. The first carries over to the others.
    rois: dict[str, Volume] = field(default_factory=dict)
    clinical: dict[str, float] = field(default_factory=dict)
    # Whether an ROI carries over by rigid registration, rather than by its coordinates.
    register: bool = False


@dataclass(frozen=True)
class ImageFiles:
    image: ImageSource | None = None
    series: str | None = None
    unit: str | None = None
    mask: ImageSource | None = None
    roi: str | None = None


@dataclass(frozen=True)
class CaseFiles:
    inputs: dict[str, ImageFiles] = field(default_factory=dict)
    # The outline of the inputs that have none of their own.
    mask: ImageSource | None = None
    roi: str | None = None
    # As typed, each with the decimal mark of its table.
    clinical: dict[str, tuple[str, str | None]] = field(default_factory=dict)
    register: bool = False

    @property
    def has_mask(self) -> bool:
        return self.mask is not None or any(files.mask is not None for files in self.inputs.values())

    @property
    def sources(self) -> list[ImageSource]:
        own = [source for files in self.inputs.values() for source in (files.image, files.mask)]
        return [source for source in (*own, self.mask) if source is not None]
