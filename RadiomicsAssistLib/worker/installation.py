"""Installing the engine's packages into a folder of their own, in a throwaway process of Slicer's Python."""

import io
import re
import runpy
import shutil
import sys
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import writing_into
from RadiomicsAssistLib.worker.server import Report

# On Linux CUDA comes as packages of its own; on Windows it is inside a wheel such as torch-2.7.0+cu128.
_FETCHES_CUDA = re.compile(r"Collecting (nvidia|cuda)[-_]|Downloading \S*(\+|%2B)cu\d")


class _PipOutput(io.StringIO):
    def __init__(self, report: Report, *, with_gpu: bool) -> None:
        super().__init__()
        self._report, self._with_gpu = report, with_gpu
        self.met_cuda = False

    def write(self, text: str) -> int:
        # pip announces a package before it fetches it. Its own settings can add any index to the one we name.
        if not self._with_gpu and not self.met_cuda and _FETCHES_CUDA.search(text):
            self.met_cuda = True
            sys.exit(1)
        if text.strip().startswith(("Collecting", "Downloading", "Installing")):
            self._report(text.strip().partition(" (from")[0].partition(":")[0])
        elif text.startswith("Processing"):
            self._report("Reading the folder of wheels")
        return super().write(text)


def install(
    report: Report,
    folder: str,
    requirements: list[str],
    *,
    wheels: str | None = None,
    index: str | None = None,
    with_gpu: bool = False,
    is_addition: bool = False,
) -> None:
    """With `wheels`, the network is not used. An addition joins what is in `folder`, without its own dependencies."""
    if wheels and not any(Path(wheels).glob("*.whl")):
        raise Refusal(f"There are no wheels in {wheels}. Put the engine's packages there, then try again.")
    if not is_addition:
        # Whatever is there was left by an interrupted set-up.
        shutil.rmtree(folder, ignore_errors=True)
    # pip unpacks here, so that it moves the files without copying and an interruption leaves nothing elsewhere.
    with writing_into(scratch := Path(folder, "tmp")):
        tempfile.tempdir = str(scratch)

    options = ["--target", folder, "--only-binary", ":all:", "--no-input", "--no-user", "--progress-bar", "off"]
    # Most of their modules are never imported, and compiling them all would double the time.
    options += ["--no-compile", "--disable-pip-version-check", "--no-warn-conflicts", *["--no-deps"] * is_addition]
    options += ["--no-index", "--find-links", wheels] if wheels else ["--index-url", index] if index else []
    output = _PipOutput(report, with_gpu=with_gpu or bool(wheels))
    status = _pip([*options, *requirements], output)
    shutil.rmtree(scratch, ignore_errors=True)
    if output.met_cuda:
        raise Refusal(
            "The package index offers a CUDA build of several gigabytes, which was not asked for. Tick GPU support, "
            "or set RADIOMICS_ASSIST_TORCH_INDEX to an index with PyTorch's CPU build."
        )
    if status:
        print(output.getvalue(), file=sys.stderr)
        errors = [line for line in output.getvalue().splitlines() if line.startswith("ERROR")]
        source = f"that {wheels} has every wheel for this system and Python {sys.version_info[0]}.{sys.version_info[1]}"
        raise Refusal(
            f"The packages could not be installed. Check the free disk space and {source if wheels else 'the network'}"
            f", then try again. {' '.join(errors[-1:])}"
        )


def _pip(arguments: list[str], output: _PipOutput) -> object:
    """It runs in this process, so that it ends with it when the set-up is cancelled or Slicer quits."""
    sys.argv = ["pip", "install", *arguments]
    try:
        with redirect_stdout(output), redirect_stderr(output):
            runpy.run_module("pip", run_name="__main__")
    except SystemExit as ending:
        return ending.code
    return 0
