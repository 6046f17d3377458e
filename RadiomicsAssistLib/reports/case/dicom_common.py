"""What a case's DICOM objects have in common."""

from typing import Any

from pydicom.uid import ExplicitVRLittleEndian, generate_uid

from RadiomicsAssistLib import __version__

PRODUCT = "RadiomicsAssist"


def new_instance(series_number: int, description: str) -> dict[str, Any]:
    """Arguments for highdicom. Each object is a series of its own."""
    return {
        # Without a prefix they derive from a UUID, which needs no registered root.
        "series_instance_uid": generate_uid(None),
        "sop_instance_uid": generate_uid(None),
        "series_number": series_number,
        "instance_number": 1,
        "series_description": long_string(f"{description} (research use only)"),
        "manufacturer": PRODUCT,
        "manufacturer_model_name": PRODUCT,
        "software_versions": __version__,
        "device_serial_number": "0",
        "content_qualification": "RESEARCH",
        "specific_character_set": "ISO_IR 192",
        "transfer_syntax_uid": ExplicitVRLittleEndian,
    }


def printable(text: str) -> str:
    return "".join(letter if letter.isprintable() else " " for letter in text).strip() or "-"


def long_string(text: str) -> str:
    """DICOM's LO, in which a backslash would begin a second value. Its 64 characters are bytes to many readers."""
    return printable(text).replace("\\", "/").encode()[:64].decode(errors="ignore").strip()
