"""Reading a mask of any kind, and choosing an ROI from it."""

import re
from collections.abc import Sequence
from pathlib import Path

import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.images.label_maps import LabelMap
from RadiomicsAssistLib.images.masks import Mask, Segment, union
from RadiomicsAssistLib.images.pictures import is_picture_file, paired_by_pixel
from RadiomicsAssistLib.images.reading import ImageSource, is_dicom, read_itk
from RadiomicsAssistLib.images.scan import PICTURE, Facts, Scan, differ
from RadiomicsAssistLib.images.volume import Volume

_WHITE = 255


def read_roi(source: ImageSource, name: str | None = None, image: Scan | None = None) -> Volume:
    mask = read_mask(source)
    return roi_of(mask, choose_segments(mask, name), image)


def read_mask(source: ImageSource) -> Mask:
    if isinstance(source, sitk.Image):
        return LabelMap(source, Facts())
    if is_dicom(path := Path(source), "mask"):
        from RadiomicsAssistLib.images.dicom.masks import read_dicom_mask

        return read_dicom_mask(path)
    return LabelMap(read_itk(path, "mask"), PICTURE if is_picture_file(path) else Facts())


def roi_of(mask: Mask, segments: Sequence[Segment], image: Scan | None) -> Volume:
    """The union of the segments, as an ROI for `image`. It is not resampled."""
    if image:
        _check_belongs(mask.facts, image.facts)
    first, *others = (mask.voxels(segment, image) for segment in segments)
    roi = union([first, *others], first.grid) if others else first
    if image and (image.facts.is_picture or mask.facts.is_picture):
        return paired_by_pixel(roi, image.volume.grid)
    return roi


def choose_segments(mask: Mask, wanted: str | None) -> list[Segment]:
    """By name or number, several being joined by `+`. With no wish, the only one there is."""
    segments = mask.segments
    if not segments:
        raise Refusal("The ROI is empty: the mask has no labelled voxel. Outline the lesion first.")
    if wanted is None:
        if len(segments) > 1:
            raise Refusal(f"The mask has several ROIs: {listed(segments)}. Choose one with --roi or a 'roi' column.")
        return list(segments)
    # A name may itself hold a separator, as in "GTV+5mm", so the longest match is taken first.
    pieces, chosen = re.split(r"([+,;])", wanted), []
    while pieces:
        names = ["".join(pieces[:stop]) for stop in range(len(pieces), 0, -2)]
        name = next((name for name in names if _matching(segments, name)), pieces[0])
        if len(matches := _matching(segments, name)) != 1:
            raise Refusal(
                f"{len(matches) or 'No'} ROIs match '{name.strip()}'. The mask has {listed(segments)}; name exactly "
                "one, or join several with +."
            )
        chosen += matches
        pieces = pieces[len(pieces) - 2 * names.index(name) + 1 :]
    return chosen


def labelled_segments(mask: Mask, label: int, layer: int, *, is_stated: bool) -> list[Segment]:
    """What a parameter file's `label` means. Unless it `is_stated`, it is only PyRadiomics' default of 1."""
    if not isinstance(mask, LabelMap):
        return choose_segments(mask, str(label) if is_stated else None)
    segment = Segment(str(label), label, layer)
    if mask.has(segment) or not (present := mask.labels_in(layer)):
        return [segment]
    if not is_stated and [other.label for other in present] == [_WHITE]:
        return present
    raise Refusal(
        f"The mask has no voxel with label {label}. Its labels are {listed(present)}; choose one with --roi or the "
        "'label' setting."
    )


def _matching(segments: Sequence[Segment], wanted: str) -> list[Segment]:
    name = wanted.strip()
    return (
        [segment for segment in segments if segment.name.strip() == name]
        or [segment for segment in segments if segment.name.strip().casefold() == name.casefold()]
        or [segment for segment in segments if str(segment.label) == name]
    )


def _check_belongs(mask: Facts, image: Facts) -> None:
    if differ(mask.patient, image.patient):
        raise Refusal("The mask and the image are of different patients, by their DICOM IDs. Check the files.")
    if differ(mask.frame, image.frame) and mask.series != image.series:
        raise Refusal(
            "The mask was drawn on another scan, whose coordinates (DICOM frame of reference) are not this image's. "
            "Give the image that it was drawn on."
        )
