"""Feature extraction beside PyRadiomics: one thread, warm, images in memory."""

import os
import sys
from functools import partial
from pathlib import Path

os.environ.update(OMP_NUM_THREADS="1", OPENBLAS_NUM_THREADS="1", ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS="1")
sys.path[:0] = [str(Path(__file__).resolve().parents[1] / "Engine"), str(Path(__file__).resolve().parents[2])]

import SimpleITK as sitk

from RadiomicsAssistLib import extract_features
from reference import assert_same_features, baseline_case, nodules, pyradiomics_extractor, pyradiomics_features
from timing import median_seconds

ONE_MM = {"resampledPixelSpacing": [1, 1, 1], "interpolator": "sitkLinear"}
WORKLOADS = {
    "brain1": ([baseline_case("brain1")], {}),
    "brain2": ([baseline_case("brain2")], {}),
    "breast1": ([baseline_case("breast1")], {}),
    "brain1 at 1 mm, linear": ([baseline_case("brain1")], ONE_MM),
    "20 lung nodules at 1 mm, linear": (nodules()[::40], ONE_MM),
}


def each(extract, cases):
    for case in cases:
        extract(*case)


print("| Workload, 107 features | PyRadiomics | Without its diagnostics | RadiomicsAssist | Ratios |")
print("|---|---|---|---|---|")
for name, (paths, settings) in WORKLOADS.items():
    cases, params = [list(map(sitk.ReadImage, pair)) for pair in paths], {"setting": {"binWidth": 25, **settings}}
    assert_same_features(extract_features(*cases[0], params), pyradiomics_features(*cases[0], params))
    bare = pyradiomics_extractor(params)
    bare.addProvenance(False)
    contenders = {
        "default": pyradiomics_extractor(params).execute,
        "bare": bare.execute,
        "ours": partial(extract_features, params=params),
    }
    default, without, ours = median_seconds(
        {key: partial(each, run, cases) for key, run in contenders.items()}, 15
    ).values()
    times = " | ".join(f"{seconds * 1000:.1f} ms" for seconds in (default, without, ours))
    print(f"| {name} | {times} | {default / ours:.0f}x, {without / ours:.0f}x |")
