"""Taking readers' results into the study."""

from dataclasses import astuple, dataclass, field
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.study.folder import STUDY_FILE, Study
from RadiomicsAssistLib.study.journal import Journal
from RadiomicsAssistLib.study.plan import READS_FILE


@dataclass
class Collection:
    new_answers: int = 0
    # One for each file that was not taken.
    refusals: list[str] = field(default_factory=list)


def collect(study: Study, paths: list[Path]) -> Collection:
    """From results files, packages or folders of them; without any, from where the packages were issued.

    What is known already is passed over, so that doing it twice, or with an older copy, changes nothing.
    """
    collection = Collection()
    places = (study.folder / package.place / READS_FILE for package in study.packages.values())
    files = [file for path in paths for file in _files_in(path)] if paths else list(filter(Path.is_file, places))
    for file in dict.fromkeys(files):
        try:
            collection.new_answers += _collect_file(study, file)
        except Refusal as refusal:
            collection.refusals.append(str(refusal))
    return collection


def _files_in(path: Path) -> list[Path]:
    """Mail programs and browsers rename what they save, so any SQLite file will do."""
    # Hidden are an interrupted issue's remains, and macOS's notes on files.
    within = (file for file in sorted(path.rglob("*.sqlite")) if "/." not in f"/{file.relative_to(path).as_posix()}")
    found = [file for file in within if file.name != STUDY_FILE] if path.is_dir() else [path]
    if not found or not path.exists():
        raise Refusal(f"{path} holds no {READS_FILE}. Give that file, or the reader's whole package, unzipped.")
    return found


def _collect_file(study: Study, file: Path) -> int:
    first, *entries = Journal.open(file).entries
    if not (package := study.packages.get(first.digest)):
        raise Refusal(f"{file} is from no package that this study has issued. Collect it into its own study.")
    known = {returned.entry.digest for returned in package.returned}
    if new := [entry for entry in entries if entry.digest not in known]:
        study.record("collected", {"identity": package.identity, "entries": list(map(astuple, new))})
    return sum(entry.kind == "answer" for entry in new)
