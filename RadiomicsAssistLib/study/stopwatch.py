"""The time that one read takes. Standard library only."""

from collections.abc import Callable


class Stopwatch:
    def __init__(self, monotonic: Callable[[], float], seconds: float = 0.0) -> None:
        self._monotonic, self._banked = monotonic, seconds
        self._started: float | None = None

    @property
    def is_running(self) -> bool:
        return self._started is not None

    @property
    def seconds(self) -> float:
        return self._banked + (0.0 if self._started is None else self._monotonic() - self._started)

    def start(self) -> None:
        self._banked, self._started = self.seconds, self._monotonic()

    def stop(self) -> None:
        self._banked, self._started = self.seconds, None
