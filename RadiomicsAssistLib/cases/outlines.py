"""Giving each image its ROI: its own, the segmenter's, or one carried over from another image."""

from collections.abc import Callable, Iterable

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.intake import Intake
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.pictures import paired_by_pixel
from RadiomicsAssistLib.images.registration import describe_move, register
from RadiomicsAssistLib.images.scan import Scan, differ
from RadiomicsAssistLib.images.volume import Array, Volume


def automatic_rois(case: Case, intake: Intake, report: Callable[[str], None]) -> dict[str, Volume]:
    """For a case that has no outline."""
    if not intake.outline:
        raise Refusal("An outline is needed. Give --mask, or a 'mask' column in the case list.")
    from RadiomicsAssistLib.cases.segmenting import merged_outline

    if absent := [name for name in intake.outlined_inputs if name not in case.scans]:
        raise Refusal(f"There is no mask, and the segmenter needs the image {absent[0]}. Give one or the other.")
    scans = [case.scans[name] for name in intake.outlined_inputs]
    return {intake.outlined_inputs[0]: merged_outline(intake.outline, scans, report)}


def registered(scans: dict[str, Scan], owner: str, names: Iterable[str]) -> dict[str, Array]:
    """The matrix from the owner's coordinates to those of each named scan that is not known to share them."""

    def stand_in(name: str) -> str:
        """Scans of one frame move together, and a PET is matched far better through its CT."""
        frame = scans[name].facts.frame
        mates = [other for other, scan in scans.items() if scan.facts.frame == frame != ""] or [name]
        return min(mates, key=lambda other: scans[other].facts.modality == "PT")

    source = stand_in(owner)
    targets = {name: stand_in(name) for name in names if stand_in(name) != source}
    matrices = {target: register(scans[source].volume, scans[target].volume) for target in set(targets.values())}
    return {name: matrices[target] for name, target in targets.items()}


def carried_over(case: Case, rois: dict[str, Volume], names: list[str]) -> dict[str, tuple[Volume, list[str]]]:
    """The first of `rois` for each named input, with what the user should know of it."""
    owner, roi = next(iter(rois.items()))
    source, carried = case.scans[owner], {}
    matrices = registered(case.scans, owner, names) if case.register else {}
    for name in names:
        target, warnings = case.scans[name], []
        if source.facts.is_picture or target.facts.is_picture:
            own = paired_by_pixel(roi, target.volume.grid)
        elif name in matrices:
            own, centre = roi.moved(matrices[name]), roi.grid.centre_of(roi.box)
            warnings.append(f"Registration moved the ROI by {describe_move(matrices[name], centre)}. Check the fit.")
        elif differ(source.facts.frame, target.facts.frame):
            raise Refusal(
                f"{name} does not share its coordinates (DICOM frame of reference) with {owner}, on which the ROI was "
                "drawn. Give it an outline of its own, or register them: --register, or Register in the panel."
            )
        else:
            own = roi
        carried[name] = own, warnings
    return carried
