"""Running a segmenter on checked scans."""

from collections.abc import Callable, Sequence

import numpy as np

from RadiomicsAssistLib.cases.checks import check_one_patient, check_scan
from RadiomicsAssistLib.cases.intake import ImageInput, Outlining
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.scan import HU, Scan, differ
from RadiomicsAssistLib.images.volume import Array, Volume
from RadiomicsAssistLib.segmentation.library import Segmenter, find_segmenter
from RadiomicsAssistLib.segmentation.runner import segment


def segment_scans(
    segmenter: Segmenter, scans: Sequence[Scan], prompt: Array | None, report: Callable[[str], None]
) -> Volume:
    """A label map on the first scan's grid."""
    check_one_patient({f"Image {number}": scan for number, scan in enumerate(scans, 1)})
    for scan in scans:
        check_scan(scan, ImageInput(modality=segmenter.modality, unit=HU if segmenter.modality == "CT" else ""))
        if differ(scan.facts.frame, scans[0].facts.frame):
            raise Refusal("The images do not share their coordinates (DICOM frame of reference). Register them first.")
    return segment(segmenter, [scan.volume for scan in scans], prompt, report)


def merged(labels: Volume, segmenter: Segmenter, names: Sequence[str]) -> Volume:
    """The union of the named segments, each of which must have been found; with no names, of all."""
    wanted = segmenter.labels_named(names) if names else list(segmenter.labels)
    labels = labels.trimmed()
    found = [label for label in wanted if (labels.voxels == label).any()]
    if not found or (names and len(found) < len(wanted)):
        absent = ", ".join(segmenter.labels[label] for label in wanted if label not in found) if names else "segment"
        raise Refusal(f"The segmenter {segmenter.name} found no {absent}. Check the scan, or outline it by hand.")
    return Volume(np.isin(labels.voxels, found), labels.grid, labels.start).trimmed()


def separate(labels: Volume, segmenter: Segmenter) -> dict[int, tuple[str, Volume]]:
    """Each label that was found, with its name and its voxels."""
    from scipy.ndimage import find_objects

    found = {}
    for label, box in enumerate(find_objects(labels.voxels), 1):
        if box:
            start = tuple(first + part.start for first, part in zip(labels.start, box, strict=True))
            found[label] = (
                segmenter.labels.get(label, str(label)),
                Volume(labels.voxels[box] == label, labels.grid, start),
            )
    return found


def merged_outline(outlining: Outlining, scans: Sequence[Scan], report: Callable[[str], None]) -> Volume:
    segmenter = find_segmenter(outlining.segmenter)
    # Before the long part, so that a misspelt name is refused at once.
    segmenter.labels_named(outlining.segments)
    return merged(segment_scans(segmenter, scans, None, report), segmenter, outlining.segments)
