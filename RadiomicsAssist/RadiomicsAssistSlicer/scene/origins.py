"""Where a volume of the scene came from, and what is known of it."""

import json
from pathlib import Path
from typing import Any

import slicer

from RadiomicsAssistLib.images.pictures import is_picture_file

_FACTS, _UNIT = "RadiomicsAssist.Facts", "RadiomicsAssist.Unit"


def source_files(node: Any) -> list[str]:
    """The DICOM database knows a series even after its scene has been saved as NRRD."""
    if (uids := node.GetAttribute("DICOM.instanceUIDs")) and slicer.dicomDatabase and slicer.dicomDatabase.isOpen:
        files = [slicer.dicomDatabase.fileForInstance(uid) for uid in uids.split()]
        if all(files):
            return files
    if not (storage := node.GetStorageNode()) or not storage.GetFileName():
        return []
    others = (storage.GetFullNameFromNthFileName(number) for number in range(storage.GetNumberOfFileNames()))
    return list(dict.fromkeys([storage.GetFullNameFromFileName(), *others]))


def stored_facts(node: Any) -> dict[str, Any] | None:
    """Those of an image that the engine read itself."""
    return dict(json.loads(text)) if (text := node.GetAttribute(_FACTS)) else None


def store_facts(node: Any, facts: dict[str, Any]) -> None:
    node.SetAttribute(_FACTS, json.dumps(facts))


def declared_unit(node: Any) -> str:
    """By the user, or by the extension that converted it."""
    code = node.GetVoxelValueUnits()
    return str(node.GetAttribute(_UNIT) or ("SUV" if code and code.GetCodeValue() == "{SUVbw}g/ml" else ""))


def declare_unit(node: Any, unit: str) -> None:
    node.SetAttribute(_UNIT, unit or None)
    node.Modified()


def is_picture(node: Any) -> bool:
    return (
        bool(node.GetImageData())
        and node.GetImageData().GetDimensions()[2] == 1
        and (
            (stored_facts(node) or {}).get("is_picture")
            or any(is_picture_file(Path(file)) for file in source_files(node))
        )
    )


def patient_of(node: Any) -> str:
    """The DICOM ID, if the engine or Slicer's DICOM module loaded it."""
    if facts := stored_facts(node):
        return str(facts["patient"])
    hierarchy = slicer.mrmlScene.GetSubjectHierarchyNode()
    item = hierarchy.GetItemByDataNode(node)
    item = item and hierarchy.GetItemAncestorAtLevel(item, "Patient")
    return str(hierarchy.GetItemAttribute(item, "DICOM.PatientID")) if item else ""
