"""Trains and measures the bundled segmenter: `python -m RadiomicsAssistLib.training.nodule_outline CASES_CSV OUT`."""

import argparse
from pathlib import Path

import torch

from RadiomicsAssistLib.training.nodule_outline.fitting import fit
from RadiomicsAssistLib.training.nodule_outline.nodules import read_split

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("cases", type=Path)
parser.add_argument("folder", type=Path)
arguments = parser.parse_args()
arguments.folder.mkdir(parents=True, exist_ok=True)
torch.save(fit(read_split(arguments.cases).training), arguments.folder / "model.pt")
