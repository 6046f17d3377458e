"""Which cases a model refuses as unlike its training cases: `python refusals.py`.

Wrong inputs are declared to be CT in HU, so that no check of the modality helps. Those without a mask of their own
get balls of a nodule's size, so that the ROI's size does not help either.
"""

import sys
from collections import Counter
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
sys.path[:0] = [str(ROOT), str(ROOT / "Testing" / "Engine")]

import numpy as np
from scipy.ndimage import distance_transform_edt

from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.images.phantom import chest_phantom
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.scan import HU, Facts, Scan
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.models.prediction import predict
from reference import DATA, baseline_case, nodules

RANDOM = np.random.default_rng(0)


def balls(image, allowed, count, radii=(4, 12)):
    """That lie wholly among the allowed voxels. The radii are in mm."""
    room = distance_transform_edt(allowed, image.grid.spacing)
    axes = [np.arange(size) * step for size, step in zip(image.grid.shape, image.grid.spacing, strict=True)]
    for radius in RANDOM.uniform(radii[0], max(min(radii[1], 0.9 * room.max()), radii[0]), count):
        if len(centres := np.argwhere(room > radius)):
            z, y, x = np.ix_(*(axis - axis[index] for axis, index in zip(axes, RANDOM.choice(centres), strict=True)))
            yield image, Volume(z**2 + y**2 + x**2 <= radius**2, image.grid).trimmed()


def read(image, mask):
    return read_image(image), read_roi(mask)


def inputs():
    def inside(cases, count):
        return [ball for image, roi in cases for ball in balls(image, roi.padded_to(image.box, bool), count)]

    brains = [read(*baseline_case(name)) for name in ("brain1", "brain2")]
    yield "Brain MRI, its tumours", brains
    yield "Brain MRI, balls", [ball for image, _ in brains for ball in balls(image, image.voxels > 100, 20)]
    patients = sorted((DATA / "sts-sarcoma").glob("STS_*"))
    for kind in ("PET", "MR_T1"):
        cases = [read(folder / f"{kind}_image.nii.gz", folder / f"{kind}_mask.nii.gz") for folder in patients]
        yield f"Sarcoma {kind}, its tumours", cases
        yield f"Sarcoma {kind}, balls", inside(cases, 1)
    abdomen, (chest, _) = read_image(DATA / "pelvis-ct" / "example_ct.nii.gz"), chest_phantom()
    yield (
        "Abdominal CT, the liver",
        [(abdomen, read_roi(DATA / "pelvis-ct" / "example_seg_fast_force_split.nii.gz", "5"))],
    )
    yield "Abdominal CT, liver-sized balls", balls(abdomen, abdomen.voxels > -2000, 10, (62, 75))
    yield "Abdominal CT, balls in air", balls(abdomen, abdomen.voxels < -900, 20)
    yield "Chest phantom, liver-sized balls", balls(chest, chest.voxels > -2000, 10, (62, 75))
    yield "Chest phantom, balls in air", balls(chest, chest.voxels < -880, 20)
    real = [read(*paths) for paths in nodules()]
    # The limit of -750 HU was chosen with the even-numbered patients in view.
    unseen = [image for (image, _), (path, _) in zip(real, nodules(), strict=True) if int(path.name[10:14]) % 2]
    around = (ball for image in unseen for ball in balls(image, image.voxels < -700, 1, (3, 8)))
    yield "Nodules' CTs, balls in aerated lung", around
    yield "The training nodules", real


def verdict(model, image, roi):
    try:
        case = Case({"image": Scan(image, Facts("CT", HU))}, {"image": roi})
        return "unusual" if predict(model, case, explained=False).unusual else "typical"
    except Refusal as refusal:
        return "refused" if "too unlike" in str(refusal) else "not measurable"


if __name__ == "__main__":
    lung_model = load_model("lung-nodule-ct")
    for title, cases in inputs():
        print(f"{title}: {dict(Counter(verdict(lung_model, *case) for case in cases))}", flush=True)
