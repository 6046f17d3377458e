"""What a model asks of the user. Needs only the standard library, so that the panel can lay out its form."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.models.archive import damaged, read_archive


@dataclass(frozen=True)
class NeededImage:
    region: str = "roi"


@dataclass(frozen=True)
class NeededOutline:
    segmenter: str
    inputs: list[str] = field(default_factory=list)
    segments: list[str] = field(default_factory=list)
    name: str = "ROI"


@dataclass(frozen=True)
class Needs:
    """The default stands in while there is no readable model."""

    inputs: dict[str, NeededImage] = field(default_factory=lambda: {"image": NeededImage()})
    clinical: dict[str, ClinicalField] = field(default_factory=dict)
    outline: NeededOutline | None = None

    @property
    def roi(self) -> bool:
        return any(wanted.region == "roi" for wanted in self.inputs.values())


def needs_of(path: Path) -> Needs:
    status = path.stat()
    return _read(path, status.st_mtime_ns, status.st_size)


@lru_cache(maxsize=8)
def _read(path: Path, modified: int, size: int) -> Needs:
    """The engine checks the file in full when it is used."""
    manifest = read_archive(path).manifest
    try:
        intake = manifest["intake"]
        inputs = intake.get("inputs", {}).items()
        return Needs(
            {name: NeededImage(wanted.get("region", "roi")) for name, wanted in inputs},
            {name: ClinicalField(**wanted) for name, wanted in intake.get("clinical", {}).items()},
            NeededOutline(**intake["outline"]) if intake.get("outline") else None,
        )
    except (KeyError, AttributeError, TypeError, ValueError):
        raise damaged(path, "its inputs are not described") from None
