"""The DICOM series behind an analysed image, to which exported objects refer."""

from dataclasses import dataclass

import pydicom

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.dicom.files import reading
from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.dicom.image import describe_series
from RadiomicsAssistLib.images.dicom.series import series_again
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.reports.case.analysis import Outlined

# They may be empty, and anonymisers often drop them, but highdicom reads each.
_TYPE_2 = (
    "PatientID",
    "PatientName",
    "PatientBirthDate",
    "PatientSex",
    "AccessionNumber",
    "StudyID",
    "StudyDate",
    "StudyTime",
)
_UIDS = ("StudyInstanceUID", "SeriesInstanceUID", "SOPClassUID", "SOPInstanceUID")


@dataclass(frozen=True)
class Source:
    # One for each slice of the grid.
    frames: list[Frame]
    grid: Grid
    has_scale: bool
    roi: Volume | None

    @property
    def files(self) -> list[pydicom.FileDataset]:
        return list({id(frame.file): frame.file for frame in self.frames}.values())

    @property
    def is_picture(self) -> bool:
        return self.grid.dimensions == 2


def source_of(image: Outlined) -> Source:
    facts = image.scan.facts
    if not facts.series:
        raise Refusal(
            "The image was not read from DICOM, so there is no study for DICOM objects to belong to. Open its DICOM "
            "series, or export the report."
        )
    moved = Refusal(
        "The image has been cropped, resampled or moved since it was read, so its outline does not lie on the DICOM "
        "slices. Open the series again, and outline that."
    )
    if not facts.files:
        raise moved
    frames, grid, now = describe_series(series_again(facts))
    own = image.scan.volume.grid
    if not (order := int(own.shape == grid.shape) if facts.is_picture else own.slice_order_on(grid)):
        raise moved
    source = Source(frames, grid, not now.in_pixels, image.roi and image.roi.in_slice_order(grid, order))
    for file in source.files:
        _complete(file, needs_frame=not source.is_picture)
    return source


def _complete(file: pydicom.FileDataset, *, needs_frame: bool) -> None:
    """Only in memory."""
    with reading(file.filename):
        for keyword in _UIDS + ("FrameOfReferenceUID",) * needs_frame:
            if not file.get(keyword):
                raise Refusal(
                    f"The image's DICOM files have no {keyword}, so nothing can refer to them. Export the series "
                    "again with its UIDs, which may be pseudonymous."
                )
        for keyword in _TYPE_2:
            file.setdefault(keyword, None)
