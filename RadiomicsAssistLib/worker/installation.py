"""Installing the engine's packages into a folder of their own, in a throwaway process of Slicer's Python."""

import io
import runpy
import shutil
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.worker.server import Report


class _PipOutput(io.StringIO):
    def __init__(self, report: Report) -> None:
        super().__init__()
        self._report = report

    def write(self, text: str) -> int:
        if text.strip().startswith(("Collecting", "Downloading", "Installing")):
            self._report(text.strip().partition(" (from")[0].partition(":")[0])
        return super().write(text)


def install(report: Report, folder: str, requirements: list[str], *, is_first_step: bool) -> None:
    """`requirements` may hold pip's options too."""
    if is_first_step:
        # Whatever is there was left by an interrupted set-up.
        shutil.rmtree(folder, ignore_errors=True)
    # pip runs in this process, so that it ends with it when the set-up is cancelled or Slicer quits.
    sys.argv = ["pip", "install", "--target", str(Path(folder)), "--only-binary", ":all:", "--no-input", "--no-user"]
    # Most of their modules are never imported, and compiling them all would double the time.
    sys.argv += ["--no-compile"]
    sys.argv += ["--progress-bar", "off", "--disable-pip-version-check", "--no-warn-conflicts", *requirements]
    output = _PipOutput(report)
    try:
        with redirect_stdout(output), redirect_stderr(output):
            runpy.run_module("pip", run_name="__main__")
    except SystemExit as ending:
        if ending.code:
            print(output.getvalue(), file=sys.stderr)
            errors = [line for line in output.getvalue().splitlines() if line.startswith("ERROR")]
            raise Refusal(
                f"The packages could not be installed. Check the network and the free disk space, then try again. "
                f"{' '.join(errors[-1:])}"
            ) from None
