"""What several files of checks expect of the phantom and the panel."""

from RadiomicsAssistLib.models.archive import bundled_models

LARGE_CENTRE, SMALL_CENTRE = (60, 8, 0.75), (-62, -20, 0.75)
MODEL = bundled_models()["lung-nodule-ct"]


def assert_stale(driver, segment_id, cause):
    # Before any event has been processed: "the moment it changes".
    assert driver.analysis(segment_id).state.name == "STALE"
    assert cause in driver.analysis(segment_id).message
    assert len(driver.outline_colors()) == sum(
        a.state.name == "CURRENT" for a in driver.logic.analyses.by_segment.values()
    )


def assert_refused(driver, segment_id, cause):
    analysis = driver.analyze(segment_id)
    assert analysis.prediction is None
    assert cause in driver.ui.statusLabel.text, driver.ui.statusLabel.text
    assert cause in driver.viewer.waterfall.notice
    assert (driver.viewer.waterfall.prediction, driver.labels(), driver.table()[-1][1:]) == (
        None,
        [],
        ["", "no result"],
    )
