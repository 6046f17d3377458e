"""N4 fitted on the shrunken grid beside the same fit at full resolution."""

import sys
import time
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / "Engine"), str(Path(__file__).resolve().parents[2])]

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.features.settings import Preprocessing
from RadiomicsAssistLib.images.bias_field import correct_bias
from RadiomicsAssistLib.images.reading import read_image
from reference import baseline_case

print(
    "| Image | Shrunken | Full | Ratio | Difference in tissue: median, 95th percentile | The correction itself |\n"
    + "|---" * 6
    + "|"
)
for case in sys.argv[1:] or ["brain1"]:
    image, times, results = read_image(baseline_case(case)[0]), [], []
    tissue = sitk.GetArrayFromImage(sitk.OtsuThreshold(image.source, 0, 1, 200)) > 0
    for spacing in (Preprocessing().biasFitSpacing, 0):
        start = time.perf_counter()
        results.append(correct_bias(image, spacing).voxels[tissue])
        times.append(time.perf_counter() - start)
    gaps = [np.quantile(np.abs(values / results[1] - 1), [0.5, 0.95]) for values in (results[0], image.voxels[tissue])]
    shown = " | ".join(f"{median:.1%}, {most:.1%}" for median, most in gaps)
    print(f"| {case} | {times[0]:.1f} s | {times[1]:.0f} s | {times[1] / times[0]:.0f}x | {shown} |", flush=True)
