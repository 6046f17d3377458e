"""Zip files from elsewhere. Standard library only."""

import zipfile
from pathlib import Path
from typing import Any


class TooLarge(ValueError):
    """Its text continues a sentence about the file."""


class BoundedZip(zipfile.ZipFile):
    """It unpacks to no more than its directory states, and that is checked before anything is unpacked."""

    def __init__(self, path: Path, most_bytes: int, most_entries: int) -> None:
        super().__init__(path)
        entries = self.infolist()
        try:
            if len(entries) > most_entries or sum(entry.file_size for entry in entries) > most_bytes:
                raise TooLarge(f"it unpacks to more than {most_bytes / 2**30:g} GiB or {most_entries:,} files")
            # zipfile unpacks a block of bzip2 or LZMA whole, however large it turns out.
            if any(entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for entry in entries):
                raise ValueError("its compression is not deflate")
        except ValueError:
            self.close()
            raise

    def read(self, name: Any, pwd: bytes | None = None) -> bytes:
        """zipfile's own unpacks up to 1 GiB before it cuts that down to the stated size."""
        size = self.getinfo(name).file_size
        with self.open(name, pwd=pwd) as file:
            return file.read(size)
