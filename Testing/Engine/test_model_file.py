import json
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest

from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.models import archive
from RadiomicsAssistLib.models.model import load_model

BUNDLED = archive.bundled_models()["lung-nodule-ct"]
STORED = Path(__file__).parent / "stored"


def rewritten(tmp_path, change):
    with zipfile.ZipFile(BUNDLED) as source:
        entries = {name: source.read(name) for name in source.namelist()}
    entries["model.json"] = json.loads(entries["model.json"])
    change(entries)
    with zipfile.ZipFile(path := tmp_path / "changed.ramodel", "w") as target:
        for name, content in entries.items():
            target.writestr(name, content if isinstance(content, bytes) else json.dumps(content))
    return path


@pytest.mark.parametrize("version", range(1, archive.FORMAT_VERSION + 1))
def test_a_stored_file_gives_the_probabilities_it_gave_when_it_was_written(version):
    expected = json.loads((STORED / f"synthetic-format-{version}.json").read_text())
    ensemble = load_model(STORED / f"synthetic-format-{version}.ramodel").ensemble
    assert ensemble.probabilities(np.array(expected["rows"]))[:, 1] == pytest.approx(
        expected["probabilities"], abs=1e-5
    )


@pytest.mark.parametrize(
    "change",
    [
        lambda entries: entries.pop("model.json"),
        lambda entries: entries.pop("members/extra-trees.onnx"),
        lambda entries: entries.update({"members/extra-trees.onnx": b"not a graph"}),
        lambda entries: entries.update({"model.json": b"{"}),
        lambda entries: entries.update({"model.json": []}),
        lambda entries: entries["model.json"].pop("classes"),
        lambda entries: entries["model.json"]["vote"].update(threshold=3),
        lambda entries: entries["model.json"]["vote"].update(slope=float("nan")),
        lambda entries: entries["model.json"]["vote"]["features"].pop(),
        lambda entries: entries["model.json"]["vote"].update(features=["original_glcm_Id"], background=[[0.5]]),
    ],
)
def test_a_damaged_part_is_refused(tmp_path, change):
    with pytest.raises(Refusal, match=r"changed\.ramodel is damaged"):
        load_model(rewritten(tmp_path, change))


def test_random_damage_is_refused_or_changes_nothing(tmp_path, lung_model):
    random, content = np.random.default_rng(0), BUNDLED.read_bytes()
    background, refused = lung_model.ensemble.background, 0
    # The zip's directory is at the end, and is hit as often as the rest.
    for number, place in enumerate([*random.integers(len(content), size=40), *random.integers(-400, 0, size=80)]):
        damaged = bytearray(content[:place] if number % 4 == 0 else content)
        damaged[place if number % 4 else 0] ^= random.integers(1, 256)
        (path := tmp_path / f"{number}.ramodel").write_bytes(damaged)
        try:
            probabilities = load_model(path).ensemble.probabilities(background)
        except Refusal:
            refused += 1
        else:
            assert (probabilities == lung_model.ensemble.probabilities(background)).all()
    assert refused > 60


def test_a_newer_format_asks_for_an_update(tmp_path):
    with pytest.raises(Refusal, match="Update RadiomicsAssist"):
        load_model(rewritten(tmp_path, lambda entries: entries["model.json"].update(format_version=99)))


def test_an_archive_that_unpacks_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(archive, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(Refusal, match="unpacks to more than"):
        archive.read_archive(BUNDLED)


def test_an_unknown_name_lists_the_bundled_models():
    with pytest.raises(Refusal, match="lung-nodule-ct"):
        load_model("lung")


def test_a_replaced_file_is_read_again(tmp_path):
    path = Path(shutil.copy(BUNDLED, tmp_path / "changed.ramodel"))
    assert load_model(path).manifest.name == "lung-nodule-ct"
    rewritten(tmp_path, lambda entries: entries["model.json"].update(name="renamed"))
    assert load_model(path).manifest.name == "renamed"
