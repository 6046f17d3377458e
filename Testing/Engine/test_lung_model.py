import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.images.phantom import LARGE_NODULE, SMALL_NODULE
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.models.archive import bundled_models, read_archive
from RadiomicsAssistLib.models.prediction import predict
from reference import case_of, nodules, padded, probability, sample_of


def test_nodules_keep_their_probability_and_range_when_padded_and_stored_in_another_axis_order(lung_model):
    def numbers(image, mask):
        prediction = predict(lung_model, case_of(read_image(image), read_roi(mask)), explained=False)
        return [prediction.probability, *prediction.range]

    random = np.random.default_rng(0)
    cases = nodules()
    assert len(cases) == 794
    for paths in sample_of(cases):
        order, flips = random.permutation(3).tolist(), (random.random(3) < 0.5).tolist()
        larger = padded(*map(sitk.ReadImage, paths), random)
        turned = [sitk.Flip(sitk.PermuteAxes(volume, order), flips) for volume in larger]
        assert numbers(*turned) == pytest.approx(numbers(*paths), abs=1e-9), paths[0]


def test_the_voxel_type_and_a_rounded_spacing_barely_move_the_probability(lung_model):
    for paths in nodules()[::8]:
        image, mask = map(sitk.ReadImage, paths)
        expected = probability(lung_model, image, mask)
        assert probability(lung_model, sitk.Cast(image, sitk.sitkFloat32), mask) == expected
        for volume in (image, mask):
            volume.SetSpacing([round(length, 5) for length in volume.GetSpacing()])
        assert probability(lung_model, image, mask) == pytest.approx(expected, abs=0.02), paths[0]


def test_the_phantoms_spiculated_nodule_is_called_malignant_and_its_small_one_benign(lung_model, phantom):
    image, labels = phantom
    calls = [
        predict(lung_model, case_of(image, labels.where(label))).predicted for label in (LARGE_NODULE, SMALL_NODULE)
    ]
    assert calls == ["malignant", "benign"]


def test_the_card_reports_the_validation_and_says_what_the_labels_are(lung_model):
    path = bundled_models()["lung-nodule-ct"]
    card, metrics = read_archive(path).card, lung_model.manifest.metrics
    assert card == path.with_suffix(".md").read_text(encoding="utf-8")
    assert "radiologists' ratings, not pathology" in card
    assert f"{metrics['auc']:.3f}" in card
    assert metrics["auc"] >= 0.94
    assert metrics["comparator_auc"] == pytest.approx(0.932, abs=0.002)
    assert b"LIDC" not in b"".join(read_archive(path).graphs.values())
