"""Running the folds' fits: in this process, in a pool of processes, or on a Dask cluster. All give the same numbers."""

import time
from collections.abc import Iterator
from concurrent.futures import as_completed
from concurrent.futures.process import BrokenProcessPool
from functools import partial
from typing import TypeVar

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.parallel import dask_client, new_pool, usable_cores

Key = TypeVar("Key")
Result = TypeVar("Result")

# Less work than this is done here before other processes have imported their libraries.
_SECONDS_WORTH_A_POOL = 8


def run_jobs(
    jobs: dict[Key, "partial[Result]"], processes: int | None, scheduler: str | None
) -> Iterator[tuple[Key, Result]]:
    """In the order in which they finish."""
    if scheduler:
        with dask_client(scheduler) as client:
            import distributed

            running = {client.submit(job.func, *job.args, pure=False): key for key, job in jobs.items()}
            yield from ((running[future], future.result()) for future in distributed.as_completed(running))
        return
    waiting, cores = dict(jobs), processes or usable_cores()
    # The first job also imports, so only later ones tell how long the rest will take, unless it is very long.
    while waiting and not (processes and processes > 1):
        key, started = next(iter(waiting)), time.monotonic()
        yield key, waiting.pop(key)()
        seconds = time.monotonic() - started - 2 * (len(waiting) == len(jobs) - 1)
        if cores > 1 and seconds * len(waiting) > _SECONDS_WORTH_A_POOL:
            break
    if waiting:
        pool = new_pool(min(cores, len(waiting)))
        try:
            futures = {pool.submit(job): key for key, job in waiting.items()}
            yield from ((futures[future], future.result()) for future in as_completed(futures))
        except BrokenProcessPool:
            raise Refusal("A training process ended, probably for lack of memory. Try again with --jobs 1.") from None
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
