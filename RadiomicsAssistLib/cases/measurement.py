"""The one path from a case to its feature vector, shared by training, prediction, batch and the panel."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.checks import check_one_patient, check_scan
from RadiomicsAssistLib.cases.further_features import further_features
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.cases.loading import concerning
from RadiomicsAssistLib.cases.outlines import automatic_rois, carried_over
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.extraction import Extraction, extract
from RadiomicsAssistLib.images.scan import SUV, Scan
from RadiomicsAssistLib.images.volume import Volume

Engine = Literal["numba", "pyradiomics"]
Report = Callable[[str], None]


@dataclass(frozen=True)
class Region:
    """What is measured of one input."""

    scan: Scan
    roi: Volume | None
    warnings: list[str]


@dataclass(frozen=True)
class Measurement:
    intake: Intake
    regions: dict[str, Region]
    extractions: dict[str, Extraction]
    clinical: dict[str, float]
    # The weights of the inputs' trained networks.
    networks: Mapping[str, bytes] = field(default_factory=dict)

    @property
    def features(self) -> dict[str, float]:
        name_of = self.intake.feature_name
        images = self.extractions.items()
        return {
            name_of(name, feature): value for name, found in images for feature, value in found.features.items()
        } | self.clinical

    @property
    def warnings(self) -> list[str]:
        return [
            f"{name}: {warning}" if len(self.intake.inputs) > 1 else warning
            for name, region in self.regions.items()
            for warning in region.warnings + self.extractions[name].warnings
        ]

    def as_json(self) -> dict[str, Any]:
        provenance = {
            name: self.extractions[name].provenance
            | {"modality": facts.modality, "intensity_unit": facts.unit, "length_unit": facts.length_unit}
            for name, facts in ((name, region.scan.facts) for name, region in self.regions.items())
        }
        return {
            "features": {name: value if math.isfinite(value) else None for name, value in self.features.items()},
            "warnings": self.warnings,
            "provenance": provenance.popitem()[1] if len(self.intake.inputs) == len(provenance) == 1 else provenance,
        }


def measure(
    case: Case,
    intake: Intake,
    engine: Engine = "numba",
    report: Report = lambda _: None,
    networks: Mapping[str, bytes] | None = None,
) -> Measurement:
    """`networks` are a model's. Training, which has yet to fit them, gives an empty mapping."""
    compute = extract
    if engine == "pyradiomics":
        from RadiomicsAssistLib.features.pyradiomics_engine import extract_with_pyradiomics as compute

    regions, extractions = find_regions(case, intake, report), {}
    report("Computing features")
    for name, region in regions.items():
        with concerning(name, intake):
            image, wanted = region.scan.volume, intake.inputs[name]
            found = compute(image, region.roi, wanted.recipe, is_suv=region.scan.facts.unit == SUV)
            further = further_features(image, found.prepared.alignment.roi, wanted, (networks or {}).get(name))
            notes = ["The network's features exist only in a trained model."] * (
                bool(wanted.network) and networks is None
            )
            extractions[name] = replace(found, features=found.features | further, notes=found.notes + notes)
    return Measurement(intake, regions, extractions, case.clinical, networks or {})


def find_regions(case: Case, intake: Intake, report: Report = lambda _: None) -> dict[str, Region]:
    for name, wanted in intake.inputs.items():
        if name in case.scans:
            with concerning(name, intake):
                check_scan(case.scans[name], wanted)
        elif wanted.region != "none":
            how = f"--image {name}=FILE or a column '{name}'" if len(intake.inputs) > 1 else "--image"
            raise Refusal(f"The input '{name}' is missing. Give it with {how}.")
    check_one_patient(case.scans)
    rois = case.rois or (automatic_rois(case, intake, report) if intake.needs_roi else {})

    measured = {name: wanted for name, wanted in intake.inputs.items() if wanted.region != "none"}
    without = [name for name, wanted in measured.items() if wanted.region != "whole" and name not in rois]
    carried = carried_over(case, rois, without) if rois and without else {}
    regions = {}
    for place, (name, wanted) in enumerate(measured.items()):
        scan = case.scans[name]
        roi, warnings = carried.get(name) or (None if wanted.region == "whole" else rois.get(name), [])
        if roi is None and wanted.region == "any":
            warnings.append("There is no mask, so the features are those of the whole image.")
        if scan.facts.in_pixels and wanted.lengths is None:
            warnings.append("The image's pixels have no size, so lengths and areas are in pixels.")
        twins = [other for other in list(measured)[:place] if case.scans[other].volume.equals(scan.volume)]
        warnings += [f"It is the same image as {other}." for other in twins]
        regions[name] = Region(scan, roi, scan.warnings + warnings)
    return regions
