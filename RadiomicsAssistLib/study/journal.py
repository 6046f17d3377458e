"""An append-only log in SQLite: the store of a study, and of each reader's package. Standard library only.

Each entry's digest covers the one before it, so an entry that was changed or taken out shows.
"""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal

FORMAT_VERSION = 1
_APPLICATION_ID = int.from_bytes(b"RAst")
_SCHEMA = f"""
BEGIN;
PRAGMA application_id = {_APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
CREATE TABLE entries (
    number INTEGER PRIMARY KEY, time REAL NOT NULL, kind TEXT NOT NULL, text TEXT NOT NULL, digest TEXT NOT NULL
);
CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'entries are only ever added'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'entries are only ever added'); END;
COMMIT;
"""

# An entry to be: its time, its kind and its data.
Record = tuple[float, str, dict[str, Any]]


@dataclass(frozen=True)
class Entry:
    number: int
    time: float
    kind: str
    text: str
    digest: str

    @cached_property
    def data(self) -> dict[str, Any]:
        return dict(json.loads(self.text))


def _next_entry(entries: list[Entry], time: float, kind: str, text: str) -> Entry:
    content = repr((entries[-1].digest if entries else "", time, kind)) + str(text)
    return Entry(len(entries), time, kind, text, hashlib.sha256(content.encode()).hexdigest())


class Journal:
    """No connection stays open, so a network share may drop and return between two entries."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.entries: list[Entry] = []

    @classmethod
    def create(cls, path: Path, records: Iterable[Record]) -> "Journal":
        path.touch(exist_ok=False)
        with (journal := cls(path))._connection() as connection:
            connection.executescript(_SCHEMA)
        journal.append(records)
        return journal

    @classmethod
    def open(cls, path: Path) -> "Journal":
        with (journal := cls(path))._connection() as connection:
            marks = [connection.execute(f"PRAGMA {name}").fetchone()[0] for name in ("application_id", "user_version")]
            if marks[0] != _APPLICATION_ID:
                raise journal._damaged()
            if marks[1] > FORMAT_VERSION:
                raise Refusal(f"{path} has format {marks[1]}, which is newer. Update RadiomicsAssist to open it.")
            # It comes back from readers, and a view in the table's place would be a query of theirs to run.
            if connection.execute("SELECT type FROM sqlite_master WHERE name = 'entries'").fetchall() != [("table",)]:
                raise journal._damaged()
            rows = connection.execute("SELECT number, time, kind, text, digest FROM entries ORDER BY number").fetchall()
        for row in rows:
            if (entry := _next_entry(journal.entries, *row[1:4])) != Entry(*row):
                raise Refusal(f"{path} was edited or damaged at its entry {entry.number}. Use an untouched copy of it.")
            journal.entries.append(entry)
        if not rows:
            raise journal._damaged()
        return journal

    def of_kind(self, kind: str) -> list[Entry]:
        return [entry for entry in self.entries if entry.kind == kind]

    def append(self, records: Iterable[Record]) -> None:
        """All of them are on the disk when it returns, or none is and it refuses."""
        entries = list(self.entries)
        for time, kind, data in records:
            entries.append(_next_entry(entries, float(time), kind, json.dumps(data, allow_nan=False)))
        rows = [(new.number, new.time, new.kind, new.text, new.digest) for new in entries[len(self.entries) :]]
        with self._connection() as connection, connection:
            connection.execute("BEGIN IMMEDIATE")
            last = connection.execute("SELECT digest FROM entries ORDER BY number DESC LIMIT 1").fetchall()
            if last != [(entry.digest,) for entry in self.entries[-1:]]:
                raise Refusal(f"{self.path.name} was changed in another window meanwhile. Open it again.")
            connection.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?)", rows)
        self.entries = entries

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        # SQLite would make a new, empty file.
        if not self.path.is_file():
            raise Refusal(f"{self.path.name} cannot be reached. Put its folder back, or reconnect its drive.")
        try:
            with closing(sqlite3.connect(self.path, isolation_level=None)) as connection:
                # The default rollback journal works on network shares, where WAL does not.
                connection.execute("PRAGMA synchronous = EXTRA")
                connection.execute("PRAGMA trusted_schema = OFF")
                connection.execute("PRAGMA fullfsync = ON")
                yield connection
        except sqlite3.OperationalError as error:
            # Text that is not UTF-8 fails in Python's own code, with no code of SQLite's.
            if getattr(error, "sqlite_errorcode", sqlite3.SQLITE_ERROR) == sqlite3.SQLITE_ERROR:
                raise self._damaged() from None
            raise Refusal(
                f"{self.path.name} cannot be used: {error}. Check the free space, the connection and your right to "
                "write there, then try again."
            ) from None
        except sqlite3.DatabaseError:
            raise self._damaged() from None

    def _damaged(self) -> Refusal:
        return Refusal(f"{self.path} is damaged, or is no file of a reader study. Get a fresh copy of its folder.")


def lock(path: Path) -> sqlite3.Connection:
    """Held until it is closed, or until its process ends in whatever way."""
    try:
        connection = sqlite3.connect(path, timeout=0, isolation_level=None)
        connection.execute("PRAGMA journal_mode = OFF")
        connection.execute("BEGIN EXCLUSIVE")
    except sqlite3.Error as error:
        if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
            raise Refusal("This package is open in another window or on another computer. Close it there.") from None
        raise Refusal(f"The package cannot be written to: {error}. Copy it to a folder of your own.") from None
    return connection
