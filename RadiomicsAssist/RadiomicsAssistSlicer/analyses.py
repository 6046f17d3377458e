"""The result of each segment, and whether it still holds. Plain Python: the scene is handed in."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path
from typing import Any, NamedTuple, Protocol

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.result import Prediction
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine


class SegmentKey(NamedTuple):
    segmentation_id: str
    segment_id: str


class Scene(Protocol):
    """Each method raises `Refusal` if what it is asked about is gone or unusable."""

    def image_state(self, image_id: str) -> Hashable:
        """Changes whenever the image's voxels or geometry do."""

    def image_spacing(self, image_id: str) -> tuple[float, ...]: ...

    def roi(self, key: SegmentKey, image_id: str) -> Volume:
        """The segment's voxels, placed in the image's own coordinates."""

    def image_around(self, image_id: str, roi: Volume, margin: int | None) -> Volume: ...


class State(Enum):
    RUNNING = auto()
    CURRENT = auto()
    STALE = auto()
    FAILED = auto()


@dataclass(frozen=True)
class Inputs:
    model: tuple[Path, int]  # The file and its time of change.
    image: tuple[str, Hashable]
    roi: Volume

    def change_from(self, earlier: Inputs) -> str:
        """What differs, or nothing."""
        if self.model != earlier.model:
            return "The model has changed."
        if self.image != earlier.image:
            return "The image has changed."
        return "" if self.roi.equals(earlier.roi) else "The outline has changed."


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
        self._margins: dict[Hashable, int | None] = {}
        self._model: Path | None = None
        self._image_id: str | None = None
        self.by_segment: dict[SegmentKey, Analysis] = {}

    @property
    def is_running(self) -> bool:
        return any(analysis.state is State.RUNNING for analysis in self.by_segment.values())

    def select(self, model: Path | None, image_id: str | None) -> None:
        self._model, self._image_id = model, image_id
        self.recheck()

    def analyze(self, key: SegmentKey) -> None:
        analysis = self.by_segment[key] = Analysis(State.RUNNING, "Waiting for the engine")
        try:
            inputs = analysis.inputs = self._inputs(key)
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

        def send(margin: int | None) -> None:
            self._margins[inputs.model, spacing] = margin
            ask("predict", receive, image=self._scene.image_around(inputs.image[0], inputs.roi, margin), roi=inputs.roi)

        def receive(result: dict[str, Any]) -> None:
            analysis.prediction = Prediction.from_json(result)
            self._settle(analysis, State.CURRENT)

        spacing = self._scene.image_spacing(inputs.image[0])
        if (inputs.model, spacing) in self._margins:
            send(self._margins[inputs.model, spacing])
        else:
            ask("margin", send, spacing=spacing)
        self._on_change()

    def recheck(self) -> None:
        """Marks what no longer holds as stale, and as current again what an undo has restored."""
        for key, analysis in self.by_segment.items():
            self._recheck(key, analysis)
        self._on_change()

    def keep_only(self, is_wanted: Callable[[SegmentKey], bool]) -> None:
        self.by_segment = {key: analysis for key, analysis in self.by_segment.items() if is_wanted(key)}
        self._on_change()

    def _inputs(self, key: SegmentKey) -> Inputs:
        if self._model is None or not self._model.is_file():
            raise Refusal("The model file is missing. Choose a model.")
        if self._image_id is None:
            raise Refusal("No image is chosen. Choose one.")
        model = self._model, self._model.stat().st_mtime_ns
        return Inputs(
            model, (self._image_id, self._scene.image_state(self._image_id)), self._scene.roi(key, self._image_id)
        )

    def _recheck(self, key: SegmentKey, analysis: Analysis) -> None:
        if analysis.inputs is None:
            return
        try:
            change = self._inputs(key).change_from(analysis.inputs)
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
