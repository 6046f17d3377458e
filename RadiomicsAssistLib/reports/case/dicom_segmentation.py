"""An ROI as a binary DICOM SEG on its source's slices."""

from pathlib import Path
from typing import Any

import highdicom as hd
import numpy as np
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.uid import generate_uid

from RadiomicsAssistLib.images.dicom.frames import Frame
from RadiomicsAssistLib.images.volume import Box, Volume
from RadiomicsAssistLib.reports import colors
from RadiomicsAssistLib.reports.case.dicom_common import long_string, new_instance
from RadiomicsAssistLib.reports.case.dicom_sources import Source

_SERIES_NUMBER = 9001


def segmentation(source: Source, roi: Volume, label: str, segmenter: str | None) -> hd.seg.Segmentation:
    first, stop = roi.box.start[0], roi.box.stop[0]
    frames = source.frames[first:stop]
    placing = {} if source.is_picture else _placing(source, frames)
    made = hd.seg.Segmentation(
        source_images=[frames[0].file],
        pixel_array=roi.padded_to(Box((first, 0, 0), (stop, *source.grid.shape[1:])), np.uint8),
        segmentation_type="BINARY",
        segment_descriptions=[_description(label, segmenter)],
        omit_empty_frames=False,
        content_label="ROI",
        **placing,
        **new_instance(_SERIES_NUMBER, "RadiomicsAssist outline"),
    )
    # Older editions of the standard require it, if only empty.
    made.ContentCreatorName = None
    if placing:
        _refer_to_slices(made, source, frames)
    else:
        made.PatientOrientation = frames[0].file.get("PatientOrientation")
    return made


def _description(label: str, segmenter: str | None) -> hd.seg.SegmentDescription:
    algorithm = None
    if segmenter:
        # Its name holds its version.
        name = long_string(Path(segmenter).name)
        algorithm = hd.AlgorithmIdentificationSequence(name, codes.DCM.ArtificialIntelligence, version=name)
    return hd.seg.SegmentDescription(
        segment_number=1,
        segment_label=long_string(label),
        # A model's ROI may be a lesion or an organ.
        segmented_property_category=codes.SCT.Tissue,
        segmented_property_type=codes.SCT.Tissue,
        algorithm_type="AUTOMATIC" if algorithm else "MANUAL",
        algorithm_identification=algorithm,
        display_color=hd.color.CIELabColor.from_rgb(*(round(255 * part) for part in colors.AT_THRESHOLD)),
        tracking_id=long_string(label),
        tracking_uid=generate_uid(None),
    )


def _placing(source: Source, frames: list[Frame]) -> dict[str, Any]:
    """Also put into the source's header in memory, since highdicom prefers what it finds there.

    The spacing that a file states is often not that of its slices, and readers of a SEG rely on it.
    """
    step, *spacing = source.grid.spacing
    measures = hd.PixelMeasuresSequence(spacing, step, step)
    orientation = hd.PlaneOrientationSequence("PATIENT", (frames[0].layout or ())[4:])
    file = frames[0].file
    file.SliceThickness = file.SpacingBetweenSlices = measures[0].SliceThickness
    file.SharedFunctionalGroupsSequence = [shared := Dataset()]
    shared.PixelMeasuresSequence, shared.PlaneOrientationSequence = measures, orientation
    positions = [hd.PlanePositionSequence("PATIENT", np.asarray(frame.position).tolist()) for frame in frames]
    return {"pixel_measures": measures, "plane_orientation": orientation, "plane_positions": positions}


def _refer_to_slices(made: Dataset, source: Source, frames: list[Frame]) -> None:
    """highdicom cannot, where slices differ by rounding, span several multi-frame files, or share their places."""
    positions = np.array([frame.position for frame in frames])
    for groups in made.PerFrameFunctionalGroupsSequence:
        place = np.array(groups.PlanePositionSequence[0].ImagePositionPatient, float)
        frame = frames[int(np.linalg.norm(positions - place, axis=1).argmin())]
        image = _reference(frame.file)
        if "NumberOfFrames" in frame.file:
            image.ReferencedFrameNumber = frame.index + 1
        image.SpatialLocationsPreserved = "YES"
        purpose = codes.DCM.SourceImageForImageProcessingOperation
        image.PurposeOfReferenceCodeSequence = [hd.sr.CodedConcept.from_code(purpose)]
        groups.DerivationImageSequence = [derivation := Dataset()]
        derivation.DerivationCodeSequence = [hd.sr.CodedConcept("113076", "DCM", "Segmentation")]
        derivation.SourceImageSequence = [image]
    made.SourceImageSequence = list(map(_reference, source.files))
    made.ReferencedSeriesSequence[0].ReferencedInstanceSequence = list(map(_reference, source.files))


def _reference(file: Dataset) -> Dataset:
    reference = Dataset()
    reference.ReferencedSOPClassUID, reference.ReferencedSOPInstanceUID = file.SOPClassUID, file.SOPInstanceUID
    return reference
