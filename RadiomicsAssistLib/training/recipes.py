"""A protocol's inputs, fitted to the case list and the images that are there."""

from contextlib import suppress

from RadiomicsAssistLib.cases.columns import columns_for
from RadiomicsAssistLib.cases.intake import IMAGE, ImageInput, Intake
from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.parameter_files import load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.scan import HU, STORED, SUV, Scan
from RadiomicsAssistLib.tables.reading import Table
from RadiomicsAssistLib.training.protocol import Protocol
from RadiomicsAssistLib.validation import validated

_AIR_HU = -500


def listed_intake(protocol: Protocol, table: Table, findings: list[str]) -> Intake:
    """The protocol's inputs that the list has; or, if it names none, the list's `image` and `NAME_image` columns."""
    inputs, outline = protocol.inputs, protocol.outline
    if not inputs:
        has_roi = outline or any("mask" in column for column in table.columns)
        names = [table.titles[column][: -len("_image")] for column in table.columns if column.endswith("_image")]
        names = [IMAGE] * (IMAGE in table.columns) + ["_".join(name.split()) for name in names]
        inputs = dict.fromkeys(names, ImageInput(region="roi" if has_roi else "whole"))
    if not inputs:
        raise Refusal(f"{table.path} has no column 'image'. Add one, or give a table of features with --table.")
    intake = validated(Intake, {"inputs": inputs, "outline": outline}, "Correct the protocol")
    absent = [name for name in inputs if not set(columns_for(intake, name, "image")) & set(table.columns)]
    if not absent or len(absent) == len(inputs):
        return intake
    findings.append(f"The case list has no column for the protocol's input {listed(absent)}, so it was left out.")
    kept = {name: wanted for name, wanted in inputs.items() if name not in absent}
    return Intake(inputs=kept, outline=outline if set(intake.outlined_inputs) <= set(kept) else None)


def completed(intake: Intake, cases: list[ListedCase]) -> Intake:
    """An input without parameters gets the preset that suits its first readable training image."""
    inputs = dict(intake.inputs)
    for name, wanted in inputs.items():
        for files in (case.files.inputs[name] for case in cases if "recipe" not in wanted.model_fields_set):
            with suppress(Refusal):
                scan = read_scan(files.image or "", files.series, files.unit, wanted.modality)
                inputs[name] = wanted.model_copy(update={"recipe": Recipe(params=load_params(_preset_for(scan)))})
                break
    return intake.model_copy(update={"inputs": inputs})


def _preset_for(scan: Scan) -> str:
    if scan.volume.grid.dimensions == 2:
        return "ultrasound"
    if scan.facts.unit == SUV:
        return "pet"
    return "ct" if scan.facts.unit == HU or (not scan.facts.modality and scan.reaches_below(_AIR_HU)) else "mr"


def with_observed_kinds(intake: Intake, kinds: list[dict[str, list[str]]]) -> Intake:
    """The model is to refuse what its training images were not. `kinds` has each case's modality, unit and lengths."""
    inputs = dict(intake.inputs)
    for name in kinds[0]:
        modalities, units, lengths = (set(seen) for seen in zip(*(case[name] for case in kinds), strict=True))
        for seen in (modalities - {""}, lengths, {unit or "no unit" for unit in units} if SUV in units else set()):
            if len(seen) > 1:
                raise Refusal(
                    f"The images of '{name}' mix {' and '.join(sorted(seen))}, so their features cannot be compared. "
                    "Keep one kind, or declare the 'unit' or 'lengths' of all."
                )
        wanted, unit = inputs[name], max(units - {STORED}, default="")
        observed = {"modality": wanted.modality or max(modalities) or None, "unit": wanted.unit or unit}
        region = "roi" if wanted.region == "any" else wanted.region
        inputs[name] = wanted.model_copy(update=observed | {"lengths": lengths.pop(), "region": region})
    return intake.model_copy(update={"inputs": inputs})
