"""Every feature through the panel, the headless script, the command line and Python, with all cores, as one table."""

import io
import json
import os
import sys
import tempfile
import time
from contextlib import redirect_stderr, redirect_stdout
from functools import partial
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
sys.path[:0] = map(str, [HERE.parent / "Engine", HERE.parent / "Slicer", ROOT, ROOT / "RadiomicsAssist"])

COLUMNS = ["Panel", "Headless script", "Command", "Python"]


def print_row(feature, size, times, note=""):
    cells = [f"{times[column]:.{2 + (times[column] < 0.1)}f} s" if column in times else "" for column in COLUMNS]
    print("|", " | ".join([feature, size, *cells, note]), "|", flush=True)


def main(folder):
    # Imported here, since the engine's process pools import this file again.
    import start_up
    from interface_jobs import make_jobs
    from launcher import MODULE, run_slicer
    from RadiomicsAssistLib.cli.main import main as call
    from timing import seconds_of

    def arguments_of(job):
        # A new folder each time, so that no run resumes another.
        return [argument.replace("OUT/", f"{tempfile.mkdtemp(dir=folder)}/") for argument in job["arguments"]]

    def in_python(job):
        with redirect_stdout(output := io.TextIOWrapper(io.BytesIO())), redirect_stderr(output):
            assert call(arguments_of(job)) == 0, job

    def in_slicer(script, *arguments, **options):
        process = run_slicer(script, *arguments, **options)
        assert process.returncode == 0, process.stdout + process.stderr

    def headless(job):
        arguments = ["--cases", job["cases"], "--out", Path(tempfile.mkdtemp(dir=folder), "p.csv")]
        in_slicer(MODULE / "Scripts" / "batch.py", "--model", "lung-nodule-ct", *arguments, window=False)

    jobs = make_jobs(folder)
    # The small inputs warm this process, and compile what has not been compiled.
    for job in jobs[::2]:
        in_python(job)
    (folder / "jobs.json").write_text(json.dumps(jobs))
    in_slicer(HERE / "interfaces_in_slicer.py", folder)
    panel = json.loads((folder / "panel.json").read_text())

    print("| Feature | Input |", " | ".join(COLUMNS), "| Beside it |\n" + "|---" * 7 + "|")
    for job, in_panel in zip(jobs, panel, strict=True):
        runs = {"Headless script": partial(headless, job)} if "cases" in job else {}
        runs["Command"] = lambda job=job: start_up.output_of(*start_up.OURS, *arguments_of(job))
        runs["Python"] = partial(in_python, job)
        times = {column: seconds_of(run) for column, run in runs.items()}
        print_row(job["feature"], job["size"], times | {"Panel": in_panel})
    for row in (start_up.module_start, start_up.help_text, start_up.cold_prediction, start_up.worker_memory):
        print_row(*row())


if __name__ == "__main__":
    started = time.perf_counter()
    # As users run it: with byte code, on all cores. The report is not opened in a browser.
    for name in ("PYTHONDONTWRITEBYTECODE", "OMP_NUM_THREADS"):
        os.environ.pop(name, None)
    os.environ["BROWSER"] = "true"
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch))
    print(f"This took {time.perf_counter() - started:.0f} s.", file=sys.stderr)
