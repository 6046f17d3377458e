"""A training run in a process of its own. Plain Python."""

import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

from RadiomicsAssistSlicer.engine.client import Client, Listener


class Training:
    def __init__(self, client: Client, on_change: Callable[[], None]) -> None:
        self._client, self._on_change = client, on_change
        self.is_running = False
        # The stage while it runs; afterwards the result or the refusal.
        self.message = ""
        # Of the last run, if that finished.
        self.folder: Path | None = None

    @property
    def progress(self) -> tuple[int, int]:
        """Done and total of the current stage; zeros where that is not known."""
        counts = re.search(r"(\d+) of (\d+)$", self.message)
        return (int(counts[1]), int(counts[2])) if counts else (0, 0)

    def start(self, protocol: str, overrides: dict[str, Any], source: dict[str, Any], out: Path) -> None:
        def finished(result: dict[str, list[str]]) -> None:
            self.folder = out
            self._ended("\n".join([*result["lines"], *(f"\n{finding}" for finding in result["findings"])]))

        self.is_running, self.folder = True, None
        self._show("Reading the cohort")
        arguments = {"protocol": protocol, "overrides": overrides, "source": source, "out": str(out)}
        self._client.request("train", arguments, Listener(finished, self._ended, self._show))

    def cancel(self) -> None:
        self._client.stop()

    def _ended(self, message: str) -> None:
        self.is_running = False
        # It has no more to do, and holds the whole cohort in memory.
        self._client.stop()
        self._show(message)

    def _show(self, message: str) -> None:
        self.message = message
        self._on_change()
