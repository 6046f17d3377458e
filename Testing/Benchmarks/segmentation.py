"""The runner beside SlicerMONAIAuto3DSeg's script, as whole commands: `AUTO3DSEG_SCRIPT=... python segmentation.py`.

The scan is pelvis-ct enlarged to clinical size, with synthetic noise. The networks have random weights: time does not
depend on them, and their ragged outlines are the harder test of agreement. Arguments choose among the networks.
"""

import os
import subprocess
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT / "Testing" / "Engine"), str(ROOT)]

import SimpleITK as sitk

from RadiomicsAssistLib.segmentation.normalization import normalized
from reference import data
from segmenters import lowest_dice, write_random_segmenter

# Filters, blocks, norm, classes, window and spacing.
NETWORKS = {
    "large": (32, [1, 2, 2, 4, 4], "INSTANCE", 28, [224, 224, 144], 1.5),
    "medium": (16, [1, 2, 2, 4], "INSTANCE", 28, [96, 96, 96], 3.0),
    "small": (8, [1, 2, 2, 4], "INSTANCE", 4, [96, 96, 96], 2.0),
    "small-batch-norm": (8, [1, 2, 2, 4], "BATCH", 4, [96, 96, 96], 2.0),
}
OURS = """import sys, pathlib
from RadiomicsAssistLib.images import itk, reading, volume
from RadiomicsAssistLib.segmentation import library, runner
model, image, result = map(pathlib.Path, sys.argv[1:])
labels = runner.segment(library.find_segmenter(model), [reading.read_image(image)])
itk.write_volume(volume.Volume(labels.padded_to(labels.grid.box, "uint8"), labels.grid), result)"""


def write_scan(path):
    coarse = sitk.DICOMOrient(sitk.ReadImage(data("pelvis-ct", "example_ct.nii.gz"), sitk.sitkFloat32), "LPS")
    scan = sitk.Resample(
        coarse,
        (512, 512, 268),
        sitk.Transform(),
        sitk.sitkLinear,
        coarse.TransformContinuousIndexToPhysicalPoint((0, -10, 0)),
        (0.71, 0.71, 1.25),
        coarse.GetDirection(),
        -1000,
    )
    sitk.WriteImage(sitk.Cast(sitk.AdditiveGaussianNoise(scan, 15, seed=1), sitk.sitkInt16), path)


def write_network(folder, filters, blocks, norm, classes, window, spacing):
    pelvis = sitk.GetArrayFromImage(sitk.ReadImage(data("pelvis-ct", "example_ct.nii.gz"))).T
    network = {"init_filters": filters, "blocks_down": blocks, "norm": norm, "out_channels": classes}
    sample = normalized(pelvis[None, :64, :64, :64], "range", (-200, 300))
    config = {"roi_size": window, "resample_resolution": [spacing] * 3, "orientation_ras": True}
    write_random_segmenter(folder, sample, network, **config)


def agreement(first, second):
    return lowest_dice(*(sitk.GetArrayFromImage(sitk.ReadImage(path)) for path in (first, second)))


def elsewhere(function, *arguments):
    """A child inherits its parent's peak memory, so this process has to stay small."""
    with ProcessPoolExecutor(1) as pool:
        return pool.submit(function, *arguments).result()


def seconds_and_gigabytes(*arguments):
    start = time.perf_counter()
    child = subprocess.Popen([sys.executable, *arguments], cwd=ROOT, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    assert status == 0
    return time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9


if __name__ == "__main__":
    print("| Network | Ours | Script | Ratio | Peak GB, ours / script | Lowest Dice |\n" + "|---" * 6 + "|")
    with TemporaryDirectory() as scratch:
        scan, ours, theirs = (Path(scratch, f"{name}.nrrd") for name in ("scan", "ours", "theirs"))
        elsewhere(write_scan, scan)
        for name in sys.argv[1:] or NETWORKS:
            elsewhere(write_network, folder := Path(scratch, name), *NETWORKS[name])
            our_time, our_peak = seconds_and_gigabytes("-c", OURS, folder, scan, ours)
            time_, peak = seconds_and_gigabytes(os.environ["AUTO3DSEG_SCRIPT"], folder / "model.pt", scan, theirs)
            print(
                f"| {name} | {our_time:.0f} s | {time_:.0f} s | {time_ / our_time:.1f}x | {our_peak:.1f} / {peak:.1f} "
                f"| {elsewhere(agreement, ours, theirs):.4f} |",
                flush=True,
            )
