"""The engine and the analyses, joined to Slicer's scene. It needs no window."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import qt
import slicer
from slicer.util import VTKObservationMixin

from RadiomicsAssistLib.cohorts.summary import RunSummary
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistSlicer.analyses import Analyses
from RadiomicsAssistSlicer.engine.client import Client, Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.engine.environment import Environment
from RadiomicsAssistSlicer.engine.qt_process import QtProcess
from RadiomicsAssistSlicer.extractions import ExtractionRun
from RadiomicsAssistSlicer.jobs import Jobs
from RadiomicsAssistSlicer.long_work import LongWork
from RadiomicsAssistSlicer.preparation import Preparation
from RadiomicsAssistSlicer.scene.feature_table import add_feature_table
from RadiomicsAssistSlicer.scene.voxels import SceneVoxels, segment_name, segment_of
from RadiomicsAssistSlicer.scene.watcher import NodeWatcher
from RadiomicsAssistSlicer.selection import WHOLE_CASE, SegmentKey, Selection
from RadiomicsAssistSlicer.training import Training
from RadiomicsAssistSlicer.worklist import Worklist


class RadiomicsAssistLogic(VTKObservationMixin):
    def __init__(self) -> None:
        super().__init__()
        # Called after any change to the engine's state or to an analysis.
        self.listeners: list[Callable[[], None]] = []
        self.scene = SceneVoxels()
        self.engine = Engine(Environment.in_slicer(), QtProcess, self._notify)
        self.analyses = Analyses(self.engine, self.scene, self._notify)
        self._watcher = NodeWatcher(self._scene_changed)
        self.jobs = Jobs(self.engine, self._notify)
        self.preparation = Preparation(self.jobs, self.scene)
        command = self.engine.environment.serve_command
        self.training = Training(Client(QtProcess, command), self._notify)
        self.coordination = LongWork(Client(QtProcess, command), self._notify)
        self.worklist = Worklist(self.engine, Client(QtProcess, command), self._notify)
        self._is_active = True
        self.extraction: ExtractionRun | None = None
        self._table: Any = None
        self.addObserver(slicer.mrmlScene, slicer.mrmlScene.StartCloseEvent, self._scene_closing)
        self.addObserver(slicer.mrmlScene, slicer.mrmlScene.NodeRemovedEvent, self._scene_changed)

    def analyze(self, key: SegmentKey) -> None:
        """Starts an analysis of what `analyses.select` was given. It appears in `analyses.by_segment`."""
        for node_id in [key.segmentation_id] * (key != WHOLE_CASE) + list(self.analyses.selection.outlines.values()):
            # Imported surfaces and contours have no voxels yet.
            slicer.mrmlScene.GetNodeByID(node_id).CreateBinaryLabelmapRepresentation()
        self.analyses.analyze(key)

    def extract(self, image: Any, segmentation: Any, segment_ids: list[str], params: str | None) -> None:
        """Starts to extract all features of these segments. They end up in `feature_table`."""
        segmentation.CreateBinaryLabelmapRepresentation()
        keys = [SegmentKey(segmentation.GetID(), segment_id) for segment_id in segment_ids]
        names, title = {key: segment_of(key).GetName() for key in keys}, f"{segmentation.GetName()} features"

        def changed() -> None:
            if (run := self.extraction) and not run.is_running and run.results:
                self._table = add_feature_table(title, run.results)
            self._notify()

        self.extraction = self._table = None
        self.extraction = ExtractionRun(self.engine, self.scene, image.GetID() if image else "", names, params, changed)
        self._notify()

    @property
    def feature_table(self) -> Any:
        """The table node of the last extraction, while it is in the scene."""
        return self._table if self._table and slicer.mrmlScene.IsNodePresent(self._table) else None

    @property
    def is_busy(self) -> bool:
        return (
            not self.analyses.is_idle
            or self.jobs.is_running
            or self.engine.is_setting_up
            or bool(self.extraction and self.extraction.is_running)
        )

    def cancel(self) -> None:
        self.engine.stop()
        if self.engine.is_ready:
            self.engine.start()

    def set_active(self, is_active: bool) -> None:
        """While inactive the scene is not watched, so other modules pay nothing. Results are checked on return."""
        self._is_active = is_active
        self._scene_changed()

    def set_up_and_wait(self, report: Callable[[str], None]) -> None:
        self.engine.set_up()
        reported = ""
        while self.engine.is_setting_up:
            if self.engine.activity != reported:
                report(reported := self.engine.activity)
            _wait_for_event()
        if not self.engine.is_ready:
            raise Refusal(self.engine.problem)

    def predict_cases(self, model: str, cases: Path, out: Path, **options: Any) -> RunSummary:
        """Blocks until the table is written. The worker reads the files itself, so the scene is left alone."""
        arguments = {"model": model, "cases": str(cases.absolute()), "out": str(out.absolute()), **options}
        return RunSummary(**self.call("predict_cases", **arguments))

    def call(self, operation: str, **arguments: Any) -> Any:
        """An operation of the worker, waited for. For scripts; the panel never waits."""
        results: list[Any] = []
        errors: list[str] = []
        self.engine.request(operation, arguments, Listener(results.append, errors.append, lambda _: None))
        while not results and not errors:
            _wait_for_event()
        if errors:
            raise Refusal(errors[0])
        return results[0]

    def cleanup(self) -> None:
        self.removeObservers()
        self.listeners.clear()
        self.set_active(False)
        self.training.cancel()
        self.coordination.cancel()
        self.worklist.close()
        self.engine.stop()

    def _scene_closing(self, *_: Any) -> None:
        if self.extraction:
            self.extraction.abandon("")
        self.extraction = self._table = None
        self.jobs.drop()
        self.analyses.selection = Selection()
        self.analyses.keep_only(lambda key: False)

    def _scene_changed(self, *_: Any) -> None:
        if self.analyses.by_segment:
            self.analyses.keep_only(lambda key: segment_name(key) is not None)
            if self._is_active:
                self.analyses.recheck()
        self._notify()

    def _notify(self) -> None:
        analyzed = [key.segmentation_id for key in self.analyses.by_segment]
        chosen = [*self.analyses.selection.images.values(), *self.analyses.selection.outlines.values()]
        self._watcher.watch([*chosen, *analyzed] if self._is_active and analyzed else [])
        for listener in self.listeners:
            listener()


def _wait_for_event() -> None:
    slicer.app.processEvents(qt.QEventLoop.WaitForMoreEvents)
