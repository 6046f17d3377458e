"""Starting real Slicer."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
INSIDE = Path(__file__).resolve().parent / "inside"
SLICER = os.environ.get("SLICER") or shutil.which("Slicer")

# The checkout's module, or that of an installed extension.
MODULE = Path(os.environ.get("RADIOMICS_ASSIST_MODULE", ROOT / "RadiomicsAssist")).resolve()


def slicer_command(script, *arguments, window=True):
    command = [SLICER, "--no-splash", "--ignore-slicerrc", "--disable-settings", "--additional-module-paths", MODULE]
    # With --testing, Slicer quits when the script ends or raises. Headless scripts must manage that themselves.
    command.append("--testing" if window else "--no-main-window")
    if window and sys.platform == "linux":
        command = ["xvfb-run", "--auto-servernum", "--server-args=-screen 0 1920x1080x24", *command]
    return [str(part) for part in [*command, "--python-script", script, "--", *arguments]]


def slicer_environment(window=True, engine_home=None):
    """Without `engine_home` the worker runs on this Python, which spares the first-time set-up."""
    left_out = ("RADIOMICS_ASSIST_PYTHON", "PYTHONPATH")
    environment = {name: value for name, value in os.environ.items() if name not in left_out}
    if engine_home:
        environment["RADIOMICS_ASSIST_HOME"] = str(engine_home)
    else:
        environment["RADIOMICS_ASSIST_PYTHON"] = sys.executable
    return environment if window else environment | {"QT_QPA_PLATFORM": "offscreen"}


def run_slicer(script, *arguments, window=True, engine_home=None, timeout=600):
    return subprocess.run(
        slicer_command(script, *arguments, window=window),
        env=slicer_environment(window, engine_home),
        capture_output=True,
        text=True,
        timeout=timeout,
    )
