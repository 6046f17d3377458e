"""What starting costs, and what staying does: the last rows of `interfaces.py`."""

import json
import re
import statistics
import subprocess
import sys
from pathlib import Path

import psutil

from launcher import MODULE, ROOT, slicer_command, slicer_environment
from piped_process import EventLoop
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistSlicer.engine.client import Listener
from RadiomicsAssistSlicer.engine.engine import Engine
from RadiomicsAssistSlicer.engine.environment import Environment
from reference import as_sent, nodules
from timing import median_seconds

HERE = Path(__file__).resolve().parent
OURS = [sys.executable, "-m", "RadiomicsAssistLib.cli"]
PYRADIOMICS = [sys.executable, "-c", "import sys; from radiomics.scripts import parse_args; sys.exit(parse_args())"]


def output_of(*command, **options):
    process = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, **options)
    assert process.returncode == 0, process.stdout + process.stderr
    return process.stdout


def module_start():
    command, outputs = slicer_command(HERE / "module_in_slicer.py", MODULE), []
    del command[(place := command.index("--additional-module-paths")) : place + 2]
    [whole] = median_seconds({"": lambda: outputs.append(output_of(*command, env=slicer_environment()))}, 2).values()
    added = statistics.median(float(re.search(r"Seconds: (\S+)", output)[1]) for output in outputs)
    return "loading the module", "", {"Panel": added}, f"Slicer starts and quits in {whole:.1f} s"


def help_text():
    ours, theirs = median_seconds(
        {"ours": lambda: output_of(*OURS, "--help"), "theirs": lambda: output_of(*PYRADIOMICS, "--help")}, 5
    ).values()
    return "`--help`", "", {"Command": ours}, f"PyRadiomics: {theirs:.2f} s"


def cold_prediction():
    image, mask = nodules()[333]
    script = [sys.executable, "-m", "Testing.Benchmarks.plain_predict"]
    commands = {
        "ours": [*OURS, "predict", "--model", "lung-nodule-ct", "--image", image, "--mask", mask, "--json"],
        "script": [*script, image, mask],
        "imports": script,
    }
    outputs = {}
    contenders = {name: lambda name=name: outputs.update({name: output_of(*commands[name])}) for name in commands}
    ours, theirs, imports = median_seconds(contenders, 2).values()
    gap = abs(json.loads(outputs["ours"])["probabilities"]["malignant"] - float(outputs["script"]))
    peer = (
        f"The usual script: {theirs:.1f} s, {theirs / ours:.1f}x, with a probability {gap:.3f} apart. "
        f"Its imports alone: {imports:.1f} s, {imports / ours:.1f}x"
    )
    return "cold `predict`", "a nodule", {"Command": ours}, peer


def worker_memory(analyses=500):
    loop, answers, megabytes = EventLoop(), [], []
    engine = Engine(Environment(sys.executable, home=None), loop.spawn, lambda: None)
    for image, mask in nodules()[:analyses]:
        case = {"images": {"image": as_sent(read_image(image))}, "rois": {"image": read_roi(mask)}}
        arguments = {"model": "lung-nodule-ct", "carried": [], "clinical": {}, **case}
        engine.request("predict", arguments, Listener(answers.append, sys.exit, lambda _: None))
        loop.run_until(lambda: len(answers) > len(megabytes))
        megabytes.append(psutil.Process(loop.processes[0].popen.pid).memory_info().rss / 1e6)
    engine.stop()
    steps = ", ".join(f"{megabytes[count - 1]:.0f} MB after {count}" for count in (10, 100, 250, analyses))
    return "the worker's memory", f"{analyses} different nodules", {}, steps
