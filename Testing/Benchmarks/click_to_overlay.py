"""From pressing Analyze to the drawn result, for a real nodule set into a 512x512x300 volume.

The other route saves both volumes from the same Slicer and runs PyRadiomics, the same ensemble and shap on them. It is
given every advantage: no compression, libraries already imported, and no more model calls than it needs.
"""

import json
import statistics
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent / "Engine"), str(HERE.parent / "Slicer"), str(HERE.parents[1])]

import numpy as np
import shap

from launcher import run_slicer
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.models.model import load_model
from reference import nodules, pyradiomics_extractor
from timing import median_seconds
from workloads import write_whole_scan


def other_route(folder, model, extractor):
    features = extractor.execute(str(folder / "saved-image.nrrd"), str(folder / "saved-mask.nrrd"))
    case = np.array([[features[name] for name in model.manifest.vote.features]], np.float32)
    model.ensemble.probabilities(case)
    shap.explainers.Permutation(model.ensemble.probabilities, model.ensemble.background)(case, silent=True)


model = load_model("lung-nodule-ct")
extractor = pyradiomics_extractor(model.intake.inputs["image"].recipe.params.model_dump(exclude_unset=True))
extractor.addProvenance(False)
print("| Nodule | Click to overlay | Longest freeze | Sent | Saving | PyRadiomics, model, shap | Ratio |")
print("|---|---|---|---|---|---|---|")
by_size = sorted(nodules(), key=lambda paths: read_roi(paths[1]).voxels.sum())
for paths in (by_size[len(by_size) // 2], by_size[-1]):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_whole_scan(folder, paths)
        process = run_slicer(HERE / "click_in_slicer.py", folder)
        assert process.returncode == 0, process.stderr
        inside = json.loads((folder / "times.json").read_text())
        [after_saving] = median_seconds(
            {"other": lambda folder=folder: other_route(folder, model, extractor)}, 3
        ).values()
    click, saving = statistics.median(inside["clicks"]), statistics.median(inside["saves"])
    print(
        f"| {inside['volume']:,.0f} mm³ | {click:.2f} s | {max(inside['freezes']):.3f} s "
        f"| {inside['sent'] / 1000:.0f} kB | {saving:.2f} s | {after_saving:.2f} s "
        f"| {(saving + after_saving) / click:.0f}x |"
    )
