"""The part of next_case.py that runs inside Slicer."""

import json
import resource
import sys
import time
from pathlib import Path

import slicer

sys.path.insert(0, str(Path(__file__).resolve().parents[1] / "Slicer" / "inside"))
slicer.util.selectModule("RadiomicsAssist")

from driver import settle, wait_until
from reader import ScriptedReader

folder, package = (Path(argument) for argument in sys.argv[1:] if argument != "--")
measured = {"plain": {}, "next": [], "megabytes": []}

reader = ScriptedReader(package)
reader.go_on()
while reader.session.step.place + 1 < len(reader.session.plan.items):
    # A reader looks at a case for longer than this takes.
    wait_until(lambda: not reader.window.prefetcher.is_busy)
    measured["megabytes"].append(int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize() / 1e6)
    reader.fill_in("benign", 10)
    started = time.perf_counter()
    reader.ui.submitButton.click()
    while not reader.session.is_timing:
        slicer.app.processEvents()
    measured["next"].append(time.perf_counter() - started)
reader.close()

slicer.util.selectModule("Welcome")
slicer.util.mainWindow().resize(1920, 1080)
slicer.app.layoutManager().setLayout(slicer.vtkMRMLLayoutNode.SlicerLayoutFourUpView)
for name in ("ct.nrrd", "ct.nii.gz", "ct.nii"):
    for _ in range(3):
        slicer.mrmlScene.Clear()
        settle(0.5)
        started = time.perf_counter()
        slicer.util.loadVolume(str(folder / name))
        slicer.util.forceRenderAllViews()
        measured["plain"].setdefault(name, []).append(time.perf_counter() - started)
(folder / "times.json").write_text(json.dumps(measured))
