import sys
from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from piped_process import EventLoop
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, SMALL_NODULE
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.models.archive import bundled_models
from RadiomicsAssistLib.models.prediction import predict
from RadiomicsAssistSlicer.analyses import Analyses, State
from RadiomicsAssistSlicer.engine.client import CANCELLED, WORKER_DIED, Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.engine.environment import Environment
from RadiomicsAssistSlicer.selection import SegmentKey, Selection
from reference import as_sent, assert_same_features, case_of, nodules, padded, pyradiomics_features

MODEL = bundled_models()["lung-nodule-ct"]
LARGE, SMALL = SegmentKey("outlines", "large"), SegmentKey("outlines", "small")


class ArrayScene:
    """The phantom as plain arrays."""

    def __init__(self, image, labels):
        self.image, self.edits = image, 0
        self.rois = {LARGE: labels.where(LARGE_NODULE), SMALL: labels.where(SMALL_NODULE)}

    def image_state(self, image_id):
        return self.edits

    def image_spacing(self, image_id):
        return self.image.grid.spacing

    def roi(self, key, image_id):
        return self.rois[key]

    def image_around(self, image_id, roi, margin):
        return as_sent(self.image.cropped(roi.box.grown(margin)))

    def source_image(self, key):
        return None


@pytest.fixture(scope="module")
def loop():
    return EventLoop()


@pytest.fixture(scope="module")
def engine(loop):
    engine = Engine(Environment(sys.executable, home=None), loop.spawn, lambda: None)
    yield engine
    engine.stop()


@pytest.fixture
def scene(phantom):
    return ArrayScene(*phantom)


@pytest.fixture
def analyses(engine, scene):
    analyses = Analyses(engine, scene, lambda: None)
    analyses.select(Selection(MODEL, {"image": "node"}))
    return analyses


@pytest.fixture
def call(loop, engine):
    def run(operation, **arguments):
        answers = []
        engine.request(operation, arguments, Listener(answers.append, answers.append, lambda _: None))
        loop.run_until(lambda: answers)
        return answers[0]

    return run


@pytest.fixture
def drain(call, analyses, loop):
    def run():
        loop.run_until(lambda: not analyses.is_running)
        call("warm_up")

    return run


def test_each_segment_gets_the_result_of_the_whole_image_from_a_small_crop(analyses, scene, drain, loop, lung_model):
    drain()
    sent_before = loop.processes[-1].bytes_sent
    analyses.analyze(LARGE)
    analyses.analyze(SMALL)
    drain()
    for key in (LARGE, SMALL):
        assert analyses.by_segment[key].prediction == predict(lung_model, case_of(scene.image, scene.rois[key]))
    assert loop.processes[-1].bytes_sent - sent_before < scene.image.voxels.nbytes / 100


@pytest.mark.parametrize("interpolator", ["sitkLinear", "sitkBSpline"])
@pytest.mark.parametrize(
    "filters", [{}, {"Wavelet": {}, "LoG": {"sigma": [2.0]}, "Square": {}}], ids=["plain", "filtered"]
)
def test_a_crop_keeps_pyradiomics_resampling_grid(call, interpolator, filters):
    random = np.random.default_rng(0)
    params = {
        "setting": {"resampledPixelSpacing": [1, 1, 1], "interpolator": interpolator},
        "imageType": filters or {"Original": {}},
    }
    for paths in nodules()[:: 100 if filters else 30]:
        image, mask = padded(*padded(*map(sitk.ReadImage, paths), random), random)
        roi = read_roi(mask)
        crop = read_image(image).cropped(
            roi.box.grown(call("margins", params=params, spacings={"image": roi.grid.spacing})["image"])
        )
        assert crop.voxels.size < image.GetNumberOfPixels() or interpolator == "sitkBSpline" or filters
        features = call("extract", image=as_sent(crop), roi=roi.detached(), params=params)["features"]
        assert_same_features(features, pyradiomics_features(image, mask, params), paths[0].name)


def test_only_the_changed_segment_goes_stale_and_an_undo_restores_it(analyses, scene, drain):
    analyses.analyze(LARGE)
    analyses.analyze(SMALL)
    drain()
    original = scene.rois[LARGE]
    scene.rois[LARGE] = replace(original, voxels=original.voxels[1:])
    analyses.recheck()
    assert [analysis.state for analysis in analyses.by_segment.values()] == [State.STALE, State.CURRENT]
    scene.rois[LARGE] = original
    analyses.recheck()
    assert analyses.by_segment[LARGE].state is State.CURRENT


def test_an_answer_for_an_image_that_has_since_changed_is_never_shown(analyses, scene, drain):
    analyses.analyze(SMALL)
    drain()
    analyses.analyze(LARGE)
    scene.edits += 1
    drain()
    analysis = analyses.by_segment[LARGE]
    assert (analysis.state, analysis.message, analysis.prediction) == (State.STALE, "The image has changed.", None)


def test_a_late_answer_never_stands_in_for_a_newer_request(engine, scene, call, lung_model):
    shown = []
    analyses = Analyses(engine, scene, lambda: shown.extend(a.prediction for a in analyses.by_segment.values()))
    analyses.select(Selection(MODEL, {"image": "node"}))
    analyses.analyze(LARGE)
    call("warm_up")
    scene.rois[LARGE] = scene.rois[SMALL]
    analyses.analyze(LARGE)
    call("warm_up")
    expected = predict(lung_model, case_of(scene.image, scene.rois[SMALL]))
    assert {prediction.probability for prediction in shown if prediction} == {expected.probability}


@pytest.mark.parametrize("message", [WORKER_DIED, CANCELLED])
def test_after_a_death_or_a_cancel_the_next_analysis_works(analyses, engine, drain, loop, message):
    analyses.analyze(LARGE)
    engine.stop() if message == CANCELLED else loop.processes[-1].popen.kill()
    drain()
    assert (analyses.by_segment[LARGE].state, analyses.by_segment[LARGE].message) == (State.FAILED, message)
    analyses.analyze(LARGE)
    drain()
    assert analyses.by_segment[LARGE].state is State.CURRENT
    assert not engine.problem


def test_a_damaged_model_is_a_message_and_the_worker_lives_on(analyses, drain, loop, tmp_path):
    drain()
    (path := tmp_path / "cut.ramodel").write_bytes(MODEL.read_bytes()[:5000])
    started = len(loop.processes)
    analyses.select(Selection(path, {"image": "node"}))
    analyses.analyze(LARGE)
    drain()
    assert "cut.ramodel is damaged" in analyses.by_segment[LARGE].message
    assert len(loop.processes) == started


def test_a_busy_worker_ends_when_its_pipe_closes(tmp_path, nodule, save):
    loop, stages = EventLoop(), []
    files = f"{save(nodule[0], 'i.nrrd')},{save(nodule[1], 'm.nrrd')}"
    (tmp_path / "cases.csv").write_text("case_id,image,mask\n" + "\n".join(f"{n},{files}" for n in range(4000)))
    arguments = {"model": str(MODEL), "cases": str(tmp_path / "cases.csv"), "out": str(tmp_path / "o.csv")}
    engine = Engine(Environment(sys.executable, home=None), loop.spawn, lambda: None)
    engine.request("predict_cases", arguments, Listener(stages.append, stages.append, stages.append))
    loop.run_until(lambda: "3 of 4000 cases" in stages)
    loop.processes[0].popen.stdin.close()
    assert loop.processes[0].popen.wait(timeout=20) == 0
    assert not (tmp_path / "o.csv").exists()
