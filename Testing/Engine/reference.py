"""Test data, and PyRadiomics as the reference."""

import logging
import os
import warnings
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.cases.case import Case, CaseFiles, ImageFiles
from RadiomicsAssistLib.cases.intake import IMAGE, Intake
from RadiomicsAssistLib.cases.loading import load_case
from RadiomicsAssistLib.cases.measurement import measure
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.scan import Scan
from RadiomicsAssistLib.models.prediction import predict

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("RADIOMICS_ASSIST_DATA", ROOT.parent / "shared" / "data"))

RUNS_SLOW_TESTS = bool(os.environ.get("RADIOMICS_ASSIST_SLOW_TESTS"))


def data(*parts):
    path = DATA.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"{parts[0]} is absent: set RADIOMICS_ASSIST_DATA to the folder that holds it")
    return path


def baseline_case(name):
    return data("pyradiomics-baseline", f"{name}_image.nrrd"), data("pyradiomics-baseline", f"{name}_label.nrrd")


def nodules():
    images = sorted(data("lidc-nodules", "images").iterdir())
    return [(image, image.parent.parent / "masks" / image.name) for image in images]


def sample_of(cases):
    """Every fourth, or all of them in a run with the slow tests."""
    return cases if RUNS_SLOW_TESTS else cases[::4]


def pyradiomics_extractor(params=None):
    extractors = pytest.importorskip("radiomics.featureextractor", reason="the reference PyRadiomics is not installed")
    logging.getLogger("radiomics").setLevel(logging.CRITICAL)
    return extractors.RadiomicsFeatureExtractor(*([params] if params else []))


def pyradiomics_features(image, mask, params=None):
    image, mask = (str(source) if isinstance(source, Path) else source for source in (image, mask))
    with warnings.catch_warnings(action="ignore"):
        result = pyradiomics_extractor(params).execute(image, mask)
    return {name: float(value) for name, value in result.items() if not name.startswith("diagnostics")}


def assert_same_features(ours, theirs, context=""):
    assert set(ours) == set(theirs), context
    # The absolute floor serves only values that are zero but for rounding.
    different = {
        name: (ours[name], value)
        for name, value in theirs.items()
        if ours[name] != pytest.approx(value, rel=1e-6, abs=1e-10, nan_ok=True)
    }
    # PyRadiomics' own rounding decides which of equally strong patterns lie within the percentiles.
    for name in [
        name for name in different if name.startswith("lbp-3D-m") and name.endswith("RobustMeanAbsoluteDeviation")
    ]:
        assert different.pop(name)[0] == pytest.approx(theirs[name], rel=0.05)
    assert not different, f"{context}: {len(different)} differ: {different}"


def like(template, voxels):
    image = sitk.GetImageFromArray(voxels)
    image.CopyInformation(template)
    return image


def as_sent(volume):
    return {"volume": volume, "files": [], "is_edited": False, "facts": None, "unit": "", "lowest": -1000}


def case_of(image, roi):
    return Case({IMAGE: Scan(image)}, {IMAGE: roi})


def extract_case(image, mask, params):
    intake = Intake.of_params(params)
    return measure(load_case(CaseFiles({IMAGE: ImageFiles(image)}, mask), intake), intake).extractions[IMAGE]


def probability(model, image, mask):
    return predict(model, case_of(read_image(image), read_roi(mask)), explained=False).probability


def padded(image, mask, random):
    """The case inside a larger volume whose added voxels are noise."""
    before, after = random.integers(0, 24, (2, 3)).tolist()
    larger = sitk.ConstantPad(image, before, after, -32768)
    voxels = sitk.GetArrayFromImage(larger)
    noise = random.integers(-1000, 400, voxels.shape, dtype=voxels.dtype)
    return like(larger, np.where(voxels == -32768, noise, voxels)), sitk.ConstantPad(mask, before, after)


ALL_IMAGE_TYPES = {
    "Original": {},
    "Wavelet": {},
    "LoG": {"sigma": [1.0, 2.0, 3.0]},
    **{name: {} for name in ("Square", "SquareRoot", "Logarithm", "Exponential", "Gradient", "LBP2D", "LBP3D")},
}


def pyradiomics_maps(image, mask, params):
    with warnings.catch_warnings(action="ignore"):
        result = pyradiomics_extractor(params).execute(image, mask, voxelBased=True)
    return {name: value for name, value in result.items() if not name.startswith("diagnostics")}
