"""The worker's loop: one request at a time, until the pipe closes."""

import os
import sys
import threading
from collections.abc import Callable, Mapping
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from RadiomicsAssistLib.errors import Refusal, message_for
from RadiomicsAssistLib.worker.logs import log_failure, silence_libraries
from RadiomicsAssistLib.worker.protocol import Decoder, Message, encode

# Called with a function that reports progress, then with the request's arguments by name.
Operation = Callable[..., Any]
Report = Callable[[str], None]


def serve(operations: Mapping[str, Operation]) -> NoReturn:
    incoming, outgoing = _take_over_pipes()
    requests: SimpleQueue[Message] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        _answer(requests.get(), operations, outgoing)


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off standard input and output, so that no library can print into them or block on them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb", buffering=0), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    silence_libraries()
    return incoming, outgoing


def _listen(incoming: BinaryIO, requests: SimpleQueue[Message]) -> NoReturn:
    """The pipe closes when Slicer cancels, quits or crashes. The worker then ends at once, even in mid-computation."""
    decoder = Decoder()
    try:
        while data := incoming.read(2**20):
            for request in decoder.feed(data):
                requests.put(request)
        os._exit(0)
    finally:
        log_failure(sys.exception())
        os._exit(1)


def _answer(request: Message, operations: Mapping[str, Operation], outgoing: BinaryIO) -> None:
    def send(**reply: Any) -> None:
        outgoing.writelines(encode({"id": request["id"], **reply}))
        outgoing.flush()

    try:
        send(result=operations[request["operation"]](lambda message: send(progress=message), **request["arguments"]))
    except (Refusal, MemoryError) as error:
        send(error=message_for(error))
    except Exception as error:  # noqa: BLE001 (the panel must get an answer, whatever went wrong)
        log_failure(error)
        send(error=f"{message_for(error)} Slicer's log has the details.")
