"""Adds the module to a Slicer that has started without it, and prints how long that takes: `... -- MODULE_FOLDER`."""

import importlib
import sys
import time

import qt
import slicer


def main(folder):
    factory = slicer.app.moduleManager().factoryManager()
    assert not factory.isRegistered("RadiomicsAssist")
    start = time.perf_counter()
    factory.registerModule(qt.QFileInfo(f"{folder}/RadiomicsAssist.py"))
    factory.loadModules(["RadiomicsAssist"])
    # Slicer would call this once it has started.
    importlib.import_module("RadiomicsAssistSlicer.samples").register()
    print("Seconds:", time.perf_counter() - start)
    assert factory.isLoaded("RadiomicsAssist")


main(sys.argv[-1])
# Loading a module removes this name, which the code that Slicer wraps around a script still needs.
sys = importlib.import_module("sys")
