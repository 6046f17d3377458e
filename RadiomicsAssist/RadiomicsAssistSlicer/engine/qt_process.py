"""A child process on Qt's event loop. Python threads would starve while Slicer idles."""

import logging
from collections import deque
from collections.abc import Callable, Iterator

import qt
import slicer

_BUFFERED_BYTES = 2**22


class QtProcess:
    def __init__(self, command: list[str], on_output: Callable[[bytes], None], on_exit: Callable[[], None]) -> None:
        self._on_output, self._on_exit = on_output, on_exit
        self._alive = True
        self._unsent: deque[Iterator[bytes]] = deque()
        # Slicer's own environment would point another Python at Slicer's libraries.
        environment = qt.QProcessEnvironment()
        for name, value in slicer.util.startupEnvironment().items():
            environment.insert(name, value)
        # The application owns it until it has ended, so that killing need not wait for long.
        self._process = qt.QProcess(slicer.app)
        self._process.setProcessEnvironment(environment)
        self._process.connect("readyReadStandardOutput()", self._read)
        self._process.connect("bytesWritten(qint64)", self._send)
        self._process.connect("readyReadStandardError()", self._log)
        self._process.connect("stateChanged(QProcess::ProcessState)", self._state_changed)
        self._process.start(command[0], command[1:])

    def write(self, pieces: Iterator[bytes]) -> None:
        self._unsent.append(pieces)
        self._send()

    def _send(self, _written: int = 0) -> None:
        while self._alive and self._unsent and self._process.bytesToWrite() < _BUFFERED_BYTES:
            if piece := next(self._unsent[0], None):
                self._process.write(qt.QByteArray(piece))
            else:
                self._unsent.popleft()

    def kill(self) -> None:
        """This may kill only Slicer's launcher. The Python behind it then finds its pipe closed, and ends too."""
        if self._alive:
            self._alive = False
            self._process.kill()
            self._process.waitForFinished(50)

    def _read(self) -> None:
        data = self._process.readAllStandardOutput().data()
        if self._alive:
            self._on_output(data)

    def _log(self) -> None:
        logging.info("RadiomicsAssist engine: %s", self._process.readAllStandardError().data().decode(errors="replace"))

    def _state_changed(self, state: int) -> None:
        if state == qt.QProcess.NotRunning:
            # Deferred, because a process that cannot start gets here before its constructor has returned.
            qt.QTimer.singleShot(0, self._ended)

    def _ended(self) -> None:
        self._process.deleteLater()
        if self._alive:
            self._alive = False
            self._on_exit()
