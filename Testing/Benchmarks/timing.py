"""Side-by-side timing."""

import statistics
import time


def median_seconds(contenders, rounds):
    """Each is warmed once, then they take turns, so that a busy spell of the machine hits all alike."""
    samples = {name: [] for name in contenders}
    for _ in range(rounds + 1):
        for name, run in contenders.items():
            start = time.perf_counter()
            run()
            samples[name].append(time.perf_counter() - start)
    return {name: statistics.median(times[1:]) for name, times in samples.items()}


def seconds_of(run):
    """The median of three runs; or of one, if that is slow."""
    samples = []
    while len(samples) < 3 and not (samples and samples[0] > 2):
        start = time.perf_counter()
        run()
        samples.append(time.perf_counter() - start)
    return statistics.median(samples)
