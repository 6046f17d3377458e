"""What a reader's package asks of its reader. Needs only numpy."""

from dataclasses import dataclass, field, replace
from typing import Any

from RadiomicsAssistLib.study.voxel_files import StoredImage

READS_FILE, CASES_FOLDER = "reads.sqlite", "cases"


@dataclass(frozen=True)
class Question:
    text: str
    # Without any, the answer is free text.
    choices: list[str] = field(default_factory=list)
    required: bool = False


@dataclass(frozen=True)
class Form:
    """The same for every read of a study."""

    classes: list[str]
    target: str
    questions: list[Question]
    lesion_mark: bool

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Form":
        return replace(cls(**data), questions=[Question(**question) for question in data["questions"]])


@dataclass(frozen=True)
class Item:
    """A case, as a reader knows it."""

    alias: str
    # In the order in which they are read, one right after the other.
    arms: list[str]
    is_practice: bool
    # When its washout ends.
    opens: float
    images: list[StoredImage]
    # Whether the images share their coordinates.
    is_aligned: bool

    @property
    def image_files(self) -> list[str]:
        return [f"{self.alias}-{number}.voxels" for number in range(1, len(self.images) + 1)]

    def sealed_file(self, arm: str) -> str:
        return f"{self.alias}-{arm}.sealed"


@dataclass(frozen=True)
class Plan:
    title: str
    instructions: str
    reader: str
    round: int
    rounds: int
    washout_days: float
    form: Form
    layout: str
    window: str | None
    key: str
    simulated: str
    items: list[Item]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "Plan":
        items = [
            replace(Item(**item), images=list(map(StoredImage.from_json, item["images"]))) for item in data["items"]
        ]
        return replace(cls(**data), form=Form.from_json(data["form"]), items=items)
