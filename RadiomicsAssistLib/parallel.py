"""Other processes to work in."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from typing import Any

from RadiomicsAssistLib.errors import Refusal


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def new_pool(processes: int, prepare: Callable[[], None] | None = None) -> ProcessPoolExecutor:
    return ProcessPoolExecutor(processes, multiprocessing.get_context("spawn"), _become_worker, (prepare,))


def _become_worker(prepare: Callable[[], None] | None) -> None:
    """No process is left behind when the run is killed."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)

    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    threading.Thread(target=end_with_parent, daemon=True).start()
    if prepare:
        prepare()


def dask_client(address: str) -> Any:
    try:
        import distributed
    except ImportError:
        raise Refusal("--scheduler needs Dask. Install the 'cluster' extra: pip install '.[cluster]'") from None
    try:
        return distributed.Client(address, timeout=10)
    except (OSError, ValueError):
        raise Refusal(f"No Dask scheduler answers at {address}. Check the address, and that it is running.") from None
