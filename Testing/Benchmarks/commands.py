"""Our `extract` command beside PyRadiomics' command on the same files, with all cores."""

import json
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path[:0] = map(str, [HERE.parent / "Engine", HERE.parent / "Slicer", ROOT, ROOT / "RadiomicsAssist"])

import SimpleITK as sitk

from reference import data
from start_up import OURS, PYRADIOMICS
from timing import median_seconds
from workloads import WORKLOADS

run = partial(subprocess.run, cwd=ROOT, check=True, capture_output=True)


def one_case(name, folder):
    make_cases, params = WORKLOADS[name]
    image, mask, file = folder / "image.nrrd", folder / "mask.nrrd", folder / "params.json"
    for volume, path in zip(make_cases()[0], (image, mask), strict=True):
        sitk.WriteImage(volume, path)
    file.write_text(json.dumps({"setting": {"binWidth": 25}} | params))
    ours = partial(run, [*OURS, "extract", "--image", image, "--mask", mask, "--params", file, "--json"])
    theirs = partial(run, [*PYRADIOMICS, image, mask, "--param", file])
    times = median_seconds({"command": ours}, 3) | median_seconds({"theirs": theirs}, 1)
    print(
        f"| {name} | "
        + " | ".join(f"{seconds:.3f} s" for seconds in times.values())
        + f" | {times['theirs'] / times['command']:.1f}x |"
    )


def cohort(folder):
    cases, file = data("lidc-nodules", "cases.csv").resolve(), folder / "params.json"
    file.write_text(json.dumps(WORKLOADS["20 nodules at 1 mm"][1]))
    (folder / "theirs.csv").write_text(
        cases.read_text()
        .replace("image,mask", "Image,Mask")
        .replace(",images/", f",{cases.parent}/images/")
        .replace(",masks/", f",{cases.parent}/masks/")
    )

    def ours(*options):
        (folder / "out.csv.resume").unlink(missing_ok=True)
        run([*OURS, "extract", "--cases", cases, "--params", file, "--out", folder / "out.csv", *options])

    theirs = [
        *PYRADIOMICS,
        folder / "theirs.csv",
        "--param",
        file,
        "--jobs",
        "2",
        "--out-dir",
        folder,
        "--out",
        folder / "o.csv",
    ]
    times = median_seconds({"one": partial(ours, "--jobs", "1"), "all": ours}, 3)
    # Once only: a second run would find the first one's results.
    start = time.perf_counter()
    run(theirs)
    times["theirs"] = time.perf_counter() - start
    assert (folder / "o.csv").read_text().count("original_glcm_MCC") == 794
    print(
        f"| 794 nodules at 1 mm | {times['all']:.1f} s ({times['one']:.1f} s with `--jobs 1`) "
        f"| {times['theirs']:.1f} s | {times['theirs'] / times['all']:.1f}x |"
    )


print("| Workload | Our command | PyRadiomics' command | Ratio |\n|---|---|---|---|")
with tempfile.TemporaryDirectory() as scratch:
    for workload in ("brain1", "brain2, all filters", "liver, wavelets"):
        one_case(workload, Path(scratch))
    cohort(Path(scratch))
