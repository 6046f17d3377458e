"""Reading the files of a case."""

from collections.abc import Iterator
from contextlib import contextmanager

from RadiomicsAssistLib.cases.case import Case, CaseFiles
from RadiomicsAssistLib.cases.intake import ImageInput, Intake
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.masks import Mask
from RadiomicsAssistLib.images.pictures import in_pixels
from RadiomicsAssistLib.images.reading import read_scan
from RadiomicsAssistLib.images.roi import choose_segments, labelled_segments, read_mask, roi_of
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.images.volume import Volume


@contextmanager
def concerning(name: str, intake: Intake) -> Iterator[None]:
    """Where there are several inputs, a refusal says which it is about."""
    try:
        yield
    except Refusal as refusal:
        if len(intake.inputs) > 1:
            raise Refusal(f"{name}: {refusal}") from None
        raise


def load_case(files: CaseFiles, intake: Intake) -> Case:
    clinical = {
        name: field.parse(name, *files.clinical.get(name, ("", "."))) for name, field in intake.clinical.items()
    }
    scans, own = {}, {}
    for name, wanted in intake.inputs.items():
        if (given := files.inputs.get(name)) and given.image is not None:
            with concerning(name, intake):
                scan = read_scan(given.image, given.series, given.unit, wanted.modality)
                scans[name] = in_pixels(scan) if wanted.lengths == "px" else scan
                if given.mask is not None and wanted.region != "whole":
                    own[name] = _roi(read_mask(given.mask), given.roi or files.roi, wanted, scans[name])
    without = {name: scan for name, scan in scans.items() if name not in own}
    if files.mask is None or all(intake.inputs[name].region in ("whole", "none") for name in without):
        return Case(scans, own, clinical, files.register)
    mask = read_mask(files.mask)
    name = drawn_on(mask, scans)
    with concerning(name, intake):
        shared = _roi(mask, files.roi, intake.inputs[name], scans[name])
    if name in own:
        raise Refusal(f"Both 'mask' and the mask of {name} belong to {name}. Say which image 'mask' is for.")
    return Case(scans, {name: shared, **own}, clinical, files.register)


def _roi(mask: Mask, name: str | None, wanted: ImageInput, scan: Scan) -> Volume:
    params = wanted.recipe.params
    # A model's recipe says how its training masks were labelled, which says nothing of this one.
    if name is None and params.implies_label and wanted.recipe.only is None:
        is_stated = "label" in params.setting.model_fields_set
        segments = labelled_segments(mask, params.setting.label, params.setting.label_channel, is_stated=is_stated)
    else:
        segments = choose_segments(mask, name)
    return roi_of(mask, segments, scan)


def drawn_on(mask: Mask, scans: dict[str, Scan]) -> str:
    """The image that the mask names, or shares its grid or its frame with; else the first."""

    def evidence(name: str) -> tuple[bool, ...]:
        facts, grid = scans[name].facts, scans[name].volume.grid
        shares_grid = mask.grid is not None and mask.grid.shares_lattice(grid, mask.grid.box)
        return facts.series == mask.facts.series != "", shares_grid, facts.frame == mask.facts.frame != ""

    return max(scans, key=evidence) if len(scans) > 1 else next(iter(scans))
