"""A case list to step through. A process of its own computes every result and reads the next case. Plain Python."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from RadiomicsAssistSlicer.engine.client import Client, Listener
from RadiomicsAssistSlicer.engine.engine import Engine

# Results arrive in growing batches: the first at once, and never so many that the next case waits long.
_LARGEST_BATCH = 16

Loaded = dict[str, Any]


class Worklist:
    def __init__(self, engine: Engine, background: Client, on_change: Callable[[], None]) -> None:
        self._engine, self._background, self._on_change = engine, background, on_change
        self.path: Path | None = None
        self.model: Path | None = None
        self.case_ids: list[str] = []
        # As `predict --cases` writes them.
        self.rows: dict[str, dict[str, Any]] = {}
        self.message = ""
        self._ahead: dict[str, Loaded] = {}
        self._computing: set[str] = set()
        self._is_computing = False
        # Answers to an earlier list, or for a case that is no longer wanted, are dropped.
        self._opening: object = None
        self.loading: str | None = None

    def open(self, path: Path, model: Path, then: Callable[[], None]) -> None:
        def opened(case_ids: list[str]) -> None:
            self.case_ids, self.message = case_ids, ""
            then()
            self._compute()

        self.close()
        self.path, self.model, self.message, self._opening = path, model, "Reading the list…", object()
        self._ask(self._engine, "worklist_ids", opened)

    def close(self) -> None:
        self._opening = self.path = self.loading = None
        self._background.stop()
        self.case_ids, self.rows, self.message, self._ahead, self._is_computing = [], {}, "", {}, False
        self._on_change()

    def load(self, case_id: str, then: Callable[[Loaded], None]) -> None:
        def loaded(case: Loaded) -> None:
            if self.loading == case_id:
                self.loading, self.message = None, case["problem"]
                then(case)
                self._read_ahead(case_id)

        def refused(message: str) -> None:
            loaded({"images": {}, "outlines": {}, "clinical": {}, "problem": message})

        self.loading, self.message = case_id, "Reading the case…"
        if case_id in self._ahead:
            loaded(self._ahead.pop(case_id))
        else:
            self._ask(self._engine, "worklist_case", loaded, refused, case_id=case_id)
        self._on_change()

    def renew(self, case_id: str) -> None:
        """Its outline has been edited."""
        self.rows.pop(case_id, None)
        self._ahead.pop(case_id, None)
        self._computing.discard(case_id)
        self._compute()
        self._on_change()

    def retry(self) -> None:
        """The cases without a result, in a new process: what they lacked may have been installed."""
        if self.path:
            self._background.stop()
            self.rows = {case_id: row for case_id, row in self.rows.items() if "error" not in row}
            self.message = ""
            self._compute()

    def _read_ahead(self, case_id: str) -> None:
        ahead: dict[str, Loaded] = {}
        self._ahead = ahead
        for following in self.case_ids[self.case_ids.index(case_id) + 1 :][:1]:
            keep = partial(ahead.__setitem__, following)
            self._ask(self._background, "worklist_case", keep, lambda _: None, case_id=following)

    def _compute(self) -> None:
        def computed(rows: list[dict[str, Any]]) -> None:
            self.rows |= {row["case_id"]: row for row in rows if row["case_id"] in self._computing}
            self._is_computing = False
            self._compute()

        def refused(message: str) -> None:
            self._is_computing, self.message = False, message

        if self._is_computing:
            return
        if waiting := [case_id for case_id in self.case_ids if case_id not in self.rows]:
            batch = waiting[: min(len(self.rows) + 1, _LARGEST_BATCH)]
            self._is_computing, self._computing = True, set(batch)
            self._ask(self._background, "worklist_results", computed, refused, case_ids=batch)
        else:
            self._ask(self._background, "worklist_table", lambda _: None, rows=list(map(self.rows.get, self.case_ids)))

    def _ask(
        self,
        worker: Engine | Client,
        operation: str,
        then: Callable[[Any], None],
        refused: Callable[[str], None] | None = None,
        **arguments: Any,
    ) -> None:
        def if_wanted(use: Callable[[Any], None]) -> Callable[[Any], None]:
            def receive(answer: Any) -> None:
                if self._opening is opening:
                    use(answer)
                    self._on_change()

            return receive

        opening, say = self._opening, partial(setattr, self, "message")
        listener = Listener(if_wanted(then), if_wanted(refused or say), lambda _: None)
        worker.request(operation, {"model": str(self.model), "cases": str(self.path), **arguments}, listener)
