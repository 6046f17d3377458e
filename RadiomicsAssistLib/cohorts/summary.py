"""How a run over a case list went. Needs only the standard library, so that Slicer's side uses it too."""

from dataclasses import dataclass, field
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal


@dataclass
class RunSummary:
    """Warnings and failures are lines that begin with their cases."""

    cases: int
    reused: int
    warnings: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)

    def raise_failures(self, out: Path) -> None:
        if self.failures:
            headline = f"{len(self.failures)} of {self.cases} cases failed; {out} has the results of the others."
            raise Refusal("\n".join([headline, *self.failures]))
