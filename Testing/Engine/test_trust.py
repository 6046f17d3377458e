"""The probability's range, and the check that a case resembles the training cases."""

from dataclasses import asdict, replace

import numpy as np
import pytest

from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.cases.variation import shaved
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, SMALL_NODULE
from RadiomicsAssistLib.images.scan import HU, Facts, Scan
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models.prediction import predict
from RadiomicsAssistLib.models.resemblance import departures
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistLib.training.domain_fitting import Example, fit_domain
from reference import case_of


@pytest.fixture(scope="module")
def prediction(lung_model, phantom):
    return predict(lung_model, case_of(phantom[0], phantom[1].where(SMALL_NODULE)), explained=False)


def test_the_range_holds_the_probability_and_mirrors_the_other_classes(prediction):
    low, high = prediction.range
    assert low < prediction.probability < high
    assert prediction.ranges["benign"] == pytest.approx([1 - high, 1 - low])
    assert (prediction.range_sources, prediction.unusual) == (["classifiers", "outline"], [])


@pytest.mark.parametrize(
    ("limits", "words"),
    [([0.204, 0.451], "20 to 46%, a close call"), ([0.001, 0.004], "<1%"), ([0.9, 0.999], "90 to >99%")],
)
def test_the_range_is_rounded_outwards_and_says_when_it_spans_the_threshold(prediction, limits, words):
    assert wording.reliability(replace(prediction, ranges={"malignant": limits})) == [f"Range {words}"]


def test_a_stored_prediction_without_the_later_fields_claims_no_range_and_no_check(prediction):
    stored = Prediction.from_json(dict(list(asdict(prediction).items())[:9]))
    assert (stored.probability, wording.reliability(stored)) == (prediction.probability, [])
    assert "cannot tell" in wording.reliability_meaning(stored)[0]


@pytest.mark.parametrize(("width", "lost"), [(8, 1), (60, 3)])
def test_an_outline_is_shaved_by_a_voxel_or_a_twentieth_along_its_finest_axis(width, lost):
    roi = Volume(np.ones((4, width, 5), bool), Grid((4, width, 5), (2, 0.5, 1)))
    assert shaved(roi).trimmed().voxels.shape == (4, width - lost, 5)


def changed(phantom, values=lambda voxels: voxels, spacing=(1.5, 0.9, 0.9)):
    """The large nodule, declared to be CT."""
    image, labels = phantom
    grid, roi = replace(image.grid, spacing=spacing), labels.where(LARGE_NODULE)
    scan = Scan(Volume(values(image.cropped(roi.box).voxels), grid, roi.start), Facts("CT", HU))
    return Case({"image": scan}, {"image": replace(roi, grid=grid)})


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"values": lambda voxels: voxels + 1024}, "10th intensity percentile is [0-9]+ HU"),
        ({"values": lambda voxels: voxels // 8 - 800}, "90th intensity percentile is -79. HU"),
        ({"spacing": (3.3, 4, 4)}, "pixel size is 3.3 mm, and nearly all training cases had 0.5 to 0.89. mm"),
        ({"spacing": (5, 2.2, 2.2), "values": lambda voxels: voxels * 9}, "features are far"),
        ({"spacing": (9, 2.4, 2.4)}, "size is [0-9,]+ mm³"),
    ],
)
def test_a_case_far_outside_gets_the_reason_and_no_probability(lung_model, phantom, change, reason):
    with pytest.raises(Refusal, match=reason):
        predict(lung_model, changed(phantom, **change))


def test_a_case_a_little_outside_gets_a_probability_and_a_warning(lung_model, phantom):
    result = predict(lung_model, changed(phantom, spacing=(5, 0.9, 0.9)), explained=False)
    assert result.unusual[0].startswith("The slice spacing is 5 mm")
    assert result.warnings == result.unusual
    assert "Unusual for this model" in wording.summary(result)


@pytest.mark.parametrize("cases", [20, 300])
def test_held_out_cases_with_long_tails_pass_and_those_in_another_unit_do_not(cases):
    random = np.random.default_rng(0)
    rows = np.exp(0.6 * random.normal(size=(cases + 500, 1)) + 0.4 * random.normal(size=(cases + 500, 10)))
    examples = [Example({}, dict(zip("abcdefghij", row, strict=True))) for row in rows.tolist()]
    domain = fit_domain(examples[:cases], {})

    def share_refused(factor):
        held_out = ({name: factor * value for name, value in one.features.items()} for one in examples[cases:])
        return np.mean([any(found.is_far for found in departures(domain, {}, one, {})) for one in held_out])

    assert share_refused(1) <= 0.02
    assert share_refused(100) >= 0.95
