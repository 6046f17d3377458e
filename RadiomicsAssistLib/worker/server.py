"""The worker's loop: one request at a time, until the pipe closes."""

import os
import sys
import threading
import traceback
from collections.abc import Callable, Mapping
from queue import SimpleQueue
from typing import Any, BinaryIO, NoReturn

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.memory import OUT_OF_MEMORY
from RadiomicsAssistLib.worker.protocol import Request, encode_line, read_request

# Called with a function that reports progress, then with the request's arguments by name.
Operation = Callable[..., Any]
Report = Callable[[str], None]


def serve(operations: Mapping[str, Operation]) -> NoReturn:
    incoming, outgoing = _take_over_pipes()
    requests: SimpleQueue[Request] = SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, requests), daemon=True).start()
    while True:
        _answer(requests.get(), operations, outgoing)


def _take_over_pipes() -> tuple[BinaryIO, BinaryIO]:
    """Moves the pipes off standard input and output, so that no library can print into them or block on them."""
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    return incoming, outgoing


def _listen(incoming: BinaryIO, requests: SimpleQueue[Request]) -> NoReturn:
    """The pipe closes when Slicer cancels, quits or crashes. The worker then ends at once, even in mid-computation."""
    try:
        while True:
            requests.put(read_request(incoming))
    except EOFError:
        os._exit(0)
    finally:
        traceback.print_exc()
        os._exit(1)


def _answer(request: Request, operations: Mapping[str, Operation], outgoing: BinaryIO) -> None:
    def send(**reply: Any) -> None:
        outgoing.write(encode_line({"id": request.id, **reply}))
        outgoing.flush()

    try:
        send(result=operations[request.operation](lambda message: send(progress=message), **request.arguments))
    except Refusal as refusal:
        send(error=str(refusal))
    except MemoryError:
        send(error=OUT_OF_MEMORY)
    except Exception as error:  # noqa: BLE001 (the panel must get an answer, whatever went wrong)
        traceback.print_exc(file=sys.stderr)
        send(error=f"The engine failed unexpectedly ({type(error).__name__}: {error}). Slicer's log has the details.")
