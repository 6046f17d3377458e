"""Times one tool on one workload, in a process of its own: `contender.py TOOL FOLDER`. Prints one JSON object."""

import json
import statistics
import sys
import time
import warnings
from pathlib import Path

import numpy as np

sys.path[:0] = [str(Path(__file__).resolve().parents[2])]


def images(folder):
    import SimpleITK as sitk

    return [(sitk.ReadImage(path), sitk.ReadImage(path.with_suffix(".nhdr"))) for path in sorted(folder.glob("*.nrrd"))]


def ours(folder, job):
    from RadiomicsAssistLib import extract_feature_maps, extract_features

    extract, cases = extract_feature_maps if "voxelSetting" in job["params"] else extract_features, images(folder)
    return lambda: [extract(*case, job["params"]) for case in cases]


def pyradiomics(folder, job, diagnostics=True):
    import logging

    from radiomics.featureextractor import RadiomicsFeatureExtractor

    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    extractor, cases = RadiomicsFeatureExtractor(job["params"]), images(folder)
    extractor.addProvenance(diagnostics)
    return lambda: [extractor.execute(*case, voxelBased="voxelSetting" in job["params"]) for case in cases]


def pictologics(folder, job):
    """The families that match PyRadiomics' classes, with as many grey levels in each image as a width of 25 gives."""
    from pictologics import Image, RadiomicsPipeline

    arrays = np.load(folder / "case.npz")
    image, mask = (
        Image(np.ascontiguousarray(arrays[name].T), tuple(arrays["spacing"]), (0, 0, 0)) for name in ("image", "mask")
    )
    pipeline = RadiomicsPipeline(load_standard=False)
    for name, bins in job["bins"].items():
        steps, families = [], ["intensity", "glcm", "glrlm", "glszm", "ngtdm", "ngldm"]
        if spacing := job["params"]["setting"].get("resampledPixelSpacing"):
            steps.append(("resample", {"new_spacing": tuple(map(float, spacing)), "interpolation": "cubic"}))
        if name == "original":
            families.append("morphology")
        else:
            steps.append(("filter", {"type": "wavelet", "wavelet": "coif1", "decomposition": name[-3:], "level": 1}))
        steps += [("discretise", {"method": "FBN", "n_bins": bins}), ("extract_features", {"families": families})]
        pipeline.add_config(name, [{"step": step, "params": params} for step, params in steps])

    def run():
        results = pipeline.run(image, mask, config_names=list(job["bins"]))
        assert all(values.notna().mean() > 0.9 for values in results.values())
        return [{f"{name}_{key}": value for name, values in results.items() for key, value in values.items()}]

    return run


TOOLS = {
    "ours": ours,
    "pyradiomics": pyradiomics,
    "pyradiomics-bare": lambda folder, job: pyradiomics(folder, job, diagnostics=False),
    "pictologics": pictologics,
}

warnings.simplefilter("ignore")
folder = Path(sys.argv[2])
run, times = TOOLS[sys.argv[1]](folder, json.loads((folder / "job.json").read_text())), []
# The first run only warms up, unless it is so long that warming up cannot matter.
while (len(times) < 4 or sum(times[1:]) < 1.5) and not (
    sys.argv[1].startswith("pyradiomics") and times and times[0] > 8
):
    start = time.perf_counter()
    result = run()[0]
    times.append(time.perf_counter() - start)
features = {name: value for name, value in result.items() if not name.startswith("diagnostics")}
# Linux only; `getrusage` would count the parent's memory too.
megabytes = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0]) / 1024
values = {
    name: float(value) for name, value in features.items() if isinstance(value, float | np.ndarray | np.number | int)
}
print(
    json.dumps(
        {
            "seconds": statistics.median(times[1:] or times),
            "megabytes": megabytes,
            "count": len(features),
            "values": values,
        }
    )
)
