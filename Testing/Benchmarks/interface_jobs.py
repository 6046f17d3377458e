"""The inputs of `interfaces.py`: a small and a large one for each feature, none of which was used for tuning."""

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.study import coordination
from reference import nodules
from studies import FakeClock, new_study, read, write_cohort
from synthetic_cohorts import columns_of, dataset, write_columns
from workloads import organ, write_whole_scan

KIDNEYS = [2, 3]


def job(feature, size, arguments, **inputs):
    """`arguments` are the command's, with OUT for a new folder. The panel and the script take the `inputs`."""
    inputs = {name: value if isinstance(value, list) else str(value) for name, value in inputs.items()}
    return {"feature": feature, "size": size, "arguments": list(map(str, arguments)), **inputs}


def extracting(size, image, mask):
    return job("extract", size, ["extract", "--image", image, "--mask", mask, "--params", "ct"], image=image, mask=mask)


def predicting(size, image, mask, cases):
    arguments = ["predict", "--model", "lung-nodule-ct", "--image", image, "--mask", mask]
    return job("predict one case", size, arguments, image=image, mask=mask, cases=write_list(cases, [(image, mask)]))


def predicting_list(pairs, cases):
    arguments = ["predict", "--model", "lung-nodule-ct", "--cases", write_list(cases, pairs), "--out", "OUT/p.csv"]
    return job("predict a list", f"{len(pairs)} nodules", arguments, cases=cases)


def write_list(path, pairs):
    images, masks = ([file.resolve() for file in files] for files in zip(*pairs, strict=True))
    return write_columns(path, {"case_id": range(len(pairs)), "image": images, "mask": masks})


def segmenting(size, image, mask):
    outline = sitk.ReadImage(mask)
    centre = np.argwhere(sitk.GetArrayViewFromImage(outline)).mean(axis=0)[::-1]
    point = list(outline.TransformContinuousIndexToPhysicalPoint(centre.tolist()))
    arguments = ["segment", "--model", "lung-nodule-outline", "--image", image, "--out", "OUT/m.nrrd"]
    return job("segment", size, [*arguments, "--point", ",".join(map(str, point))], image=image, point=point)


def training(folder, cases, features):
    table = write_columns(folder / f"table-{cases}.csv", columns_of(dataset(8, cases, features)))
    arguments = ["train", "default", "--table", table, "--outcome", "outcome", "--out", "OUT/model"]
    return job("train", f"{cases} x {features:,} table", arguments, table=table)


def analysing(folder, readers, cases):
    (cohort := folder / f"cohort-{cases}").mkdir()
    fake, study, names = FakeClock(), folder / f"study-{cases}", [f"R{number}" for number in range(readers)]
    new_study(write_cohort(cohort, cases), study, fake.clock, readers=dict.fromkeys(names, 5))
    for choices in ([{}], [{"reader": name, "override": "A benchmark"} for name in names]):
        for package in [path for choice in choices for path in coordination.issue(study, None, **choice)["packages"]]:
            read(folder / package, fake, seconds=0.001)
        coordination.collect(study, [])
    arguments = ["study", "analyze", study, "--out", "OUT/report"]
    return job("study analyze", f"{readers} readers x {cases} cases", arguments, study=study)


def make_jobs(folder):
    nodule, kidneys = nodules()[333], (folder / "kidneys.nrrd", folder / "kidneys-mask.nrrd")
    for volume, path in zip(organ(KIDNEYS, 300_000), kidneys, strict=True):
        sitk.WriteImage(volume, path)
    write_whole_scan(folder, nodule)
    scan, scan_size = (folder / "image.nrrd", folder / "mask.nrrd"), "in a 512 x 512 x 300 scan"
    return [
        extracting("a nodule", *nodule),
        extracting("kidneys, 300,000 voxels", *kidneys),
        predicting("a nodule", *nodule, folder / "one.csv"),
        predicting(scan_size, *scan, folder / "scan.csv"),
        predicting_list(nodules()[7::40], folder / "few.csv"),
        predicting_list(nodules(), folder / "all.csv"),
        segmenting("a nodule", *nodule),
        segmenting(scan_size, *scan),
        training(folder, 80, 100),
        training(folder, 500, 1200),
        analysing(folder, 2, 20),
        analysing(folder, 5, 150),
    ]
