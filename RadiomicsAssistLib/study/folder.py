"""The coordinator's folder: the frozen protocol and cases, what was issued, and what came back."""

from collections import defaultdict
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.study.clock import SYSTEM, Clock
from RadiomicsAssistLib.study.journal import Entry, Journal
from RadiomicsAssistLib.study.settings import Settings, settings_from
from RadiomicsAssistLib.study.voxel_files import StoredImage

STUDY_FILE, IMAGES_FOLDER, MODEL_FILE = "study.sqlite", "frozen-images", "frozen-model.ramodel"


def image_file(folder: Path, case: int, image: int) -> Path:
    return folder / IMAGES_FOLDER / f"{case}-{image}.voxels"


@dataclass(frozen=True)
class FrozenCase:
    number: int
    case_id: str
    # Cases of one patient, or with one image, share it.
    group: str
    truth: str
    is_practice: bool
    clinical: dict[str, dict[str, str]]
    images: list[StoredImage]
    is_aligned: bool
    rois: list[dict[str, Any]]
    prediction: dict[str, Any]

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "FrozenCase":
        return replace(cls(**data), images=list(map(StoredImage.from_json, data["images"])))


@dataclass(frozen=True)
class Returned:
    """An entry of a reader's log, and when the coordinator first saw it."""

    entry: Entry
    collected: float


@dataclass
class Package:
    reader: str
    round: int
    issued: float
    # The digest of its first entry.
    identity: str
    # Each alias with its case's number.
    aliases: dict[str, int]
    # From the study's folder.
    place: str
    # Why the coordinator issued it early, or issued it in place of another.
    override: str
    replacement: str
    returned: list[Returned] = field(default_factory=list)


class Study:
    def __init__(self, folder: Path, clock: Clock = SYSTEM) -> None:
        if not (folder / STUDY_FILE).is_file():
            raise Refusal(f"{folder} is no study: it has no {STUDY_FILE}. Give the folder that set-up wrote.")
        self.folder, self.clock = folder.resolve(), clock
        self.journal = Journal.open(self.folder / STUDY_FILE)
        self.protocol = self.journal.entries[0].data
        self.settings: Settings = settings_from(self.protocol["settings"])
        self.packages: dict[str, Package] = {}
        for entry in self.journal.entries:
            self._take_in(entry)

    @cached_property
    def cases(self) -> list[FrozenCase]:
        return [FrozenCase.from_json(entry.data) for entry in self.journal.of_kind("case")]

    @property
    def packages_folder(self) -> Path:
        """Beside the study and not in it, so that it can be shared without the truth."""
        return self.folder.with_name(f"{self.folder.name}-packages")

    def rounds_of(self, reader: str) -> list[list[tuple[int, list[str]]]]:
        return list(self.protocol["schedule"][reader])

    def packages_of(self, reader: str) -> dict[int, list[Package]]:
        """By round. There are several where one was replaced."""
        by_round = defaultdict(list)
        for package in self.packages.values():
            if package.reader == reader:
                by_round[package.round].append(package)
        return dict(by_round)

    def reader_named(self, name: str) -> str:
        if found := [reader for reader in self.settings.readers if reader.casefold() == name.strip().casefold()]:
            return found[0]
        raise Refusal(f"The study has no reader '{name}'. Its readers are {listed(self.settings.readers)}.")

    def record(self, kind: str, data: dict[str, Any]) -> None:
        self.journal.append([(self.clock.now(), kind, data)])
        self._take_in(self.journal.entries[-1])

    def _take_in(self, entry: Entry) -> None:
        if entry.kind == "issued":
            self.packages[entry.data["identity"]] = Package(issued=entry.time, **entry.data)
        elif entry.kind == "collected":
            package = self.packages[entry.data["identity"]]
            # Should the coordinator's clock have gone back, the results still came after the package.
            moment = max(entry.time, package.issued)
            package.returned += [Returned(Entry(*row), moment) for row in entry.data["entries"]]
