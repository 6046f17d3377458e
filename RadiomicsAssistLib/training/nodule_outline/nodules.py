"""The nodules, split by patient."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.cohorts.case_list import read_cases
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Volume


@dataclass(frozen=True)
class Nodule:
    patient: str
    malignant: int
    crop: Volume
    outline: Volume


@dataclass(frozen=True)
class Split:
    training: list[Nodule]
    validation: list[Nodule]
    test: list[Nodule]


def read_split(case_list: Path) -> Split:
    """Seven tenths of the patients train, one tenth validates and two tenths test."""
    nodules = [
        Nodule(
            case.columns["patient_id"],
            int(case.columns["malignant"]),
            read_image(case.files.inputs["image"].image or ""),
            read_roi(case.files.mask or ""),
        )
        for case in read_cases(case_list).cases
    ]
    patients = np.random.default_rng(0).permutation(sorted({nodule.patient for nodule in nodules}))
    parts = np.split(patients, [len(patients) * 7 // 10, len(patients) * 8 // 10])
    return Split(*([nodule for nodule in nodules if nodule.patient in part] for part in parts))
