"""What the panel has to know of a model. Needs only the standard library."""

from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.models.archive import damaged, read_archive
from RadiomicsAssistLib.models.deep_needs import DeepNeeds, deep_needs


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
    # By feature and then by class, the percentiles of the training cases.
    percentiles: dict[str, dict[str, list[float]]] = field(default_factory=dict)
    holds_cases: bool = False
    deep: DeepNeeds = field(default_factory=lambda: DeepNeeds(False, []))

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
            {
                feature: {
                    name: list(map(float, own)) for name, own in zip(manifest["classes"], rows, strict=True) if own
                }
                for feature, rows in (manifest.get("domain") or {}).get("by_class", {}).items()
            },
            bool(manifest["vote"].get("embeds_training_rows")),
            deep_needs(manifest),
        )
    except (KeyError, AttributeError, TypeError, ValueError):
        raise damaged(path, "its inputs are not described") from None
