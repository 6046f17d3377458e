"""Spreading one case's jobs over threads. Each job is a whole sum, so results do not depend on their number."""

import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager
from typing import TypeVar

import numba

Key = TypeVar("Key")
Result = TypeVar("Result")

# With fewer voxels than this, Python's own share of the time leaves threads nothing to gain.
_LEAST_VOXELS = 50_000
# Bounds how many filtered images are in memory at once.
_JOBS_AHEAD_PER_THREAD = 6


_one_thread = threading.Event()


def use_one_thread() -> None:
    """For a process that is itself one of several."""
    _one_thread.set()


def thread_count() -> int:
    """All cores that the process may use, unless NUMBA_NUM_THREADS says otherwise."""
    return 1 if _one_thread.is_set() else int(numba.config.NUMBA_NUM_THREADS)


def _threads_for(voxels: int) -> int:
    return thread_count() if voxels >= _LEAST_VOXELS else 1


@contextmanager
def started_early(streams: dict[Key, Iterator[Result]], voxels: int) -> Iterator[dict[Key, Iterator[Result]]]:
    """The same streams, each run to its end on a thread of its own if there are threads to spare."""
    if not streams or _threads_for(voxels) == 1:
        yield streams
        return

    def results(future: Future[list[Result]]) -> Iterator[Result]:
        yield from future.result()

    with ThreadPoolExecutor(len(streams)) as pool:
        yield {key: results(pool.submit(list, stream)) for key, stream in streams.items()}


def run_jobs(jobs: Iterable[tuple[Key, Callable[[], Result]]], voxels: int) -> Iterator[tuple[Key, Result]]:
    """`jobs` is consumed on this thread, which so filters the next image while the others measure the last."""
    if (threads := _threads_for(voxels)) == 1:
        yield from ((key, job()) for key, job in jobs)
        return
    with ThreadPoolExecutor(threads) as pool:
        running: deque[tuple[Key, Future[Result]]] = deque()
        for key, job in jobs:
            running.append((key, pool.submit(job)))
            if len(running) > _JOBS_AHEAD_PER_THREAD * min(threads, 8):
                done, future = running.popleft()
                yield done, future.result()
        yield from ((key, future.result()) for key, future in running)
