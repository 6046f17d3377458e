"""The models that the SlicerMONAIAuto3DSeg extension publishes. Needs only the standard library."""

import re
from dataclasses import dataclass


@dataclass(frozen=True)
class Published:
    modality: str
    # What each image is, in the order that the network takes them.
    inputs: tuple[str, ...]


_CT_MODELS = """
    abdominal-17-v1.4.0 abdominal-organs-v2.0.0 abdominal-organs-3mm-v2.0.0 anatomy_and_icrh-v1.0.1 aorta-v1.1.0
    body-v2.0.0 body-3mm-v2.0.0 cardiac-v2.0.0 cardiac-3mm-v2.0.0 hips-and-spine-v1.2.0 icrh-v1.0.0 lungs-v2.0.1
    lungs-3mm-v2.0.0 mediastinal-anatomy-v2.0.2 mediastinal-anatomy-3mm-v2.0.0 muscles-v2.0.0 muscles-3mm-v2.0.0
    ribs-v2.0.0 ribs-3mm-v2.0.0 vertebrae-v2.0.1 vertebrae-3mm-v2.0.1 whole-body-v1.0.1 whole-body-v2.0.1
    whole-body-3mm-v1.0.0 whole-body-3mm-v2.0.0 whole-head-05mm-v1.0.1 whole-head-1mm-v1.0.1
"""
PUBLISHED: dict[str, Published] = {
    **dict.fromkeys(_CT_MODELS.split(), Published("CT", ("CT",))),
    "prostate-v1.0.1": Published("MR", ("T2", "ADC")),
    **{
        f"brats-{tumour}-v1.0.0": Published("MR", ("T2 FLAIR", "T1 with contrast", "T1", "T2"))
        for tumour in ("gli", "men", "met", "ped", "ssa")
    },
}


def published(model_id: str) -> Published | None:
    """The entry of any version of a published model."""
    if match := re.fullmatch(r"(.+)-v[0-9]+\.[0-9]+\.[0-9]+", model_id):
        return next((entry for current, entry in PUBLISHED.items() if current.rpartition("-v")[0] == match[1]), None)
    return None
