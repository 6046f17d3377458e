"""All features of some segments, one after another. Plain Python: the scene is handed in."""

from collections.abc import Callable
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistSlicer.engine.client import CANCELLED, WORKER_DIED, Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.selection import Scene, SegmentKey


class ExtractionRun:
    """A segment that is refused does not stop the others. The outlines are those of the moment it starts."""

    def __init__(
        self,
        engine: Engine,
        scene: Scene,
        image_id: str,
        segments: dict[SegmentKey, str],
        params: str | None,
        on_change: Callable[[], None],
    ) -> None:
        self._engine, self._scene, self._image_id, self._params, self._on_change = (
            engine,
            scene,
            image_id,
            params,
            on_change,
        )
        self.is_running, self.total = True, len(segments)
        # Each segment's name with its features; None stands for an undefined value.
        self.results: list[tuple[str, dict[str, float | None]]] = []
        self.messages: list[str] = []
        try:
            self._image_state = scene.image_state(image_id)
            self._waiting = [(name, scene.roi(key, image_id)) for key, name in segments.items()]
        except Refusal as refusal:
            self.abandon(str(refusal))
        else:
            spacings = {"image": scene.image_spacing(image_id)}
            self._ask("margins", lambda margins: self._next(margins["image"]), self.abandon, spacings=spacings)

    def abandon(self, reason: str) -> None:
        self.is_running, self.results, self.messages = False, [], [reason]
        self._on_change()

    def _ask(
        self, operation: str, then: Callable[[Any], None], otherwise: Callable[[str], None], **arguments: Any
    ) -> None:
        def on_result(result: Any) -> None:
            if self.is_running:
                then(result)

        def on_error(message: str) -> None:
            if self.is_running:
                (self.abandon if message in (CANCELLED, WORKER_DIED) else otherwise)(message)

        self._engine.request(
            operation, {"params": self._params, **arguments}, Listener(on_result, on_error, lambda _: None)
        )

    def _next(self, margin: int | None) -> None:
        try:
            if self._scene.image_state(self._image_id) != self._image_state:
                raise Refusal("The image changed during the extraction. Extract again.")
        except Refusal as refusal:
            return self.abandon(str(refusal))
        if not self._waiting:
            self.is_running = False
            return self._on_change()
        name, roi = self._waiting.pop(0)

        def receive(result: dict[str, Any]) -> None:
            self.results.append((name, result["features"]))
            note(*result["warnings"])

        def note(*messages: str) -> None:
            self.messages += [f"{name}: {message}" for message in messages]
            self._next(margin)

        self._ask("extract", receive, note, image=self._scene.image_around(self._image_id, roi, margin), roi=roi)
        self._on_change()
