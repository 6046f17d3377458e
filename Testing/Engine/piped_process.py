"""The real worker behind the client's process interface, with an event loop that tests turn by hand."""

import subprocess
import threading
from queue import SimpleQueue


class EventLoop:
    def __init__(self):
        self.events, self.processes = SimpleQueue(), []

    def spawn(self, command, on_output, on_exit):
        self.processes.append(PipedProcess(self.events, command, on_output, on_exit))
        return self.processes[-1]

    def run_until(self, condition):
        while not condition():
            self.events.get(timeout=240)()


class PipedProcess:
    def __init__(self, events, command, on_output, on_exit):
        self.popen = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.alive, self.bytes_sent = True, 0

        def read():
            with self.popen.stdout as output:
                while data := output.read1(1000):
                    events.put(lambda data=data: self.alive and on_output(data))
            events.put(lambda: self.alive and on_exit())

        threading.Thread(target=read, daemon=True).start()

    def write(self, pieces):
        self.bytes_sent += sum(self.popen.stdin.write(piece) for piece in pieces)
        self.popen.stdin.flush()

    def kill(self):
        self.alive = False
        self.popen.kill()
        self.popen.wait()
