"""The result of each segment, and whether it still holds. Plain Python: the scene is handed in."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistLib.reports import wording
from RadiomicsAssistSlicer.case_requests import CaseRequests
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.seals import change_from, seal_of
from RadiomicsAssistSlicer.selection import Inputs, Scene, SegmentKey, Selection, gather


class State(Enum):
    RUNNING = auto()
    CURRENT = auto()
    STALE = auto()
    FAILED = auto()


@dataclass(eq=False)
class Answer:
    """To a further question about a result. While it is awaited, it has neither a result nor a refusal."""

    question: dict[str, Any]
    result: Any = None
    refusal: str = ""


@dataclass(eq=False)
class Analysis:
    state: State
    # The stage when running, what changed when stale, the refusal when failed.
    message: str = ""
    inputs: Inputs | None = None
    prediction: Prediction | None = None
    # While it follows an edit: the result before that, to be shown dimmed.
    earlier: Prediction | None = None
    # The last for each operation.
    answers: dict[str, Answer] = field(default_factory=dict)
    # The result as a scene keeps it. One from a saved scene has no `inputs` until its seal fits.
    stored: dict[str, Any] | None = None


class Analyses:
    def __init__(self, engine: Engine, scene: Scene, on_change: Callable[[], None]) -> None:
        self._scene, self._on_change = scene, on_change
        self._requests = CaseRequests(engine, scene, on_change)
        self.selection = Selection()
        self.by_segment: dict[SegmentKey, Analysis] = {}

    @property
    def is_running(self) -> bool:
        return any(analysis.state is State.RUNNING for analysis in self.by_segment.values())

    @property
    def is_idle(self) -> bool:
        return self._requests.is_idle

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self.recheck()

    def analyze(self, key: SegmentKey, earlier: Prediction | None = None) -> None:
        analysis = self.by_segment[key] = Analysis(State.RUNNING, "Waiting for the engine", earlier=earlier)
        try:
            inputs = analysis.inputs = gather(self.selection, key, self._scene)
        except Refusal as refusal:
            return self._settle(analysis, State.FAILED, str(refusal))

        def receive(result: dict[str, Any]) -> None:
            analysis.prediction, margins = Prediction.from_json(result), self._requests.margins(inputs)
            analysis.stored = {"prediction": result, "margins": margins, "seal": seal_of(inputs, margins, self._scene)}
            self._settle(analysis, State.CURRENT)

        def progress(stage: str) -> None:
            if analysis.state is State.RUNNING:
                self._settle(analysis, State.RUNNING, stage)

        listener = Listener(receive, lambda refusal: self._settle(analysis, State.FAILED, refusal), progress)
        self._requests.send("predict", inputs, {}, lambda: self._is(State.RUNNING, key, analysis), listener)
        self._on_change()

    def follow(self, key: SegmentKey, *, may_begin: bool) -> bool:
        """Renews a stale result, or begins one, and says whether one is on its way.

        It waits for an idle engine, so that quick edits queue no work.
        """
        analysis = self.by_segment.get(key)
        if analysis and analysis.inputs and analysis.state is not State.STALE:
            return analysis.state is State.RUNNING and bool(analysis.earlier)
        if (not analysis or (analysis.stored and not analysis.inputs)) and not may_begin:
            return False
        try:
            rois = gather(self.selection, key, self._scene).rois.values()
        except Refusal:
            return False
        if self.is_idle and (analysis or all(roi.voxels.size for roi in rois)):
            self.analyze(key, (analysis.prediction or analysis.earlier) if analysis else None)
        return True

    def ask(self, key: SegmentKey, operation: str, **question: Any) -> Answer | None:
        """For a current result. It may be called at every redraw: a question is sent once, when the engine is idle."""
        analysis = self.by_segment.get(key)
        if not analysis or not analysis.inputs or analysis.state is not State.CURRENT:
            return None
        if (answer := analysis.answers.get(operation)) and answer.question == question:
            return answer
        asked = Answer(question)
        if self.is_idle:

            def holds() -> bool:
                if not (is_current := self._is(State.CURRENT, key, analysis)):
                    # An undo may make the result current again, and the question is then put anew.
                    del analysis.answers[operation]
                return is_current

            def set_to(name: str) -> Callable[[Any], None]:
                return lambda value: setattr(asked, name, value)

            analysis.answers[operation] = asked
            listener = Listener(set_to("result"), set_to("refusal"), lambda _: None)
            self._requests.send(operation, analysis.inputs, question, holds, listener)
            self._on_change()
        return asked

    def export(self, key: SegmentKey, operation: str, then: Callable[[str], None], **arguments: Any) -> None:
        """Has a current result written. `then` is told what was written, or why nothing was."""
        analysis = self.by_segment[key]
        assert analysis.inputs

        def holds() -> bool:
            if not (is_current := self._is(State.CURRENT, key, analysis)):
                then("The case changed during the export. Export it again.")
            return is_current

        listener = Listener(lambda paths: then(f"Wrote {' and '.join(paths)}"), then, lambda _: None)
        self._requests.send(operation, analysis.inputs, arguments, holds, listener)
        self._on_change()

    def restore(self, key: SegmentKey, stored: dict[str, Any]) -> None:
        analysis = Analysis(State.STALE, prediction=Prediction.from_json(stored["prediction"]), stored=stored)
        self.by_segment[key] = analysis
        self._recheck(key, analysis)
        self._on_change()

    def recheck(self) -> None:
        """Marks what no longer holds as stale, and as current again what an undo has restored."""
        for key, analysis in self.by_segment.items():
            self._recheck(key, analysis)
        self._on_change()

    def keep_only(self, is_wanted: Callable[[SegmentKey], bool]) -> None:
        self.by_segment = {key: analysis for key, analysis in self.by_segment.items() if is_wanted(key)}
        self._on_change()

    def _recheck(self, key: SegmentKey, analysis: Analysis) -> None:
        if not analysis.inputs and not analysis.stored:
            return
        try:
            change = self._change(analysis, gather(self.selection, key, self._scene))
        except Refusal as refusal:
            change = str(refusal)
        if change and not analysis.inputs and (saved := analysis.prediction):
            change += f" It was {wording.headline(saved)}, by {saved.model} {saved.model_version}."
        if change:
            analysis.state, analysis.message = State.STALE, change
        elif analysis.prediction:
            analysis.state, analysis.message = State.CURRENT, ""

    def _change(self, analysis: Analysis, now: Inputs) -> str:
        if analysis.inputs:
            return now.change_from(analysis.inputs)
        assert analysis.stored
        if not (change := change_from(analysis.stored["seal"], now, analysis.stored["margins"], self._scene)):
            analysis.inputs = now
        return change

    def _is(self, state: State, key: SegmentKey, analysis: Analysis) -> bool:
        """The scene is read again, so that even a change that nobody announced keeps an answer from showing."""
        if self.by_segment.get(key) is not analysis:
            return False
        self._recheck(key, analysis)
        return analysis.state is state

    def _settle(self, analysis: Analysis, state: State, message: str = "") -> None:
        analysis.state, analysis.message = state, message
        if state is not State.RUNNING:
            analysis.earlier = None
        self._on_change()
