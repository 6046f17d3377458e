"""Adds the module to a Slicer that has started without it, and prints how long that takes: `... -- MODULE_FOLDER`."""

import sys
import time

import qt
import slicer

factory = slicer.app.moduleManager().factoryManager()
assert not factory.isRegistered("RadiomicsAssist")
start = time.perf_counter()
factory.registerModule(qt.QFileInfo(f"{sys.argv[-1]}/RadiomicsAssist.py"))
factory.loadModules(["RadiomicsAssist"])
# Slicer would call this once it has started.
sys.modules["RadiomicsAssistSlicer.samples"].register()
seconds = time.perf_counter() - start
assert factory.isLoaded("RadiomicsAssist")
print("Seconds:", seconds)
