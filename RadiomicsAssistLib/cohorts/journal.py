"""Finished cases, kept beside the output so that a run can resume. SQLite keeps it whole when a run is killed."""

import hashlib
import json
import sqlite3
from contextlib import suppress
from pathlib import Path

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.cohorts.case_list import ListedCase
from RadiomicsAssistLib.cohorts.tasks import Outcome
from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import files_in

# Headers whose voxels are in another file, which by custom begins with the same name.
_DETACHED_HEADERS = {".hdr", ".img", ".mhd", ".nhdr"}


def state_of(path: Path) -> list[object]:
    """Changes with any write to a file, or to any file of a folder."""
    files = files_in(path)
    if path.suffix.lower() in _DETACHED_HEADERS and path.is_file():
        files += sorted(other for other in path.parent.iterdir() if other.name.startswith(f"{path.stem}."))
    # The time of the last change of status catches a replacement that kept the old date and size.
    states = (file.stat() for file in files if file.is_file())
    return [str(path.resolve()), *((status.st_size, status.st_mtime_ns, status.st_ctime_ns) for status in states)]


def fingerprint(task_identity: str, case: ListedCase) -> str:
    """Changes with the task, the engine's version, the case's choices and values, and any write to its files."""
    states = [
        state_of(Path(str(source))) for source in case.files.sources + (case.repeat.sources if case.repeat else [])
    ]
    return hashlib.sha256(
        repr([__version__, task_identity, case.files, case.problem, case.repeat, case.perturb, states]).encode()
    ).hexdigest()


class Journal:
    """It holds results under their fingerprints, and no ID or path. Failures are not kept, so they are tried again."""

    def __init__(self, path: Path) -> None:
        try:
            self._database = sqlite3.connect(path, isolation_level=None, timeout=60)
            # A killed process leaves the file whole even so; only a power cut could cost the journal.
            self._database.execute("PRAGMA synchronous = OFF")
            self._database.execute("CREATE TABLE IF NOT EXISTS finished (fingerprint TEXT PRIMARY KEY, outcome TEXT)")
            self._stored = dict(self._database.execute("SELECT fingerprint, outcome FROM finished"))
        except sqlite3.Error as error:
            raise Refusal(
                f"Cannot use {path} ({error}). Delete it to start afresh, or choose another output."
            ) from None

    def get(self, key: str) -> Outcome | None:
        return Outcome(**json.loads(self._stored[key])) if key in self._stored else None

    def put(self, key: str, outcome: Outcome) -> None:
        if not outcome.error:
            # On a full disk or a lost share only resuming is lost. The output reports such faults.
            with suppress(sqlite3.Error):
                self._database.execute(
                    "INSERT OR REPLACE INTO finished VALUES (?, ?)", (key, json.dumps(vars(outcome)))
                )

    def close(self) -> None:
        self._database.close()
