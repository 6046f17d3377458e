"""A training run. Plain Python."""

from pathlib import Path
from typing import Any

from RadiomicsAssistSlicer.long_work import LongWork


class Training(LongWork):
    # Of the last run, if that finished.
    folder: Path | None = None

    def train(self, protocol: str, overrides: dict[str, Any], source: dict[str, Any], out: Path) -> None:
        def finished(result: dict[str, list[str]]) -> None:
            self.folder = out
            # Its process has no more to do, and holds the whole cohort in memory.
            self.cancel()
            self.say("\n".join([*result["lines"], *(f"\n{finding}" for finding in result["findings"])]))

        self.folder = None
        self.start("train", {"protocol": protocol, "overrides": overrides, "source": source, "out": str(out)}, finished)
        self.say("Reading the cohort")
