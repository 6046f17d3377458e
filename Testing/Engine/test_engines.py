import json
import os
import subprocess
import sys

import numpy as np
import pytest
import SimpleITK as sitk

import ibsi
from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.cases import measurement
from reference import ALL_IMAGE_TYPES, ROOT, assert_same_features, like, pyradiomics_extractor, pyradiomics_features


@pytest.fixture
def files(nodule, save):
    pyradiomics_extractor()
    return ["--image", save(nodule[0], "i.nrrd"), "--mask", save(nodule[1] * 255, "m.nrrd")]


def test_the_pyradiomics_engine_is_the_real_library(cli, files, nodule):
    result = json.loads(cli("extract", *files, "--engine", "pyradiomics", "--json")[1])
    assert result["provenance"]["engine"].startswith("pyradiomics")
    assert result["features"] == pyradiomics_features(*nodule)


def test_a_missing_pyradiomics_is_a_message(cli, files, monkeypatch):
    monkeypatch.setitem(sys.modules, "radiomics.featureextractor", None)
    assert "PyRadiomics is not installed" in cli("verify", *files)[2]


@pytest.mark.parametrize("preset", ["ct", "mr"])
def test_verify_finds_the_engines_equal(cli, files, preset):
    status, out, _ = cli("verify", *files, "--params", preset, "--json")
    result = json.loads(out)
    assert (status, result["features"], result["different"]) == (0, 14 + 12 * 93, {})
    assert 0 < result["largest_relative_difference"] < 1e-6


def test_verify_names_a_feature_that_differs_in_a_case_list(cli, files, monkeypatch, tmp_path):
    def slightly_off(*case, extract=measurement.extract, **options):
        extraction = extract(*case, **options)
        extraction.features["original_glcm_Idm"] *= 1.00001
        return extraction

    monkeypatch.setattr(measurement, "extract", slightly_off)
    (tmp_path / "cases.csv").write_text("case_id,image,mask\nA,i.nrrd,m.nrrd")
    status, _, err = cli("verify", "--cases", tmp_path / "cases.csv", "--out", tmp_path / "out.csv")
    assert status == 1
    assert "A: 1 of 107 features differ from PyRadiomics: original_glcm_Idm" in err


def test_a_whole_image_equals_pyradiomics_with_a_full_mask(cli, files, nodule):
    image = nodule[0]
    larger = sitk.ConstantPad(image, [1, 0, 0], [0, 0, 0])
    expected = pyradiomics_features(
        larger, sitk.ConstantPad(like(image, np.ones(image.GetSize()[::-1], np.uint8)), [1, 0, 0], [0, 0, 0])
    )
    for engine in ("numba", "pyradiomics"):
        assert_same_features(
            json.loads(cli("extract", *files[:2], "--engine", engine, "--json")[1])["features"], expected
        )


@pytest.fixture
def large_case(phantom, save):
    image = phantom[0].cropped(phantom[1].where(1).box.grown(35)).voxels
    mask = np.zeros(image.shape, np.uint8)
    mask[15:-15, 20:-20, 20:-20] = 1
    mask[::3, ::4] = 0
    return sitk.GetImageFromArray(image), sitk.GetImageFromArray(mask)


def test_results_do_not_depend_on_threads_and_a_new_process_compiles_nothing(large_case, save, tmp_path):
    params = {
        "preprocessing": {"biasCorrection": True},
        "setting": {"normalize": True, "binCount": 40},
        "imageType": ALL_IMAGE_TYPES,
    }
    (tmp_path / "p.json").write_text(json.dumps(params))
    files = ["--image", save(large_case[0] + 1200, "i.nrrd"), "--mask", save(large_case[1], "m.nrrd")]
    command = [sys.executable, "-m", "RadiomicsAssistLib.cli", "extract", *files, "--params", tmp_path / "p.json"]
    outputs = []
    for threads in ("1", "3"):
        limits = dict.fromkeys(
            ["NUMBA_NUM_THREADS", "OPENBLAS_NUM_THREADS", "ITK_GLOBAL_DEFAULT_NUMBER_OF_THREADS"], threads
        )
        outputs.append(
            subprocess.check_output(command, cwd=ROOT, env=os.environ | limits | {"NUMBA_DEBUG_CACHE": "1"}, text=True)
        )
    first, second = ([line for line in output.splitlines() if not line.startswith("[cache]")] for output in outputs)
    assert len(first) == 1967
    assert not set(first) ^ set(second)
    assert "data loaded" in outputs[1]
    assert "data saved" not in outputs[1]


def test_a_large_roi_with_rare_grey_levels_equals_pyradiomics(large_case):
    image, mask = large_case
    image[40:42, 41, 40] = 900
    params = {
        "setting": {"label": 1},
        "featureClass": dict.fromkeys(["firstorder", "glcm", "gldm", "glrlm", "glszm", "ngtdm"]),
    }
    assert_same_features(extract_features(image, mask, params), pyradiomics_features(image, mask, params))


def test_the_ibsi_table_in_the_manual_is_current():
    manual = (ROOT / "docs" / "ibsi.md").read_text(encoding="utf-8")
    for title in ibsi.COMPARISONS:
        assert ibsi.table_row(title) in manual


@pytest.mark.parametrize("title", [title for title in ibsi.COMPARISONS if title.startswith("Digital")])
def test_the_digital_phantom_has_ibsis_values_but_for_two_conventions(title):
    results = ibsi.compare(title)
    ours, theirs, _ = results.pop("firstorder Kurtosis")
    assert ours - 3 == pytest.approx(theirs, abs=5e-4)
    for axis in ("MinorAxisLength", "LeastAxisLength"):
        ours, theirs, _ = results.pop(f"shape {axis}")
        assert ours * np.sqrt(74 / 73) == pytest.approx(theirs, abs=5e-3)
    assert len(results) == 102
    assert [name for name, (_, _, agrees) in results.items() if not agrees] == []
