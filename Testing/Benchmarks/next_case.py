"""From Submit to the next case on screen, against a plain load of the same 512x512x300 CT; and memory over 200 cases.

python Testing/Benchmarks/next_case.py [CASES]
"""

import json
import sys
from dataclasses import asdict, replace
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "Testing" / "Slicer")]

import numpy as np
from scipy.ndimage import zoom

from launcher import run_slicer
from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.study.folder import Study
from RadiomicsAssistLib.study.issuing import issue
from RadiomicsAssistLib.study.journal import Journal
from RadiomicsAssistLib.study.plan import CASES_FOLDER, READS_FILE, Plan
from RadiomicsAssistLib.study.sealing import seal_all, unseal
from RadiomicsAssistLib.study.settings import Settings
from RadiomicsAssistLib.study.setup import set_up

SHAPE = (300, 512, 512)


def write_scan(folder):
    image, labels = chest_phantom()
    grid = Grid(SHAPE, tuple(np.multiply(image.grid.spacing, image.grid.shape) / SHAPE))
    factors = np.divide(SHAPE, image.grid.shape)
    # Fresh noise, so that it compresses no better than a real scan.
    noise = np.random.default_rng(0).integers(-30, 30, SHAPE, np.int16)
    scan = Volume(zoom(image.voxels, factors, order=0) + noise, grid)
    for name in ("ct.nrrd", "ct.nii.gz", "ct.nii"):
        write_volume(scan, folder / name)
    write_volume(
        Volume(zoom(labels.voxels == LARGE_NODULE, factors, order=0).astype(np.uint8), grid), folder / "roi.nrrd"
    )


def long_package(folder, count):
    """A real package, whose first case is repeated under other aliases, by links that need no space."""
    rows = [f"{number},ct.nii,roi.nrrd,{number % 2}" for number in range(4)]
    (folder / "cases.csv").write_text("\n".join(["case_id,image,mask,malignant", *rows]))
    settings = Settings(
        cases="cases.csv",
        truth="malignant",
        model="lung-nodule-ct",
        readers=["Script"],
        design="unaided-first",
        practice=0,
    )
    set_up(settings, folder, folder / "study")
    package = issue(Study(folder / "study"), "Script")
    plan, cases = Plan.from_json(Journal.open(package / READS_FILE).entries[0].data), package / CASES_FOLDER
    first = plan.items[0]
    items = [replace(first, alias=f"COPY{number}") for number in range(count)]
    material = unseal((cases / first.sealed_file("unaided")).read_bytes(), plan.key, first.sealed_file("unaided"))
    for name, sealed in seal_all({item.sealed_file("unaided"): material for item in items}, plan.key).items():
        (cases / name).write_bytes(sealed)
    for item in items:
        (cases / item.image_files[0]).hardlink_to(cases / first.image_files[0])
    (package / READS_FILE).unlink()
    Journal.create(package / READS_FILE, [(0, "plan", asdict(replace(plan, items=items)))])
    return package


if __name__ == "__main__":
    with TemporaryDirectory() as name:
        write_scan(folder := Path(name))
        package = long_package(folder, int(sys.argv[1]) if sys.argv[1:] else 200)
        process = run_slicer(Path(__file__).with_name("next_case_in_slicer.py"), folder, package, timeout=3600)
        assert (folder / "times.json").exists(), process.stdout + process.stderr
        measured = json.loads((folder / "times.json").read_text())
    ours = median(measured["next"])
    print(f"Submit to the next case: median {ours:.2f} s, longest {max(measured['next']):.2f} s")
    for file, seconds in measured["plain"].items():
        print(f"Plain load of {file}: {median(seconds):.2f} s, {median(seconds) / ours:.1f}x")
    memory = measured["megabytes"]
    print(
        "Resident MB by case:",
        {case + 1: round(memory[case]) for case in np.linspace(4, len(memory) - 1, 5, dtype=int).tolist()},
    )
