"""Runs the `check_` functions of one file inside Slicer: `run_checks.py MODULE SCRATCH [NAME_PART]`."""

import importlib
import json
import sys
import traceback
from pathlib import Path

import slicer


def main(module_name, scratch, name_part=""):
    sys.path.insert(0, str(Path(__file__).parent))
    from driver import Driver, Skipped, settle

    slicer.util.mainWindow().resize(1600, 1000)
    # Errors in Qt's and VTK's callbacks do not reach the check that caused them.
    uncaught = []
    sys.excepthook = lambda *error: uncaught.append("".join(traceback.format_exception(*error)))
    outcomes = {}
    for name, check in vars(importlib.import_module(module_name)).items():
        if name.startswith("check_") and name_part in name:
            try:
                check(Driver(scratch))
                settle()
                outcomes[name] = ["failed", uncaught[0]] if uncaught else ["passed", ""]
            except Skipped as reason:
                outcomes[name] = ["skipped", str(reason)]
            except Exception:  # noqa: BLE001
                outcomes[name] = ["failed", "\n".join([*uncaught[:1], traceback.format_exc()])]
            uncaught.clear()
            Path(scratch, "outcomes.json").write_text(
                json.dumps({"version": slicer.app.applicationVersion, **outcomes})
            )


main(*(argument for argument in sys.argv[1:] if argument != "--"))
