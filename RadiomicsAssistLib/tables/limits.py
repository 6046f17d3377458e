"""How large a table may be. Standard library only."""

import gzip
from pathlib import Path
from typing import IO, Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.memory import require_memory

# The rows are those of an Excel sheet.
MAX_BYTES, MAX_ROWS, MAX_CELLS = 2**30, 2**20, 50_000_000


def too_large(path: Path) -> Refusal:
    return Refusal(
        f"The table {path} is above the limit of {MAX_ROWS:,} rows, {MAX_CELLS:,} cells or {MAX_BYTES / 2**30:g} GiB "
        "unpacked. Split it, or delete what is not needed, stray cells far from the others included."
    )


def check_extent(path: Path, rows: int, cells: int) -> None:
    if rows > MAX_ROWS or cells > MAX_CELLS:
        raise too_large(path)


def read_text(path: Path) -> str:
    """It is measured in passing first, so that one past the limits is never held."""
    if path.stat().st_size > MAX_BYTES:
        raise too_large(path)
    size, counts = 0, dict.fromkeys(b"\n\r,;\t", 0)
    with _opened(path, "rb") as file:
        while block := file.read(2**22):
            if (size := size + len(block)) > MAX_BYTES:
                raise too_large(path)
            counts = {mark: count + block.count(mark) for mark, count in counts.items()}
            check_extent(path, max(counts[mark] for mark in b"\n\r"), max(counts.values()))
    require_memory(
        6 * size + 100 * max(counts.values()), f"Reading {path}", "Close other programs, or split the table."
    )
    with _opened(path, "rt", encoding="utf-8-sig") as file:
        return str(file.read())


def _opened(path: Path, mode: str, **options: Any) -> IO[Any] | gzip.GzipFile:
    return gzip.open(path, mode, **options) if path.suffix.lower() == ".gz" else path.open(mode, **options)
