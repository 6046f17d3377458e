"""DICOM images, SUV, segmentations and structure sets. Importing it does not load pydicom."""

from pathlib import Path


def is_dicom_file(path: Path) -> bool:
    with path.open("rb") as file:
        start = file.read(132)
    # Older archives leave out the preamble, and begin with a tag of group 2 or 8.
    return start[128:] == b"DICM" or (start[:2] in (b"\x02\0", b"\x08\0") and start[3:4] == b"\0")
