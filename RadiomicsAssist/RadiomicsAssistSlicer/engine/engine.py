"""The worker's life: set-up, warm-up, cancelling and restarting. Plain Python."""

from collections.abc import Callable
from typing import Any

from RadiomicsAssistSlicer.engine.client import WORKER_DIED, Client, Listener, Spawn
from RadiomicsAssistSlicer.engine.environment import Environment


class Engine:
    def __init__(self, environment: Environment, spawn: Spawn, on_change: Callable[[], None]) -> None:
        self.environment = environment
        self._on_change = on_change
        self._installer = Client(spawn, environment.install_command)
        self._worker = Client(spawn, environment.serve_command, on_death=lambda: self._fail(WORKER_DIED))
        self.is_setting_up = False
        # What the engine is doing for itself, and what last went wrong with it; both for display.
        self.activity = ""
        self.problem = ""

    @property
    def is_ready(self) -> bool:
        return self.environment.is_ready

    def set_up(self) -> None:
        """Downloads the packages and compiles the kernels. The caller has the user's consent."""
        if self.is_ready or self.is_setting_up:
            return
        self.is_setting_up, self.problem = True, ""
        self._report("Starting the set-up")
        arguments = {"folder": str(self.environment.packages), "requirements": self.environment.requirements}
        self._installer.request("install", arguments, Listener(self._installed, self._fail, self._report))

    def start(self) -> None:
        """Starts and warms the worker, if it is not running."""
        if not self._worker.is_running:
            self.problem = ""
            self._worker.request(
                "warm_up", {"filters": self.is_setting_up}, Listener(self._warmed, self._fail, self._report)
            )
            self._report("Starting the engine")

    def request(self, operation: str, arguments: dict[str, Any], listener: Listener) -> None:
        if not self.is_ready:
            return listener.error("The engine is not set up. Set it up at the top of the panel.")
        self.start()
        self._worker.request(operation, arguments, listener)

    def stop(self) -> None:
        """Ends every process at once. Each open request is told that it was cancelled."""
        self._installer.stop()
        self._worker.stop()
        self._fail("")

    def _installed(self, _: None) -> None:
        self._installer.stop()
        self.start()

    def _warmed(self, _: None) -> None:
        if self.is_setting_up:
            self.environment.mark_ready()
        self.is_setting_up = False
        self._report("")

    def _fail(self, problem: str) -> None:
        if self.is_setting_up:
            # pip cannot run twice in one process, and the next attempt replaces the worker's packages.
            self.is_setting_up = False
            self._installer.stop()
            self._worker.stop()
        self.problem = problem
        self._report("")

    def _report(self, activity: str) -> None:
        self.activity = activity
        self._on_change()
