"""Finding segmenters. Needs only the standard library, so that Slicer can list them before the engine is set up."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import shipped
from RadiomicsAssistLib.segmentation.labels import read_labels, same_name
from RadiomicsAssistLib.segmentation.published import PUBLISHED, Published, published

__all__ = ["NEEDS_DEEP", "PROMPT_REACH_MM", "PUBLISHED", "Published", "Segmenter"]
__all__ += ["find_segmenter", "installed_segmenters"]

NEEDS_DEEP = 'Automatic outlines need PyTorch and MONAI, which are not installed. Run: pip install ".[deep]"'
# No voxel is read that lies further than this beyond the prompt's points, along any axis of the image.
PROMPT_REACH_MM = 64.0
CHECKPOINT, LABELS, TRAITS = "model.pt", "labels.csv", "segmenter.json"


@dataclass(frozen=True)
class Segmenter:
    name: str
    folder: Path
    labels: dict[int, str]
    needs_prompt: bool
    modality: str | None
    terms: dict[int, tuple[str, ...]] = field(default_factory=dict, repr=False)

    def labels_named(self, names: Sequence[str]) -> list[int]:
        """The labels with these names, standard terms or numbers."""
        return list(dict.fromkeys(label for name in names for label in self._labels_named(name)))

    def _labels_named(self, wanted: str) -> list[int]:
        labels = (
            [label for label, name in self.labels.items() if same_name(wanted, name)]
            or [label for label, terms in self.terms.items() if any(same_name(wanted, term) for term in terms)]
            or [label for label in self.labels if str(label) == wanted.strip()]
        )
        if not labels:
            raise Refusal(f"{self.name} has no segment '{wanted}'. Choose from: {', '.join(self.labels.values())}.")
        return labels


def downloads_folder() -> Path:
    """Shared with the SlicerMONAIAuto3DSeg extension."""
    return Path.home() / ".MONAIAuto3DSeg" / "models"


def model_folder(root: Path) -> Path | None:
    """Where the model's files are: an archive may keep them in a folder of its own."""
    candidates = (path.parent for depth in range(3) for path in sorted(root.glob("*/" * depth + LABELS)))
    return next((folder for folder in candidates if (folder / CHECKPOINT).is_file()), None)


def installed_segmenters() -> dict[str, Path]:
    installed: dict[str, Path] = {}
    for shelf in (shipped("Resources/Models"), downloads_folder()):
        for root in sorted(shelf.glob("*/")):
            if folder := model_folder(root):
                installed.setdefault(root.name, folder)
    return installed


def find_segmenter(id_or_folder: str | Path) -> Segmenter:
    name, installed = str(id_or_folder), installed_segmenters()
    if name in installed:
        return read_segmenter(name, installed[name])
    path = Path(id_or_folder).expanduser().resolve()
    root = path.parent if path.name in (CHECKPOINT, LABELS) else path
    if name and (folder := model_folder(root)):
        if folder != root and len(list(root.glob("*/" * len(folder.relative_to(root).parts) + CHECKPOINT))) > 1:
            raise Refusal(f"The folder {root} holds several segmenters. Choose the folder of one.")
        return read_segmenter(root.name, folder)
    if published(name):
        raise Refusal(f"The segmenter {name} is not on this computer. Add --download, or press Download in the panel.")
    if name and root.is_dir():
        raise Refusal(f"The folder {root} is not a segmenter. Choose one that holds {CHECKPOINT} and {LABELS}.")
    raise Refusal(
        f"There is no segmenter '{name}'. Give a folder that holds {CHECKPOINT} and {LABELS}, "
        f"or one of: {', '.join({**installed, **PUBLISHED})}. "
        "If a model names it, put its folder beside the model file."
    )


def read_segmenter(name: str, folder: Path) -> Segmenter:
    labels, terms = read_labels(folder / LABELS)
    entry = published(name)
    needs_prompt, modality = False, entry.modality if entry else None
    if (path := folder / TRAITS).is_file():
        try:
            traits = json.loads(path.read_bytes())
            needs_prompt, modality = traits["needs_prompt"] is True, str(traits["modality"])
        except (OSError, ValueError, KeyError, TypeError):
            raise Refusal(f"{path} is damaged. Get a fresh copy of the segmenter.") from None
    return Segmenter(name, folder, labels, needs_prompt, modality, terms)
