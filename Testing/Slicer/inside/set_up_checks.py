"""From an empty engine folder, with Slicer's own Python and the package index."""

import importlib.metadata
import os
from pathlib import Path

import slicer

import RadiomicsAssistLib
from driver import wait_until, worker_ids

HOME = Path(os.environ["RADIOMICS_ASSIST_HOME"])


def installed_in_slicer():
    return sorted((package.name, package.version) for package in importlib.metadata.distributions())


def check_nothing_is_downloaded_or_started_before_consent(driver):
    driver.load_phantom()
    assert driver.ui.setUpBox.visible
    assert str(HOME) in driver.ui.setUpLabel.text
    assert not driver.ui.analyzeButton.enabled
    assert (worker_ids(), HOME.exists()) == ([], False)


def check_the_engine_is_the_one_that_came_with_the_module(driver):
    module, engine = Path(slicer.modules.radiomicsassist.path).parent, Path(RadiomicsAssistLib.__file__).parent
    assert engine.parent.resolve() in (module.resolve(), module.parent.resolve())
    assert str(engine.resolve() / "worker" / "launch.py") in driver.logic.engine.environment.serve_command


def check_a_cancelled_set_up_leaves_no_process_and_can_be_tried_again(driver):
    driver.press(driver.ui.setUpButton)
    wait_until(lambda: "Collecting" in driver.ui.statusLabel.text)
    started = worker_ids()
    assert started
    driver.press(driver.ui.cancelButton)
    wait_until(lambda: not any(Path(f"/proc/{pid}/cwd").exists() for pid in started), seconds=10)
    assert not driver.logic.engine.is_ready
    assert driver.ui.setUpButton.enabled


def check_one_click_sets_up_and_compiles_and_leaves_slicers_packages_alone(driver):
    before, stages = installed_in_slicer(), set()
    driver.logic.listeners.append(lambda: stages.add(driver.logic.engine.activity.split(" ")[0]))
    driver.press(driver.ui.setUpButton)
    wait_until(lambda: not driver.logic.engine.is_setting_up, seconds=500)
    assert not driver.ui.setUpBox.visible, driver.ui.statusLabel.text
    assert {"Collecting", "Installing", "Preparing"} <= stages
    assert installed_in_slicer() == before

    compiled = set(HOME.rglob("*.nbc"))
    driver.load_phantom()
    assert driver.probability(driver.small) < 0.2 < 0.8 < driver.probability(driver.large)
    driver.logic.extract(driver.image, driver.segmentation, [driver.large], "ct")
    wait_until(lambda: driver.logic.feature_table)
    assert set(HOME.rglob("*.nbc")) == compiled != set()


def check_after_an_update_the_kernels_are_prepared_again_unasked(driver):
    engine = driver.logic.engine
    (engine.environment.core.folder / "READY").write_text("an earlier version")
    driver.logic.cancel()
    assert "after an update" in engine.activity
    wait_until(lambda: not engine.activity)
    assert engine.environment.core.is_current


def check_without_pytorch_the_panel_offers_it_and_a_failed_install_leaves_the_rest_working(driver):
    driver.load_phantom()
    assert not driver.ui.deepBox.visible
    driver.press(driver.ui.outlineButton)
    os.environ["RADIOMICS_ASSIST_TORCH_INDEX"] = (driver.scratch / "empty index").as_uri()
    driver.press(driver.ui.installDeepButton)
    driver.idle()
    assert "could not be installed" in driver.ui.statusLabel.text, driver.ui.statusLabel.text
    assert driver.ui.installDeepButton.enabled
    assert driver.probability(driver.large) > 0.8
