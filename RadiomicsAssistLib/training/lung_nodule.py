"""Trains and validates the bundled model: `python -m RadiomicsAssistLib.training.lung_nodule CASES_CSV OUT_FOLDER`."""

import argparse
from pathlib import Path

import numpy as np

from RadiomicsAssistLib.cases.intake import IMAGE, ImageInput, Intake
from RadiomicsAssistLib.cases.loading import load_case
from RadiomicsAssistLib.cases.measurement import measure
from RadiomicsAssistLib.cohorts.case_list import read_cases
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import Params, Settings
from RadiomicsAssistLib.images.scan import HU
from RadiomicsAssistLib.models.archive import SUFFIX, Archive, write_archive
from RadiomicsAssistLib.models.model import Manifest
from RadiomicsAssistLib.training.soft_vote import FOLDS, Table, fit_soft_vote
from RadiomicsAssistLib.training.validation import cross_validate

NAME, VERSION = "lung-nodule-ct", "1.0"
REPEATS = 5
RECIPE = Recipe(
    params=Params(setting=Settings(resampledPixelSpacing=[1, 1, 1], interpolator="sitkLinear", binWidth=25)),
    anchor="roi",
)
INTAKE = Intake(inputs={IMAGE: ImageInput(modality="CT", unit=HU, lengths="mm", recipe=RECIPE)})


def train(case_list: Path, folder: Path) -> str:
    """Writes the model and its card, and returns the card."""
    cases = read_cases(case_list, INTAKE).cases
    features, volumes, spacings = [], [], []
    for case in cases:
        loaded = load_case(case.files, INTAKE)
        image, roi = loaded.scans[IMAGE].volume, loaded.rois[IMAGE]
        features.append(measure(loaded, INTAKE).features)
        volumes.append(np.count_nonzero(roi.voxels) * np.prod(roi.grid.spacing))
        spacings.append(image.grid.spacing)
    table = Table(
        list(features[0]),
        np.array([list(row.values()) for row in features], dtype=np.float32),
        np.array([int(case.columns["malignant"]) for case in cases]),
        np.array([case.columns["patient_id"] for case in cases]),
    )
    metrics = cross_validate(table, REPEATS, comparator=np.array(volumes))
    vote, graphs = fit_soft_vote(table)

    slices, _, pixels = np.transpose(spacings)
    card = (
        (Path(__file__).parent / "lung_nodule_card.md")
        .read_text(encoding="utf-8")
        .format(
            name=NAME,
            version=VERSION,
            least_volume=np.quantile(volumes, 0.01),
            most_volume=np.quantile(volumes, 0.99),
            least_pixel=pixels.min(),
            most_pixel=pixels.max(),
            least_slice=slices.min(),
            most_slice=slices.max(),
            folds=FOLDS,
            repeats=REPEATS,
            gain=metrics["auc"] - metrics["comparator_auc"],
            feature_count=len(vote.features),
            threshold=vote.threshold,
            prevalence=table.outcomes.mean(),
            cases=len(cases),
            positives=table.outcomes.sum(),
            patients=len(set(table.patients)),
            **metrics,
        )
    )
    manifest = Manifest(
        name=NAME,
        version=VERSION,
        classes=("benign", "malignant"),
        intake=INTAKE,
        vote=vote,
        metrics=metrics,
    )
    write_archive(
        folder / f"{NAME}{SUFFIX}", Archive(manifest.model_dump(mode="json", exclude_unset=True), card, graphs)
    )
    (folder / f"{NAME}.md").write_text(card, encoding="utf-8")
    return card


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the case list of the LIDC-IDRI nodules")
    parser.add_argument("folder", type=Path, help="where the model and its card go")
    arguments = parser.parse_args()
    print(train(arguments.cases, arguments.folder))
