"""Requests to one worker process, answered through callbacks. Plain Python: the process is handed in."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import count
from typing import Any, Protocol

from RadiomicsAssistLib.worker.protocol import Decoder, encode

WORKER_DIED = "The engine stopped unexpectedly. Try again, and it will restart. Slicer's log has the details."
CANCELLED = "Cancelled."


class Process(Protocol):
    def write(self, pieces: Iterator[bytes]) -> None:
        """Sends them in order after earlier ones, without waiting."""

    def kill(self) -> None:
        """Ends the process. It calls back no more after this."""


# Starts a command, given what to call with its output and what to call when it ends by itself.
Spawn = Callable[[list[str], Callable[[bytes], None], Callable[[], None]], Process]


@dataclass(frozen=True)
class Listener:
    """Exactly one of `result` and `error` is called, once."""

    result: Callable[[Any], None]
    error: Callable[[str], None]
    progress: Callable[[str], None]


class Client:
    """The worker starts with the first request, stays warm, and starts again with the next request if it has ended."""

    def __init__(self, spawn: Spawn, command: list[str], on_death: Callable[[], None] = lambda: None) -> None:
        self._spawn, self._command, self._on_death = spawn, command, on_death
        self._process: Process | None = None
        self._listeners: dict[int, Listener] = {}
        self._ids = count()
        self._decoder = Decoder()

    @property
    def is_running(self) -> bool:
        return self._process is not None

    def request(self, operation: str, arguments: dict[str, Any], listener: Listener) -> None:
        self._listeners[number := next(self._ids)] = listener
        process = self._process = self._process or self._spawn(self._command, self._read, self._died)
        process.write(encode({"id": number, "operation": operation, "arguments": arguments}))

    def stop(self, reason: str = CANCELLED) -> None:
        process, listeners = self._process, self._listeners
        self._process, self._listeners, self._decoder = None, {}, Decoder()
        if process:
            process.kill()
        for listener in listeners.values():
            listener.error(reason)

    def _died(self) -> None:
        self.stop(WORKER_DIED)
        self._on_death()

    def _read(self, data: bytes) -> None:
        for reply in self._decoder.feed(data):
            if reply["id"] not in self._listeners:
                continue
            if "progress" in reply:
                self._listeners[reply["id"]].progress(reply["progress"])
            elif "error" in reply:
                self._listeners.pop(reply["id"]).error(reply["error"])
            else:
                self._listeners.pop(reply["id"]).result(reply["result"])
