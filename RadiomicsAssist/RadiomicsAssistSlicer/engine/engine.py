"""The worker's life: set-up, warm-up, cancelling and restarting. Plain Python."""

from collections.abc import Callable
from typing import Any

from RadiomicsAssistLib.worker.packages import Packages
from RadiomicsAssistSlicer.engine.client import WORKER_DIED, Client, Listener, Spawn
from RadiomicsAssistSlicer.engine.environment import Environment, Step

UPDATED = "RadiomicsAssist or Slicer has been updated and needs other packages. Set up the engine again."


class Engine:
    def __init__(self, environment: Environment, spawn: Spawn, on_change: Callable[[], None]) -> None:
        self.environment = environment
        self._on_change = on_change
        self._installer = Client(spawn, environment.install_command)
        self._worker = Client(spawn, environment.serve_command, on_death=lambda: self._fail(WORKER_DIED))
        self.is_setting_up = False
        # During a read of a reader study.
        self.is_locked = False
        # What the engine is doing for itself, and what last went wrong with it; both for display.
        self.activity = ""
        self.problem = UPDATED if environment.needs_other_packages else ""

    @property
    def is_ready(self) -> bool:
        return self.environment.core.is_ready

    @property
    def has_deep(self) -> bool:
        return self.environment.deep.is_ready

    def set_up(self) -> None:
        """Downloads the packages and compiles the kernels. The caller has the user's consent."""
        self._begin(self.environment.core, self.environment.core_steps())

    def set_up_deep(self, *, with_gpu: bool) -> None:
        """Downloads PyTorch and MONAI. The caller has the user's consent."""
        self._begin(self.environment.deep, self.environment.deep_steps(with_gpu=with_gpu))

    def _begin(self, packages: Packages, steps: list[Step]) -> None:
        def run(step: int) -> None:
            # pip cannot run twice in one process.
            self._installer.stop()
            if step == len(steps):
                return self._installed(packages)
            self._installer.request("install", steps[step], Listener(lambda _: run(step + 1), self._fail, self._report))

        if not packages.is_ready and not self.is_setting_up:
            self.is_setting_up, self.problem = True, ""
            self._report("Starting the set-up")
            run(0)

    def start(self) -> None:
        """Starts and warms the worker, if it is not running."""
        if not self._worker.is_running and not self.is_locked:
            self.problem = ""
            is_new = not self.environment.core.is_current
            self._worker.request("warm_up", {"filters": is_new}, Listener(self._warmed, self._fail, self._report))
            self._report("Preparing the engine after an update" if is_new and self.is_ready else "Starting the engine")

    def request(self, operation: str, arguments: dict[str, Any], listener: Listener) -> None:
        if self.is_locked:
            return listener.error("The engine is unavailable while a reader's package is open.")
        if not self.is_ready:
            return listener.error("The engine is not set up. Set it up at the top of the panel.")
        self.start()
        self._worker.request(operation, arguments, listener)

    def stop(self) -> None:
        """Ends every process at once. Each open request is told that it was cancelled."""
        self._installer.stop()
        self._worker.stop()
        self._fail("")

    def _installed(self, packages: Packages) -> None:
        """The core is ready only once its kernels are compiled. A running worker would not see new packages."""
        if packages == self.environment.deep:
            packages.mark_ready()
            self.is_setting_up = False
            self._worker.stop()
        self.start()

    def _warmed(self, _: None) -> None:
        if not self.is_ready:
            self.is_setting_up = False
        if not self.environment.core.is_current:
            self.environment.core.mark_ready()
        self._report("")

    def _fail(self, problem: str) -> None:
        if self.is_setting_up:
            # The next attempt replaces the worker's packages.
            self.is_setting_up = False
            self._installer.stop()
            self._worker.stop()
        self.problem = problem
        self._report("")

    def _report(self, activity: str) -> None:
        self.activity = activity
        self._on_change()
