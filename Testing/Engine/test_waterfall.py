import re

import numpy as np
import pytest

from RadiomicsAssistLib import extract_features
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.images.phantom import LARGE_NODULE
from RadiomicsAssistLib.models.prediction import predict
from RadiomicsAssistLib.reports import colors, wording
from RadiomicsAssistLib.reports.waterfall import axis_ticks, waterfall_rows
from reference import case_of


@pytest.mark.parametrize("most_bars", [2, 10, 500])
def test_the_bars_lead_without_a_gap_from_the_baseline_to_the_probability(lung_model, phantom, most_bars):
    prediction = predict(lung_model, case_of(phantom[0], phantom[1].where(LARGE_NODULE)))
    rows = waterfall_rows(prediction, most_bars)
    assert len(rows) == 2 + min(most_bars, len(prediction.contributions))
    assert [row.start for row in rows] == pytest.approx([prediction.baseline, *(row.end for row in rows[:-1])])
    assert rows[-1].end == prediction.probability
    ticks = axis_ticks(rows, prediction.threshold)
    assert all(ticks[0] <= row.end <= ticks[-1] for row in rows)


def test_every_feature_has_its_own_plain_name_and_a_meaning(nodule):
    described = [catalog.describe(name, "HU") for name in extract_features(*nodule)]
    assert len({feature.label for feature in described}) == 107
    assert not any(re.search("[a-z][A-Z]|[_{]", f"{feature.label} {feature.unit}") for feature in described)
    assert all(feature.meaning.endswith(".") for feature in described)


def test_no_probability_reads_as_certain():
    assert [wording.percent(p) for p in (0, 0.0004, 0.366, 0.9996)] == ["<0.1%", "<0.1%", "36.6%", ">99.9%"]


def test_the_colour_scale_stays_distinct_without_the_red_green_channel():
    def lightness_and_blueness(probability):
        red, green, blue = colors.probability_color(probability, threshold=0.37)
        return np.array([0.3 * red + 0.6 * green + 0.1 * blue, blue - (red + green) / 2])

    low, middle, high = map(lightness_and_blueness, (0.02, 0.37, 0.98))
    assert min(np.linalg.norm(a - b) for a, b in [(low, middle), (middle, high), (low, high)]) > 0.3
