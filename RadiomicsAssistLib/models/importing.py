"""Taking a model file into the library."""

import filecmp
from itertools import count
from pathlib import Path

from RadiomicsAssistLib.models.archive import find_model, known_models, title_of
from RadiomicsAssistLib.models.copying import copy_model
from RadiomicsAssistLib.models.library import SUFFIX, library_folder
from RadiomicsAssistLib.models.model import load_model


def import_model(name_or_path: str | Path) -> Path:
    """Only a model that runs is taken, and none is replaced. It is named after its file, never by its content."""
    path, known = find_model(name_or_path), known_models()
    load_model(path)
    if same := next((other for other in known.values() if filecmp.cmp(path, other, shallow=False)), None):
        return same
    title, taken = title_of(path).lstrip(".") or "model", {name.casefold() for name in known}
    names = (title + f"-{number}" * (number > 1) for number in count(1))
    target = library_folder() / (next(name for name in names if name.casefold() not in taken) + SUFFIX)
    copy_model(path, target)
    return target
