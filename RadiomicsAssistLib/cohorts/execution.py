"""Where cases are computed: in this process, in a pool of processes, or on a Dask cluster."""

from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, wait
from concurrent.futures.process import BrokenProcessPool

import SimpleITK as sitk

from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.cohorts.tasks import Outcome, Task, attempt
from RadiomicsAssistLib.features import scheduling
from RadiomicsAssistLib.parallel import dask_client, new_pool

# Fewer cases are done sooner here, each on all threads, than processes could start.
_LEAST_CASES_FOR_POOL = 32
_CRASHED = "It ended the process that computed it, probably for lack of memory. Try it with --jobs 1."


def compute(
    task: Task, cases: list[ListedCase], jobs: int | None, scheduler: str | None
) -> Iterator[tuple[ListedCase, Outcome]]:
    """In the order in which they finish."""
    if scheduler and cases:
        return _on_dask(task, cases, scheduler)
    processes = min(jobs or (scheduling.thread_count() if len(cases) >= _LEAST_CASES_FOR_POOL else 1), len(cases))
    return _in_pool(task, cases, processes) if processes > 1 else ((case, attempt(task, case)) for case in cases)


def _in_pool(task: Task, cases: list[ListedCase], processes: int) -> Iterator[tuple[ListedCase, Outcome]]:
    waiting = deque(cases)
    while waiting:
        suspects = yield from _until_crash(task, waiting, processes, ahead=4 * processes)
        # A crash takes the whole pool down. Alone, each of its cases shows whether it was the cause.
        while suspects:
            for case in (yield from _until_crash(task, suspects, processes=1, ahead=1)):
                yield case, Outcome(error=_CRASHED)


def _until_crash(
    task: Task, waiting: deque[ListedCase], processes: int, ahead: int
) -> Generator[tuple[ListedCase, Outcome], None, deque[ListedCase]]:
    """Takes cases off `waiting`, and returns those that were under way if a process dies."""
    running: dict[Future[Outcome], ListedCase] = {}
    pool = new_pool(processes, _use_one_thread)
    try:
        while waiting or running:
            while waiting and len(running) < ahead:
                future = pool.submit(attempt, task, waiting[0])
                running[future] = waiting.popleft()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                outcome = future.result()
                yield running.pop(future), outcome
    except BrokenProcessPool:
        pass
    finally:
        pool.shutdown(wait=not running, cancel_futures=True)
    return deque(running.values())


def _use_one_thread() -> None:
    scheduling.use_one_thread()
    sitk.ProcessObject.SetGlobalDefaultNumberOfThreads(1)


def _on_dask(task: Task, cases: list[ListedCase], address: str) -> Iterator[tuple[ListedCase, Outcome]]:
    """Dask itself moves the cases of a lost worker to the others."""
    with dask_client(address) as client:
        import distributed

        running = {client.submit(attempt, task, case, pure=False): case for case in cases}
        for future in distributed.as_completed(running):
            try:
                outcome = future.result()
            except distributed.KilledWorker:
                outcome = Outcome(error=_CRASHED)
            except Exception as error:  # noqa: BLE001 (whatever kept the cluster from running the task at all)
                outcome = Outcome(error=f"The cluster could not run it ({error!r}). Each worker needs this package.")
            yield running.pop(future), outcome
