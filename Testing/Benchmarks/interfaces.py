"""Extraction from files through each interface, with all cores, beside a PyRadiomics script on the same files."""

import json
import subprocess
import sys
import tempfile
import time
import warnings
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent / "Engine"), str(HERE.parents[1]), str(HERE.parents[1] / "RadiomicsAssist")]

import SimpleITK as sitk

from piped_process import EventLoop
from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.engine.environment import Environment
from reference import as_sent, data
from timing import median_seconds
from workloads import WORKLOADS

OURS = [sys.executable, "-m", "RadiomicsAssistLib.cli", "extract"]
THEIRS = [sys.executable, "-c", "import sys; from radiomics.scripts import parse_args; sys.exit(parse_args())"]
run = partial(subprocess.run, cwd=HERE.parents[1], check=True, capture_output=True)
loop = EventLoop()
engine = Engine(Environment(sys.executable, home=None), loop.spawn, lambda: None)


def through_worker(image, roi, params):
    answers = []
    listener = Listener(answers.append, sys.exit, lambda _: None)
    engine.request("margins", {"spacings": {"image": image.grid.spacing}, "params": params}, listener)
    loop.run_until(lambda: answers)
    margin = answers.pop()["image"]
    crop = image if margin is None else image.cropped(roi.box.grown(margin))
    engine.request("extract", {"image": as_sent(crop), "roi": roi, "params": params}, listener)
    loop.run_until(lambda: answers)


def one_case(name, folder):
    make_cases, params = WORKLOADS[name]
    image, mask, file = folder / "image.nrrd", folder / "mask.nrrd", folder / "params.json"
    for volume, path in zip(make_cases()[0], (image, mask), strict=True):
        sitk.WriteImage(volume, path)
    file.write_text(json.dumps({"setting": {"binWidth": 25}} | params))
    contenders = {
        "python": partial(extract_features, image, mask, file),
        "worker": partial(through_worker, read_image(image), read_roi(mask), str(file)),
        "command": partial(run, [*OURS, "--image", image, "--mask", mask, "--params", file, "--json"]),
    }
    times = median_seconds(contenders, 3) | median_seconds(
        {"theirs": partial(run, [*THEIRS, image, mask, "--param", file])}, 1
    )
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
        run([*OURS, "--cases", cases, "--params", file, "--out", folder / "out.csv", *options])

    theirs = [
        *THEIRS,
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
        f"| 794 nodules at 1 mm | | | {times['all']:.1f} s ({times['one']:.1f} s with `--jobs 1`) "
        f"| {times['theirs']:.1f} s | {times['theirs'] / times['all']:.1f}x |"
    )


warnings.simplefilter("ignore")
print(
    "| Workload | Python, warm | Worker, warm | Our command | PyRadiomics' command | Ratio of commands |\n"
    + "|---" * 6
    + "|"
)
with tempfile.TemporaryDirectory() as scratch:
    for workload in ("brain1", "brain2, all filters", "liver, wavelets"):
        one_case(workload, Path(scratch))
    engine.stop()
    cohort(Path(scratch))
