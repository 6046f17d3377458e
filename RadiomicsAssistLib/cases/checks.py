"""Whether images are what a protocol or model asks for."""

from itertools import combinations

from RadiomicsAssistLib.cases.intake import ImageInput
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.scan import HU, SUV, Scan, differ

# Any CT that shows air, lung or fat has values below this.
_CT_REACHES_BELOW = -50


def check_scan(scan: Scan, wanted: ImageInput) -> None:
    facts = scan.facts
    if differ(facts.modality, wanted.modality or ""):
        raise Refusal(f"The image is {facts.modality}, but {wanted.modality} is needed. Choose another image or model.")
    if wanted.lengths == "mm" and facts.in_pixels:
        raise Refusal("The image's pixels have no size, but sizes in mm are needed. Give it as DICOM, NIfTI or NRRD.")
    if wanted.unit not in (SUV, HU) or facts.unit == wanted.unit:
        return
    if facts.unit:
        raise Refusal(f"The image's values are {facts.unit}, but {wanted.unit} is needed. Give a DICOM series of it.")
    how = f"with --unit {wanted.unit}, in a 'unit' column, or beside the image in the panel"
    if wanted.unit == SUV:
        raise Refusal(f"SUV is needed, and the image does not tell its unit. If it is in SUV, declare that {how}.")
    if not scan.reaches_below(_CT_REACHES_BELOW):
        raise Refusal(
            f"CT is needed, but the image has no value below {_CT_REACHES_BELOW} HU, as air and fat have. "
            f"If it is a cut-out of a CT, declare that {how}."
        )


def check_one_patient(scans: dict[str, Scan]) -> None:
    for (name, scan), (other_name, other) in combinations(scans.items(), 2):
        if differ(scan.facts.patient, other.facts.patient):
            raise Refusal(f"{name} and {other_name} are of different patients, by their DICOM IDs. Check the files.")
