import json
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from RadiomicsAssistLib.cases.loading import load_case
from RadiomicsAssistLib.cases.measurement import measure
from RadiomicsAssistLib.cli.main import main
from RadiomicsAssistLib.cohorts.case_list import ListOptions, read_cases
from RadiomicsAssistLib.features.deep.settings import Network
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.features.zones import Zones, zone_features
from RadiomicsAssistLib.images.itk import write_volume
from RadiomicsAssistLib.images.pictures import pixel_grid
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models.archive import bundled_models, read_archive, write_archive
from RadiomicsAssistLib.models.deep_needs import deep_needs
from RadiomicsAssistLib.models.explanation import explain, shapley
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.models.resemblance import departures
from RadiomicsAssistLib.reports.cohort.metrics import summarize
from RadiomicsAssistLib.training import deep_inputs, run
from RadiomicsAssistLib.training.networks import learning
from RadiomicsAssistLib.worker.operations import OPERATIONS
from reference import ROOT, data
from synthetic_cohorts import write_columns
from tiny_encoders import NAME, REVISION, published_in, serving, write_encoder

NETWORK = {"depth": 10, "channels": 4, "size": [16, 16, 16], "epochs": 1, "batch": 12}
PARAMS = {"featureClass": {"firstorder": ["Mean", "Skewness"]}, "setting": {"binCount": 8}}
ENCODER = {"name": NAME, "revision": REVISION, "size": 28, "slices": 1}
BOTH = {
    "inputs": {
        "A": {"params": PARAMS, "encoders": [ENCODER], "zones": {"names": ["rim"], "radius": 10, "params": PARAMS}},
        "B": {"params": PARAMS, "network": NETWORK},
    },
    "steps": ["scale"],
    "classifiers": {
        "deep": {"kind": "kernel-ridge", "steps": [{"keep": {"kind": "deep"}}]},
        "logistic": {"steps": [{"keep": {"kind": "radiomics"}}]},
    },
    "combine": "vote",
}


def write_cases(folder, count, signal):
    """Boxes in noise, whose middles are brighter in the second class."""
    random, grid = np.random.default_rng(0), Grid((14, 14, 14), (1.0, 1.0, 1.0))
    write_volume(Volume(np.pad(np.ones((8, 8, 8), np.uint8), 3), grid), folder / "mask.nrrd")
    outcomes, names = random.permutation(count) % 2, [f"{case}.nrrd" for case in range(count)]
    for name, outcome in zip(names, outcomes, strict=True):
        voxels = random.normal(size=grid.shape) + np.pad(np.full((4, 4, 4), signal * outcome), 5)
        write_volume(Volume(voxels, grid), folder / name)
    columns = {"case_id": names, "A": names, "B": names, "mask": ["mask.nrrd"] * count, "outcome": outcomes}
    return write_columns(folder / "cases.csv", columns)


def trained(folder, protocol, *options):
    (folder / "protocol.json").write_text(json.dumps(protocol))
    source = ["--cases", folder / "cases.csv", "--outcome", "outcome", "--clinical", "--folds", 3, "--jobs", 1]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(run, "write_report", lambda result, folder: summarize(result))
        status = main(list(map(str, ["train", folder / "protocol.json", *source, "--out", folder / "out", *options])))
    return json.loads((folder / "out" / "metrics.json").read_text()) if status == 0 else None


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """With a model of zones, an encoder and a network, and a hub that has the encoder."""
    write_cases(folder := tmp_path_factory.mktemp("deep"), 18, signal=3)
    write_encoder(published_in(folder / "hub"))
    with pytest.MonkeyPatch.context() as patch, serving(folder / "hub") as (address, requests):
        for name, value in {"HF_ENDPOINT": address, "no_proxy": "127.0.0.1"}.items():
            patch.setenv(name, value)
        for name in ("RADIOMICS_ASSIST_CACHE", "HF_HUB_CACHE"):
            patch.setenv(name, str(folder / name))
        assert (trained(folder, BOTH), requests) == (None, [])
        assert trained(folder, BOTH, "--download")
        yield folder


def case_of(folder, model="model.ramodel"):
    images = [f"--image={name}={folder / '0.nrrd'}" for name in "AB"]
    return ["predict", "--model", folder / "out" / model, *images, "--mask", folder / "mask.nrrd"]


def test_each_image_has_one_bar_of_deep_features_and_the_bars_add_up(folder, answer):
    result = answer(*case_of(folder))
    labels = {one["feature"]: one["label"] for one in result["contributions"]}
    assert sorted(name for name in labels if "deep" in name) == ["A_deep_features", "B_deep_features"]
    assert labels["A_rim.original_firstorder_Mean"].startswith("A: Rim: ")
    total = result["baseline"] + sum(one["shap"] for one in result["contributions"])
    assert total == pytest.approx(result["probabilities"]["1"], abs=1e-6)
    assert result["range_sources"] == ["classifiers", "outline"]


def test_prediction_measures_what_training_measured(folder):
    """The background of so few cases is their mean."""
    model = load_model(folder / "out")
    cases = read_cases(folder / "cases.csv", model.intake, ListOptions()).cases
    found = [
        measure(load_case(one.files, model.intake), model.intake, networks=model.networks).features for one in cases
    ]
    rows = [[own[name] for name in model.manifest.vote.features] for own in found]
    assert np.mean(rows, axis=0) == pytest.approx(model.ensemble.background[0], abs=1e-5)


def test_sparing_a_member_that_reads_one_bar_changes_no_contribution(folder):
    ensemble = load_model(folder / "out" / "other-models" / "A-only.ramodel").ensemble
    case = ensemble.background[0] + np.random.default_rng(0).normal(0, 0.05, ensemble.places.size).astype(np.float32)
    plain = shapley(ensemble.probabilities, case, ensemble.background, bars=ensemble.places).mean(axis=0)
    assert abs(plain[ensemble.bars["A_deep_features"], 1]) > 1e-4
    assert explain(ensemble, case).contributions == pytest.approx(plain, abs=1e-6)


def test_deep_features_far_from_the_training_ones_are_a_reason_to_refuse(folder):
    model = load_model(folder / "out")
    row, domain = model.ensemble.background[0].copy(), model.manifest.domain
    features = dict(zip(model.manifest.vote.features, row.tolist(), strict=True))
    assert not departures(domain, {}, features, model.ensemble.deep_distances(row))
    row[model.ensemble.deep["A_deep_features"]] += 100
    (found,) = departures(domain, {}, features, model.ensemble.deep_distances(row))
    assert (found.is_far, found.deep) == (True, "A_deep_features")
    assert not any("deep" in name for name in [*domain.features, *domain.by_class])


def test_an_encoder_is_downloaded_only_when_asked_for(folder, refused, tmp_path, monkeypatch):
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path))
    manifest = read_archive(folder / "out" / "model.ramodel").manifest
    needs, size = deep_needs(manifest), (published_in(folder / "hub") / "model.safetensors").stat().st_size
    assert (needs.extra, [(one.name, one.bytes) for one in needs.downloads]) == (True, [(NAME, size)])
    assert OPERATIONS["protocol_deep_needs"](print, str(folder / "protocol.json"))["downloads"][0]["name"] == NAME
    assert "--download" in refused(*case_of(folder))
    OPERATIONS["download_encoders"](lambda _: None, model=str(folder / "out"))
    assert not deep_needs(manifest).downloads


def test_the_radiomics_model_beside_it_and_the_bundled_ones_need_no_pytorch(folder):
    paths = [folder / "out" / "other-models" / "radiomics.ramodel", *bundled_models().values()]
    needy = [path.stem for path in paths if deep_needs(read_archive(path).manifest).extra]
    assert needy == ["ovarian-ultrasound-deep"]
    assert not read_archive(paths[0]).networks
    assert sum(path.stat().st_size for path in (ROOT / "Resources" / "Models").rglob("*")) < 40e6


def test_without_pytorch_the_radiomic_ovarian_model_works_and_the_deep_one_says_what_to_install():
    image, mask = data("mmotu", "OTU_2d", "images", "1.JPG"), data("mmotu", "OTU_2d", "annotations", "1_binary.PNG")
    script = """
import sys
sys.modules["torch"] = None
from RadiomicsAssistLib.cli.main import main
sys.exit([main(["predict", "--model", f"ovarian-ultrasound{kind}", *sys.argv[1:]]) for kind in ("", "-deep")] != [0, 1])
"""
    command = [sys.executable, "-c", script, "--image", image, "--mask", mask, "--json"]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    result = json.loads(done.stdout)
    total = result["baseline"] + sum(one["shap"] for one in result["contributions"])
    assert total == pytest.approx(max(result["probabilities"].values()), abs=1e-6)
    assert "[deep]" in done.stderr


def test_a_model_names_an_encoders_folder_without_its_path_and_outlives_it(folder, tmp_path, capfd, answer, refused):
    write_cases(tmp_path, 12, signal=3)
    write_encoder(tmp_path / "mine")
    inputs = {"A": {"params": PARAMS, "encoders": [{"name": "mine", "size": 28, "slices": 1}]}}
    trained(tmp_path, {"inputs": inputs, "steps": ["scale", "pca"], "classifiers": ["logistic"], "compare": []})
    capfd.readouterr()
    archive = read_archive(path := tmp_path / "out" / "model.ramodel")
    assert tmp_path.name not in json.dumps(archive.manifest) + archive.card
    moved = (tmp_path / "mine").rename(tmp_path / "moved")
    command = ["predict", "--model", path, "--image", tmp_path / "0.nrrd", "--mask", tmp_path / "mask.nrrd"]
    assert "Deep features" in [one["label"] for one in answer(*command)["contributions"]]
    archive.manifest["intake"]["inputs"]["A"]["encoders"][0]["name"] = str(moved)
    write_archive(path, archive)
    assert "by its path" in refused(*command)


def test_without_pytorch_a_protocols_network_is_left_out_with_a_warning(tmp_path, monkeypatch):
    monkeypatch.setattr(deep_inputs, "is_installed", lambda: False)
    write_cases(tmp_path, 12, signal=3)
    summary = trained(tmp_path, {"inputs": {"B": {"params": PARAMS}}, "network": NETWORK, "classifiers": ["logistic"]})
    assert list(summary["models"]) == ["radiomics"]
    assert any("network of 'B' was left out" in finding for finding in summary["findings"])


def test_a_network_that_learns_shuffled_labels_by_heart_scores_at_chance(tmp_path, monkeypatch):
    write_cases(tmp_path, 24, signal=0)
    protocol = {"inputs": {"B": {"params": PARAMS}}, "network": NETWORK | {"epochs": 12, "learning_rate": 0.01}}
    # Unaugmented, it learns noise by heart in a few epochs.
    monkeypatch.setattr(learning, "_augmented", lambda cutout, *_: learning.torch.tensor(cutout).float()[None, None])
    summary = trained(tmp_path, protocol | {"steps": ["scale"], "classifiers": ["logistic"], "compare": []})
    assert summary["cross_validation"]["auc"] < 0.75

    # The same features from the one network that has seen every label.
    in_fold = run.learn_features
    monkeypatch.setattr(run, "learn_features", lambda *given: replace(in_fold(*given), without={}))
    monkeypatch.delattr(learning, "learn")
    (tmp_path / "out").rename(tmp_path / "honest")
    leaky = trained(tmp_path, protocol | {"steps": ["scale"], "classifiers": ["logistic"], "compare": []})
    assert leaky["cross_validation"]["auc"] > 0.95


def test_a_network_that_is_stopped_and_resumed_ends_with_the_same_weights(tmp_path, monkeypatch):
    monkeypatch.setattr(learning, "CHECKPOINT_SECONDS", 0)
    cutouts, network = np.random.default_rng(0).normal(size=(4, 16, 16, 16)), Network(**NETWORK | {"epochs": 3})

    def learn(name, on_epoch):
        return learning.learn(cutouts, np.arange(4) % 2, network, 0, tmp_path / name, on_epoch).state_dict()

    def stop(epoch):
        raise InterruptedError

    with pytest.raises(InterruptedError):
        learn("stopped", stop)
    epochs = []
    resumed, whole = learn("stopped", epochs.append), learn("whole", lambda _: None)
    assert epochs == [2, 3]
    assert all(resumed[name].equal(whole[name]) for name in whole)


def test_zones_lie_where_their_names_say_at_any_zoom():
    def medians(radius):
        rows, columns = np.indices((5 * radius,) * 2) - 2.5 * radius
        distance, grid = np.hypot(rows, columns) / radius, pixel_grid(rows.shape)
        pixels = np.select([distance < 0.75, distance < 1, distance < 1.2, rows < 0], [10.0, 20, 30, 40], 50)
        params = Params.model_validate({"featureClass": {"firstorder": ["Median"]}})
        zones = Zones(names=["core", "wall", "rim", "above", "below"], params=params)
        roi = Volume(distance[None] < 1, grid).trimmed()
        return list(zone_features(Volume(pixels[None], grid), roi, zones, Params(), None).values())

    assert medians(30) == pytest.approx([10, 20, 30, 40, 50], abs=0.5)
    assert medians(90) == pytest.approx(medians(30), abs=0.5)
