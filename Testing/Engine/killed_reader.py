"""`python killed_reader.py PACKAGE COUNT` kills a scripted reader that often, and prints what was acknowledged."""

import json
import os
import random
import signal
import sys
import time
from pathlib import Path

from RadiomicsAssistLib.study.answers import Answer
from RadiomicsAssistLib.study.clock import Clock
from RadiomicsAssistLib.study.session import Session


def read_until_killed(package, life, pipe):
    session = Session(package, Clock())
    os.write(pipe, b"open\n")
    while step := session.step:
        session.begin()
        session.start_timing()
        session.submit(Answer("yes", 50 + life % 50))
        os.write(pipe, f"{step.item.alias} {50 + life % 50}\n".encode())
    os._exit(0)


if __name__ == "__main__":
    chance, acknowledged, kills, mid_write = random.Random(0), [], 0, 0
    for life in range(int(sys.argv[2])):
        source, pipe = os.pipe()
        if not (child := os.fork()):
            read_until_killed(Path(sys.argv[1]), life, pipe)
        os.close(pipe)
        with os.fdopen(source) as lines:
            assert lines.readline() == "open\n"
            time.sleep(chance.uniform(0, 0.008))
            os.kill(child, signal.SIGKILL)
            kills += os.WIFSIGNALED(os.waitpid(child, 0)[1])
            acknowledged += map(str.split, lines)
        mid_write += Path(sys.argv[1], "reads.sqlite-journal").exists()
    print(json.dumps({"acknowledged": acknowledged, "kills": kills, "mid_write": mid_write}))
