"""Feature extraction beside PyRadiomics and pictologics: warm, with images in memory. `features.py [WORKLOAD...]`.

pictologics needs Python 3.12; set PICTOLOGICS_PYTHON to one that has it.
"""

import json
import math
import os
import subprocess
import sys
import tempfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
sys.path[:0] = [str(HERE.parent / "Engine"), str(HERE.parents[1])]

import numpy as np
import SimpleITK as sitk

from reference import assert_same_features
from workloads import WITH_PICTOLOGICS, WORKLOADS

THREAD_LIMITS = ["NUMBA", "OMP", "OPENBLAS", "PICTOLOGICS"]


def measure(tool, folder, python=sys.executable, threads=1):
    limits = {f"{name}_NUM_THREADS": str(threads) for name in THREAD_LIMITS}
    environment = os.environ | limits | {"ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS": str(threads)}
    return json.loads(
        subprocess.check_output([python, HERE / "contender.py", tool, folder], env=environment).splitlines()[-1]
    )


def shown(result):
    seconds = result["seconds"]
    return f"{seconds:.2f} s" if seconds >= 1 else f"{seconds * 1000:.3g} ms"


def write_cases(cases, folder):
    for number, (image, mask) in enumerate(cases):
        sitk.WriteImage(image, folder / f"{number:02}.nrrd")
        sitk.WriteImage(mask, folder / f"{number:02}.nhdr")


def row(name, folder):
    make_cases, params = WORKLOADS[name]
    job = {"params": {**params, "setting": {"binWidth": 25, **params.get("setting", {})}}}
    cases = make_cases()
    write_cases(cases, folder)
    (folder / "job.json").write_text(json.dumps(job))
    if "voxelSetting" in params or "imageType" in params:
        measure("ours", folder)  # Compiling would count towards the memory.
    ours, theirs, two = measure("ours", folder), measure("pyradiomics", folder), measure("ours", folder, threads=2)
    assert ours["count"] == theirs["count"]
    assert_same_features(ours["values"], theirs["values"], name)
    assert two["values"] == ours["values"]
    bare = measure("pyradiomics-bare", folder) if theirs["seconds"] < 8 else None

    peer = ""
    if name in WITH_PICTOLOGICS and (python := os.environ.get("PICTOLOGICS_PYTHON")):
        image, mask = cases[0]
        np.savez(
            folder / "case.npz",
            image=sitk.GetArrayFromImage(image).astype(float),
            mask=sitk.GetArrayFromImage(mask).astype(np.uint8),
            spacing=image.GetSpacing(),
        )
        ranges = {key.split("_")[0]: value for key, value in ours["values"].items() if key.endswith("_Range")}
        (folder / "job.json").write_text(
            json.dumps(job | {"bins": {key: math.ceil(value / 25) + 1 for key, value in ranges.items()}})
        )
        result = measure("pictologics", folder, python)
        peer = f"{shown(result)}, {result['seconds'] / ours['seconds']:.1f}x"
    ratio = f"{theirs['seconds'] / ours['seconds']:.0f}x" + (
        f" ({bare['seconds'] / ours['seconds']:.0f}x)" if bare else ""
    )
    memory = f"{ours['megabytes']:.0f} / {theirs['megabytes']:.0f}"
    return [
        name,
        ours["count"],
        shown(ours),
        shown(theirs),
        ratio,
        peer,
        f"{ours['seconds'] / two['seconds']:.1f}x",
        memory,
    ]


if __name__ == "__main__":
    print("| Workload | Features | Ours | PyRadiomics | Ratio | pictologics | Two threads | Peak MB, ours / theirs |")
    print("|---" * 8 + "|")
    for name in sys.argv[1:] or WORKLOADS:
        with tempfile.TemporaryDirectory() as folder:
            print("|", " | ".join(map(str, row(name, Path(folder)))), "|", flush=True)
