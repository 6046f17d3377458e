"""Time, as a study sees it. Standard library only."""

import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass

DAY = 86_400
# Clocks of two computers may differ by this many seconds, and a time server may correct one by as much.
TOLERANCE = 300


@dataclass(frozen=True)
class Clock:
    # Seconds since 1970, for washouts.
    now: Callable[[], float] = time.time
    # For reading times: nobody can set it.
    monotonic: Callable[[], float] = time.perf_counter


SYSTEM = Clock()


def went_back(times: Iterable[float]) -> bool:
    """Whether times that were taken in this order cannot all be right."""
    latest = -float("inf")
    return any((latest := max(latest, moment)) - moment > TOLERANCE for moment in times)


def local_text(moment: float) -> str:
    """Rounded up, so that what opens then is open at the minute named."""
    return time.strftime("%Y-%m-%d %H:%M", time.localtime(moment + 59.999))
