"""A result as a DICOM structured report, by the template TID 1500."""

from collections.abc import Mapping
from hashlib import sha256
from typing import Any

from highdicom import sr
from highdicom.coding_schemes import CodingSchemeIdentificationItem
from pydicom import Dataset
from pydicom.sr.codedict import codes
from pydicom.sr.coding import Code
from pydicom.uid import generate_uid

from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.models.traits import size_of
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.reports.case.dicom_common import PRODUCT, long_string, new_instance, printable
from RadiomicsAssistLib.reports.case.dicom_sources import Source

# Private schemes begin with 99.
_SCHEME = "99RADASSIST"
_SERIES_NUMBER = 9002
# This program as an observer. It derives from a UUID.
_DEVICE_UID = "2.25.58521450373607503444735452123208986034"
_NO_UNITS = Code("1", "UCUM", "no units")


def structured_report(prediction: Prediction, sources: dict[str, Source], segs: Mapping[str, Dataset]) -> Dataset:
    """A measurement group for each SEG. The first also has the result, and its study is the report's."""
    algorithm = sr.AlgorithmIdentification(printable(prediction.model), printable(prediction.model_version))
    result: dict[str, Any] = {
        "measurements": _probabilities(prediction, algorithm),
        "qualitative_evaluations": _evaluations(prediction),
    }
    groups: list[Any] = [
        _group(sources[name], seg, **result if place == 0 else {"measurements": []})
        for place, (name, seg) in enumerate(segs.items())
    ]
    if not groups:
        tracking = sr.TrackingIdentifier(generate_uid(None), "Whole image")
        groups = [sr.MeasurementsAndQualitativeEvaluations(tracking, **result)]
    for line in dict.fromkeys([wording.RESEARCH_USE, *wording.reliability_meaning(prediction), *prediction.warnings]):
        groups[0][0].ContentSequence.append(sr.TextContentItem(codes.DCM.Comment, printable(line), "CONTAINS"))
    device = sr.ObserverContext(codes.DCM.Device, sr.DeviceObserverIdentifyingAttributes(_DEVICE_UID, PRODUCT))
    content = sr.MeasurementReport(
        sr.ObservationContext(observer_device_context=device), Code("363679005", "SCT", "Imaging procedure"), groups
    )
    images = [file for name in dict.fromkeys([*segs, *sources]) for file in sources[name].files]
    return sr.ComprehensiveSR(
        evidence=[*images, *segs.values()],
        content=content[0],
        is_complete=True,
        coding_schemes=[CodingSchemeIdentificationItem(_SCHEME, f"{PRODUCT} concepts")],
        **new_instance(_SERIES_NUMBER, "RadiomicsAssist result"),
    )


def _group(source: Source, seg: Dataset, measurements: list[sr.Measurement], **others: Any) -> Any:
    """Volumetric for a picture too: a planar group names a frame and a segment at once, which validators reject."""
    segment, series = seg.SegmentSequence[0], sr.SourceSeriesForSegmentation(source.files[0].SeriesInstanceUID)
    return sr.VolumetricROIMeasurementsAndQualitativeEvaluations(
        sr.TrackingIdentifier(segment.TrackingUID, segment.TrackingID),
        referenced_segment=sr.ReferencedSegment(seg.SOPClassUID, seg.SOPInstanceUID, 1, source_series=series),
        measurements=[*_size(source), *measurements],
        **others,
    )


def _size(source: Source) -> list[sr.Measurement]:
    if not (source.roi and source.has_scale):
        return []
    size = size_of(source.roi)
    if source.is_picture:
        return [sr.Measurement(codes.SCT.Area, size, Code("mm2", "UCUM", "square millimeter"))]
    method = codes.DCM.SumOfSegmentedVoxelMethodForVolume
    return [sr.Measurement(codes.SCT.Volume, size, Code("mm3", "UCUM", "cubic millimeter"), method=method)]


def _probabilities(prediction: Prediction, algorithm: sr.AlgorithmIdentification) -> list[sr.Measurement]:
    values = {f"Probability of {name}": value for name, value in prediction.probabilities.items()}
    for name, (low, high) in prediction.ranges.items():
        values |= {f"Lowest probability of {name}": low, f"Highest probability of {name}": high}
    if prediction.threshold is not None:
        values[f"Threshold for {prediction.explained_class}"] = prediction.threshold
    return [sr.Measurement(_concept(name), value, _NO_UNITS, algorithm_id=algorithm) for name, value in values.items()]


def _evaluations(prediction: Prediction) -> list[sr.QualitativeEvaluation]:
    resemblance = "Unknown" if prediction.unusual is None else "Unusual" if prediction.unusual else "Typical"
    found = {"Predicted class": prediction.predicted, "Resemblance to the training cases": resemblance}
    return [sr.QualitativeEvaluation(_concept(name), _concept(value)) for name, value in found.items()]


def _concept(meaning: str) -> Code:
    """No standard has codes for a model's own classes. A hash gives one meaning the same code in every report."""
    return Code(sha256(meaning.encode()).hexdigest()[:16].upper(), _SCHEME, long_string(meaning))
