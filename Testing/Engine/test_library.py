"""The user's library of models."""

import shutil

import pytest

from hospital import write_model
from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.models.archive import bundled_models, find_model
from RadiomicsAssistLib.models.importing import import_model
from RadiomicsAssistLib.models.needs import needs_of


@pytest.fixture
def library(tmp_path, monkeypatch):
    monkeypatch.setenv("RADIOMICS_ASSIST_MODELS", str(tmp_path / "library"))
    return tmp_path / "library"


def model_at(path, weight=1):
    return write_model(path, {"clinical": {"age": {}}}, {"age": (60, weight)})


def test_an_imported_model_is_known_by_name_and_replaces_no_other(library, tmp_path, answer):
    first, second = (model_at(tmp_path / folder / "Risk.ramodel", weight) for weight, folder in enumerate("ab"))
    assert [import_model(path).name for path in (first, second, first)] == [
        "Risk.ramodel",
        "Risk-2.ramodel",
        "Risk.ramodel",
    ]
    shutil.rmtree(first.parent)
    assert answer("predict", "--model", "Risk", "--clinical", "age=70")["probabilities"]["yes"] == 0.5
    assert import_model(model_at(tmp_path / "lung-nodule-ct.ramodel")) == library / "lung-nodule-ct-2.ramodel"
    assert find_model("lung-nodule-ct") == bundled_models()["lung-nodule-ct"]


def test_a_trained_model_is_named_after_its_folder_which_goes_before_the_library(library, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    trained = model_at(tmp_path / "run" / "model.ramodel")
    assert import_model("run") == library / "run.ramodel"
    assert find_model("run").resolve() == trained


def test_a_damaged_model_is_not_imported(library, tmp_path):
    (path := tmp_path / "cut.ramodel").write_bytes(model_at(tmp_path / "whole.ramodel").read_bytes()[:300])
    with pytest.raises(Refusal, match=r"cut\.ramodel is damaged"):
        import_model(path)
    assert not library.exists()


def test_a_segmenters_folder_travels_with_its_model_and_replaces_no_other(library, tmp_path):
    def model_with_segmenter(name):
        (folder := tmp_path / name / "bones").mkdir(parents=True)
        (folder / "labels.csv").write_text("LabelValue,Name\n1,bone\n")
        (folder / "model.pt").write_text(name)
        intake = {"inputs": {"image": {}}, "outline": {"segmenter": "bones"}}
        return write_model(folder.parent / f"{name}.ramodel", intake, {"original_firstorder_Mean": (0, 1)})

    kept = import_model(model_with_segmenter("first"))
    assert needs_of(kept).outline.segmenter == str(library / "bones")
    with pytest.raises(Refusal, match="another segmenter"):
        import_model(model_with_segmenter("second"))
    assert ((library / "bones" / "model.pt").read_text(), list(library.glob("*.ramodel"))) == ("first", [kept])
