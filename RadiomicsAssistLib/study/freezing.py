"""Making a case ready for readers: its bare voxels, and the model's output, computed once."""

import hashlib
import json
from dataclasses import asdict, dataclass, replace
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.cases.case import ImageFiles
from RadiomicsAssistLib.cases.intake import IMAGE, ImageInput, Intake
from RadiomicsAssistLib.cases.loading import load_case
from RadiomicsAssistLib.cases.measurement import find_regions
from RadiomicsAssistLib.cases.outlines import registered
from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.cohorts.tasks import Outcome
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.colors import colors_of
from RadiomicsAssistLib.images.scan import HU, SUV, Scan, differ
from RadiomicsAssistLib.models.fingerprints import was_trained_on
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.models.prediction import predict
from RadiomicsAssistLib.study.enrolment import EnrolledCase
from RadiomicsAssistLib.study.folder import FrozenCase, image_file
from RadiomicsAssistLib.study.voxel_files import StoredImage, pack_roi, write_voxels

_MODALITIES = {HU: "CT", SUV: "PT"}


@dataclass(frozen=True)
class Freeze:
    """A task for `cohorts.execution`."""

    intake: Intake
    model: Path
    folder: Path
    cases_are_unseen: bool

    def identity(self) -> str:
        return repr(self)

    def __call__(self, case: ListedCase) -> Outcome:
        assert isinstance(case, EnrolledCase)
        model = load_model(self.model)
        measured = load_case(case.for_model, model.intake)
        if is_known := was_trained_on(model, measured):
            raise Refusal("The model was trained on it, so its answer is far too good. Take it off the list.")
        if is_known is None and not self.cases_are_unseen:
            raise Refusal(
                "The model's fingerprints cannot tell whether it was trained on this. If it was trained on none of "
                "the cases, say so: 'cases_are_unseen: true', or the box in the panel."
            )
        prediction = predict(model, measured)
        del measured

        shown = load_case(case.files, self.intake)
        regions, first = find_regions(shown, self.intake), next(iter(shown.scans))
        moves = registered(shown.scans, first, shown.scans) if shown.register else {}
        images, rois = [], []
        for place, (name, region) in enumerate(regions.items()):
            scan, roi = region.scan, region.roi
            if name in moves:
                back = np.linalg.inv(moves[name])
                scan, roi = replace(scan, volume=scan.volume.moved(back)), roi and roi.moved(back)
            path = image_file(self.folder, case.number, place)
            images.append(_store(name, scan, self.intake.inputs[name], case.files.inputs[name], path))
            rois += [pack_roi(roi)] if roi else []
        facts = [scan.facts for scan in shown.scans.values()]
        is_apart = any(one.is_picture or (differ(one.frame, facts[0].frame) and not moves) for one in facts)
        # A DICOM ID is only compared, so it is not kept.
        patient = case.patient or hashlib.sha256(facts[0].patient.encode()).hexdigest() * bool(facts[0].patient)
        frozen = FrozenCase(
            case.number,
            case.case_id,
            patient or str(images[0].checksum),
            case.truth,
            case.is_practice,
            case.clinical,
            images,
            not is_apart,
            rois,
            # Warnings may name files, and readers could do nothing about them.
            asdict(replace(prediction, warnings=[])),
        )
        return Outcome({"case": json.dumps(asdict(frozen))}, prediction.warnings)


def _store(name: str, scan: Scan, wanted: ImageInput, files: ImageFiles, path: Path) -> StoredImage:
    facts, volume = scan.facts, scan.volume
    unit = facts.unit or wanted.unit
    modality = facts.modality or wanted.modality or _MODALITIES.get(unit, "")
    colors = colors_of(Path(str(files.image)), files.series) if facts.is_picture else None
    voxels = volume.voxels[..., None] if colors is None else colors[None]
    if voxels.dtype.itemsize > 4:
        voxels = voxels.astype(np.float32)
    voxels = voxels.astype(voxels.dtype.newbyteorder("<"), copy=False)
    # Of the whole image, for a range taken from the ROI would point at it.
    sample = voxels.ravel()[:: 1 + voxels.size // 10**6]
    low, high = (0, 255) if voxels.dtype == np.uint8 else np.percentile(sample[np.isfinite(sample)], [0.1, 99.9])
    return StoredImage(
        name if name != IMAGE else modality.replace("PT", "PET") or "Image",
        modality,
        unit if unit in _MODALITIES else "",
        facts.length_unit,
        volume.grid.cropped(volume.box),
        voxels.dtype.str,
        voxels.shape[-1],
        (float(low), float(max(high, low + 1e-6))),
        write_voxels(path, voxels),
    )
