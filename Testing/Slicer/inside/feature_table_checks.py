"""Extracting features in the panel."""

import csv

import numpy as np
import qt
import slicer

from driver import settle, wait_until


def extract_in_panel(driver):
    driver.ui.featuresBox.collapsed = False
    driver.press(driver.ui.extractButton)
    wait_until(lambda: not driver.logic.is_busy)
    return driver.logic.feature_table


def check_extracted_features_fill_a_table_and_export_as_the_command_line_gives_them(driver):
    driver.load_phantom()
    driver.segmentation.GetSegmentation().GetSegment(driver.small).SetName("=Small, é")
    image, mask = driver.scratch / "image.nrrd", driver.scratch / "lesions.seg.nrrd"
    assert slicer.util.exportNode(driver.image, str(image))
    assert slicer.util.exportNode(driver.segmentation, str(mask))
    # The first is sent a crop, and the second needs the whole image.
    for preset in ("ct", "mr"):
        driver.ui.paramsSelector.setCurrentIndex(driver.ui.paramsSelector.findData(preset))
        table = extract_in_panel(driver)
        assert (table.GetNumberOfRows(), table.GetNumberOfColumns()) == (14 + 12 * 93, 3), driver.ui.featuresLabel.text
        assert driver.ui.featureTable.visible
        assert driver.ui.exportButton.enabled
        driver.panel.features.export(driver.scratch / "features.csv")
        with (driver.scratch / "features.csv").open(encoding="utf-8") as file:
            large, small = csv.DictReader(file)
        assert (large.pop("segment"), small["segment"]) == ("Lesion 1", "'=Small, é")
        expected = driver.command_line(
            "extract", "--image", image, "--mask", mask, "--roi", "Lesion 1", "--params", preset
        )
        assert list(large) == list(expected["features"])
        assert np.allclose(list(map(float, large.values())), list(expected["features"].values()), rtol=1e-9)


def check_only_ticked_segments_are_extracted_and_a_refused_one_is_named(driver):
    driver.load_phantom()
    driver.press(driver.ui.newLesionButton)
    settle()
    driver.ui.segmentList.item(0).setCheckState(qt.Qt.Unchecked)
    driver.ui.paramsSelector.setCurrentIndex(driver.ui.paramsSelector.findData(""))
    table = extract_in_panel(driver)
    assert (table.GetNumberOfRows(), table.GetNumberOfColumns(), table.GetColumnName(1)) == (107, 2, "Lesion 2")
    assert "Lesion 3: The ROI is empty" in driver.ui.featuresLabel.text


def check_a_faulty_parameter_file_a_cancel_or_a_closed_scene_leaves_no_table(driver):
    driver.load_phantom()
    (path := driver.scratch / "faulty.yaml").write_text("setting: {binWdth: 5}")
    driver.panel.features.choose_params(path)
    assert extract_in_panel(driver) is None
    assert "binWdth: unknown key" in driver.ui.featuresLabel.text
    driver.ui.paramsSelector.setCurrentIndex(0)
    for interrupt in (driver.logic.cancel, slicer.mrmlScene.Clear):
        driver.press(driver.ui.extractButton)
        interrupt()
        driver.logic.call("warm_up")
        assert not slicer.util.getNodesByClass("vtkMRMLTableNode")
