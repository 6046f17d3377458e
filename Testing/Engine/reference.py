"""Test data, and PyRadiomics as the reference."""

import logging
import os
import warnings
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
DATA = Path(os.environ.get("RADIOMICS_ASSIST_DATA", ROOT.parent / "shared" / "data"))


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
    assert set(ours) == set(theirs)
    # The absolute floor serves only values that are zero but for rounding.
    different = {
        name: (ours[name], value)
        for name, value in theirs.items()
        if ours[name] != pytest.approx(value, rel=1e-6, abs=1e-10, nan_ok=True)
    }
    assert not different, f"{context}: {different}"
