"""Work in a process of its own, so that analyses go on meanwhile and cancelling one leaves the other. Plain Python."""

import re
from collections.abc import Callable
from typing import Any

from RadiomicsAssistSlicer.engine.client import Client, Listener


class LongWork:
    def __init__(self, client: Client, on_change: Callable[[], None]) -> None:
        self._client, self._on_change = client, on_change
        self._open_requests = 0
        # The stage while it runs; afterwards the result or the refusal.
        self.message = ""

    @property
    def is_running(self) -> bool:
        return self._open_requests > 0

    @property
    def progress(self) -> tuple[int, int]:
        """Done and total of the current stage; zeros where that is not known."""
        counts = re.search(r"(\d+) of (\d+)$", self.message)
        return (int(counts[1]), int(counts[2])) if counts else (0, 0)

    def start(self, operation: str, arguments: dict[str, Any], then: Callable[[Any], None]) -> None:
        def ended(message: str) -> None:
            self._open_requests -= 1
            self.say(message)

        def finished(result: Any) -> None:
            ended("")
            then(result)

        self._open_requests += 1
        self.say("")
        self._client.request(operation, arguments, Listener(finished, ended, self.say))

    def cancel(self) -> None:
        self._client.stop()

    def say(self, message: str) -> None:
        self.message = message
        self._on_change()
