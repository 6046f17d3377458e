"""The result of each segment, and whether it still holds. Plain Python: the scene is handed in."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.selection import Inputs, Scene, SegmentKey, Selection, gather


class State(Enum):
    RUNNING = auto()
    CURRENT = auto()
    STALE = auto()
    FAILED = auto()


@dataclass(eq=False)
class Analysis:
    state: State
    # The stage when running, what changed when stale, the refusal when failed.
    message: str = ""
    inputs: Inputs | None = None
    prediction: Prediction | None = None


class Analyses:
    def __init__(self, engine: Engine, scene: Scene, on_change: Callable[[], None]) -> None:
        self._engine, self._scene, self._on_change = engine, scene, on_change
        self._margins: dict[Hashable, dict[str, int | None]] = {}
        self.selection = Selection()
        self.by_segment: dict[SegmentKey, Analysis] = {}

    @property
    def is_running(self) -> bool:
        return any(analysis.state is State.RUNNING for analysis in self.by_segment.values())

    def select(self, selection: Selection) -> None:
        self.selection = selection
        self.recheck()

    def analyze(self, key: SegmentKey) -> None:
        analysis = self.by_segment[key] = Analysis(State.RUNNING, "Waiting for the engine")
        try:
            inputs = analysis.inputs = gather(self.selection, key, self._scene)
        except Refusal as refusal:
            return self._settle(analysis, State.FAILED, str(refusal))

        def ask(operation: str, then: Callable[[Any], None], **arguments: Any) -> None:
            def on_result(result: Any) -> None:
                # The scene is read again, so that even a change that nobody announced keeps an answer from showing.
                if self._is_awaited(key, analysis):
                    self._recheck(key, analysis)
                    self._on_change()
                if self._is_awaited(key, analysis):
                    then(result)

            def update(state: State) -> Callable[[str], None]:
                return lambda text: self._settle(analysis, state, text) if self._is_awaited(key, analysis) else None

            listener = Listener(on_result, update(State.FAILED), update(State.RUNNING))
            self._engine.request(operation, {"model": str(inputs.model[0]), **arguments}, listener)

        def send(margins: dict[str, int | None]) -> None:
            self._margins[geometry] = margins
            images = {
                name: self._scene.image_around(image_id, inputs.rois.get(name), margins[name])
                for name, (image_id, _) in inputs.images.items()
            }
            ask("predict", receive, images=images, rois=inputs.rois, carried=inputs.carried, clinical=inputs.clinical)

        def receive(result: dict[str, Any]) -> None:
            analysis.prediction = Prediction.from_json(result)
            self._settle(analysis, State.CURRENT)

        spacings = {name: self._scene.image_spacing(image_id) for name, (image_id, _) in inputs.images.items()}
        if (geometry := (inputs.model, *spacings.items())) in self._margins:
            send(self._margins[geometry])
        else:
            ask("margins", send, spacings=spacings)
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
        if analysis.inputs is None:
            return
        try:
            change = gather(self.selection, key, self._scene).change_from(analysis.inputs)
        except Refusal as refusal:
            change = str(refusal)
        if change:
            analysis.state, analysis.message = State.STALE, change
        elif analysis.prediction:
            analysis.state, analysis.message = State.CURRENT, ""

    def _is_awaited(self, key: SegmentKey, analysis: Analysis) -> bool:
        return self.by_segment.get(key) is analysis and analysis.state is State.RUNNING

    def _settle(self, analysis: Analysis, state: State, message: str = "") -> None:
        analysis.state, analysis.message = state, message
        self._on_change()
