"""A case list under review. Outlines that were edited are kept beside it, and stand in for the listed ones."""

import hashlib
import re
from dataclasses import replace
from pathlib import Path

from RadiomicsAssistLib.cases.case import CaseFiles

_LONGEST_NAME = 60


def review_folder(case_list: Path) -> Path:
    return case_list.with_name(f"{case_list.stem}-review")


def outline_file(case_list: Path, case_id: str, input_name: str = "") -> Path:
    """Without a name, the outline that carries over. The digest tells apart IDs that a file system would not."""
    readable = re.sub(r"[^\w-]", "_", case_id, flags=re.ASCII)[:_LONGEST_NAME]
    digest = hashlib.sha256(case_id.encode()).hexdigest()[:8]
    return review_folder(case_list) / "outlines" / f"{readable}-{digest}{f'.{input_name}' * bool(input_name)}.seg.nrrd"


def with_edits(case_list: Path, case_id: str, files: CaseFiles) -> CaseFiles:
    """The first segment of each edited file is the case's ROI."""
    if not (shared := outline_file(case_list, case_id)).is_file():
        return files
    inputs = {}
    for name, given in files.inputs.items():
        own = outline_file(case_list, case_id, name)
        inputs[name] = replace(given, mask=own if own.is_file() else None, roi=_first_segment(own))
    return replace(files, inputs=inputs, mask=shared, roi=_first_segment(shared))


def _first_segment(path: Path) -> str | None:
    from RadiomicsAssistLib.images.roi import read_mask

    return next((segment.name for segment in read_mask(path).segments), None) if path.is_file() else None
