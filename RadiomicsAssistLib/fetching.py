"""Fetching one file from the network."""

import http.client
import urllib.request
from collections.abc import Callable
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal

_SILENCE_SECONDS = 60


def fetch(url: str, path: Path, most_bytes: int, report: Callable[[int, int], None], remedy: str) -> None:
    """A failure is refused with its cause, and then the `remedy`."""
    try:
        _transfer(url, path, most_bytes, report)
    except (OSError, ValueError, http.client.HTTPException) as error:
        raise Refusal(f"Downloading {url} failed: {getattr(error, 'reason', error)}. {remedy}") from None


def _transfer(url: str, path: Path, most_bytes: int, report: Callable[[int, int], None]) -> None:
    with urllib.request.urlopen(url, timeout=_SILENCE_SECONDS) as response, path.open("wb") as file:
        done, total = 0, int(response.headers.get("Content-Length", 0))
        report(done, total)
        while block := response.read(2**20):
            if max(total, done + len(block)) > most_bytes:
                raise ValueError(f"it is larger than {most_bytes / 2**30:g} GiB")
            done += file.write(block)
            report(done, total)
    if done < total:
        raise ValueError(f"it was cut off after {done:,} of {total:,} bytes")


def amount(done: int, total: int) -> str:
    """`total` is 0 where the server does not tell it."""
    return f"{done / 1e6:.0f} MB" + f" of {total / 1e6:.0f}" * bool(total)
