import numpy as np
import pytest
from RadiomicsAssistLib.training.selection import distinct_columns
from RadiomicsAssistLib.training.soft_vote import Table, fit_members, fit_soft_vote
from RadiomicsAssistLib.training.validation import cross_validate
from sklearn.metrics import roc_auc_score

from RadiomicsAssistLib.models.ensemble import Ensemble, calibrated
from RadiomicsAssistLib.models.model import load_model
from RadiomicsAssistLib.training import lung_nodule
from RadiomicsAssistLib.training.background import group_means
from reference import data, nodules, probability, synthetic_table


def test_the_stored_graphs_give_the_probabilities_of_the_fitted_classifiers():
    table, unseen = synthetic_table(seed=1), synthetic_table(seed=2)
    vote, graphs = fit_soft_vote(table)
    columns, members = fit_members(table)
    rows = unseen.values[:, columns]
    mean_vote = sum(vote.weights[name] * member.predict_proba(rows)[:, 1] for name, member in members.items())
    ours = Ensemble(vote, graphs).probabilities(rows)
    assert ours == pytest.approx(calibrated(mean_vote, vote.slope, vote.intercept), abs=1e-5)
    assert roc_auc_score(unseen.outcomes, ours) > 0.8


def test_recognisable_patients_with_random_outcomes_give_a_chance_auc():
    noise = synthetic_table(seed=3, cases=150, signal=0)
    twins = Table(noise.features, noise.values.repeat(2, axis=0), noise.outcomes.repeat(2), np.arange(150).repeat(2))
    metrics = cross_validate(twins, repeats=1, comparator=twins.outcomes)
    assert metrics["auc"] == pytest.approx(0.5, abs=0.12)
    assert metrics["comparator_auc"] == 1


def test_the_background_keeps_the_mean_and_holds_no_case():
    values = np.random.default_rng(0).normal(size=(640, 5))
    background = group_means(values)
    assert background.shape == (32, 5)
    assert background.mean(axis=0) == pytest.approx(values.mean(axis=0))
    assert not np.isin(background, values).any()
    assert len(group_means(values[:19])) == 1


def test_of_features_that_repeat_each_other_the_familiar_one_is_kept():
    size, other = np.random.default_rng(0).random((2, 50))
    names = ["original_shape_Maximum3DDiameter", "original_shape_MeshVolume", "original_glcm_Id", "original_glcm_MCC"]
    assert distinct_columns(np.c_[size**2, size**3, other, np.ones(50)], names) == [1, 2]


def test_the_training_command_writes_a_model_that_predicts(tmp_path, monkeypatch):
    folder = data("lidc-nodules")
    header, *rows = (folder / "cases.csv").read_text().splitlines()
    rows = [row.replace("images/", f"{folder}/images/").replace("masks/", f"{folder}/masks/") for row in rows[::6]]
    (tmp_path / "cases.csv").write_text("\n".join([header, *rows]))
    monkeypatch.setattr(lung_nodule, "REPEATS", 1)
    card = lung_nodule.train(tmp_path / "cases.csv", tmp_path)
    assert f"{len(rows)} nodules" in card
    assert probability(load_model(tmp_path / "lung-nodule-ct.ramodel"), *nodules()[0]) > 0.5
