"""Warms the worker, notes its process IDs in a file, and then quits or waits to be killed: `hang.py FILE quit|wait`."""

import os
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parent))
from driver import settle, worker_ids
from RadiomicsAssistSlicer.logic import RadiomicsAssistLogic

file, ending = sys.argv[-2:]
logic = RadiomicsAssistLogic()
logic.call("warm_up")
Path(f"{file}.new").write_text(" ".join(map(str, [os.getpid(), *worker_ids()])))
Path(f"{file}.new").rename(file)
settle(60 if ending == "wait" else 0)
sys.exit(0)
