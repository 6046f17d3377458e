"""Trains and measures the bundled segmenter: `python -m RadiomicsAssistLib.training.nodule_outline CASES_CSV OUT`."""

import argparse
import json
from pathlib import Path

import torch

from RadiomicsAssistLib.segmentation.library import CHECKPOINT, LABELS, TRAITS, find_segmenter
from RadiomicsAssistLib.training.nodule_outline.figures import auc_table, dice_table
from RadiomicsAssistLib.training.nodule_outline.fitting import BATCH, EPOCHS, fit
from RadiomicsAssistLib.training.nodule_outline.nodules import Nodule, Split, read_split
from RadiomicsAssistLib.training.nodule_outline.trials import run_trials

# SNOMED CT codes, in the columns that the Auto3DSeg extension expects.
_TERMS = {
    "SegmentedPropertyCategoryCodeSequence": "SCT,49755003,Morphologically Altered Structure",
    "SegmentedPropertyTypeCodeSequence": "SCT,27925004,Nodule",
    "SegmentedPropertyTypeModifierCodeSequence": ",,",
    "AnatomicRegionSequence": "SCT,39607008,Lung",
    "AnatomicRegionModifierSequence": ",,",
}


def write_descriptions(folder: Path) -> None:
    columns = [f"{term}.{part}" for term in _TERMS for part in ("CodingSchemeDesignator", "CodeValue", "CodeMeaning")]
    rows = [["LabelValue", "Name", *columns], ["1", "Nodule", *_TERMS.values()]]
    (folder / LABELS).write_text("".join(",".join(row) + "\n" for row in rows))
    (folder / TRAITS).write_text(json.dumps({"needs_prompt": True, "modality": "CT"}) + "\n")


def write_card(folder: Path, split: Split) -> str:
    def counted(nodules: list[Nodule]) -> str:
        return f"{len(nodules)} nodules of {len({nodule.patient for nodule in nodules})} patients"

    trials = run_trials(find_segmenter(folder), split.test)
    template = (Path(__file__).parent / "card.md").read_text(encoding="utf-8")
    card = template.format(
        **{part: counted(nodules) for part, nodules in vars(split).items()},
        epochs=EPOCHS,
        batch=BATCH,
        dice_table=dice_table(split.test, trials),
        auc_table=auc_table(split.training + split.validation, split.test, trials),
    )
    (folder / "card.md").write_text(card, encoding="utf-8")
    return card


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, help="the case list of the LIDC-IDRI nodules")
    parser.add_argument("folder", type=Path, help="the segmenter's folder")
    parser.add_argument("--keep-weights", action="store_true", help="measure the weights that are in the folder")
    parser.add_argument("--validation", action="store_true", help="score the validation patients and write no card")
    arguments = parser.parse_args()
    folder, split = arguments.folder, read_split(arguments.cases)
    folder.mkdir(parents=True, exist_ok=True)
    write_descriptions(folder)
    if not arguments.keep_weights:
        torch.save(fit(split.training), folder / CHECKPOINT)
    if arguments.validation:
        print(dice_table(split.validation, run_trials(find_segmenter(folder), split.validation)))
    else:
        print(write_card(folder, split))
