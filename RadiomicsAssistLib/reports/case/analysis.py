"""A prediction together with the images and outlines that it was made from."""

from collections.abc import Callable
from dataclasses import dataclass

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.measurement import Measurement
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.model import Model
from RadiomicsAssistLib.models.prediction import predict
from RadiomicsAssistLib.models.result import Prediction


@dataclass(frozen=True)
class Outlined:
    scan: Scan
    # On the scan's grid, as it was measured. None where the model reads the whole image.
    roi: Volume | None


@dataclass(frozen=True)
class Analysis:
    model: Model
    prediction: Prediction
    images: dict[str, Outlined]
    # The one that drew the outline, if the case came without.
    segmenter: str | None


def analyse(model: Model, case: Case, report: Callable[[str], None] = lambda _: None) -> Analysis:
    kept: list[Measurement] = []
    prediction = predict(model, case, report=report, measured=kept.append)
    (measurement,) = kept
    images = {
        name: Outlined(region.scan, region.roi and measurement.extractions[name].prepared.alignment.roi)
        for name, region in measurement.regions.items()
    }
    outline = None if case.rois else model.intake.outline
    return Analysis(model, prediction, images, outline.segmenter if outline else None)
