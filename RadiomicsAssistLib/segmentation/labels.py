"""A segmenter's `labels.csv`. Needs only the standard library."""

import csv
import re
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal

_TERM_PARTS = (
    "SegmentedPropertyTypeCodeSequence",
    "SegmentedPropertyTypeModifierCodeSequence",
    "AnatomicRegionSequence",
    "AnatomicRegionModifierSequence",
)


def read_labels(path: Path) -> tuple[dict[int, str], dict[int, tuple[str, ...]]]:
    """Each label's name, and its standard terms without and with the anatomic region."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
            rows = {int(row["LabelValue"]): row for row in csv.DictReader(file, restval="") if any(row.values())}
        rows.pop(0, None)
        names = {label: row["Name"].strip() for label, row in rows.items()}
    except (OSError, csv.Error, KeyError, ValueError):
        names = {}
    if not names or not all(0 < label < 256 for label in names):
        raise Refusal(
            f"{path} cannot be read as a list of segments. It needs the columns LabelValue (1 to 255) and Name, "
            "and a row for each segment."
        )
    meanings = {label: [row.get(f"{part}.CodeMeaning", "") for part in _TERM_PARTS] for label, row in rows.items()}
    return names, {label: (" ".join(parts[:2]), " ".join(parts)) for label, parts in meanings.items()}


def same_name(first: str, second: str) -> bool:
    """Whether they differ only in case, separators or word order."""
    ours, theirs = (re.findall(r"[^\W_]+", name.casefold()) for name in (first, second))
    return bool(ours) and (sorted(ours) == sorted(theirs) or "".join(ours) == "".join(theirs))
