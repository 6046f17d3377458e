"""What the worker adds to Slicer's log, which users attach to bug reports. Paths and values can name a patient."""

import faulthandler
import os
import sys
import traceback


def silence_libraries() -> None:
    """Compiled libraries print the names of files that they dislike. Only `sys.stderr` still reaches the log."""
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1, encoding="utf-8", errors="replace")
    faulthandler.enable(sys.stderr)
    for stream in (1, 2):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def log_failure(error: BaseException | None) -> None:
    """Where it and its causes arose, without their messages."""
    while error:
        print(*traceback.format_tb(error.__traceback__), type(error).__name__, sep="", file=sys.stderr)
        error = error.__cause__ or error.__context__
