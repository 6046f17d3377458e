"""One piece of work for the engine that ends in new nodes: opening, registering or outlining. Plain Python."""

from collections.abc import Callable
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine


class Jobs:
    def __init__(self, engine: Engine, on_change: Callable[[], None]) -> None:
        self._engine, self._on_change = engine, on_change
        self._running: object = None
        # The stage while one runs; afterwards its outcome or its refusal.
        self.message = ""

    @property
    def is_running(self) -> bool:
        return self._running is not None

    def start(
        self, stage: str, operation: str, arguments: Callable[[], dict[str, Any]], then: Callable[[Any], str | None]
    ) -> None:
        """`then` may return what to tell the user, or start another job. Both functions may refuse."""
        ticket = self._running = object()

        def on_result(result: Any) -> None:
            if self._running is ticket:
                self.drop()
                try:
                    if outcome := then(result):
                        self.drop(outcome)
                except Refusal as refusal:
                    self.drop(str(refusal))

        def on_progress(text: str) -> None:
            if self._running is ticket:
                self.message = f"{text}…"
                self._on_change()

        on_progress(stage)
        listener = Listener(on_result, lambda text: self.drop(text) if self._running is ticket else None, on_progress)
        try:
            self._engine.request(operation, arguments(), listener)
        except Refusal as refusal:
            self.drop(str(refusal))

    def drop(self, message: str = "") -> None:
        """Whatever answer is still to come is ignored."""
        self._running, self.message = None, message
        self._on_change()
