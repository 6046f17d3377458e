"""Whether the `deep` extra is there, found out without the seconds that importing it takes."""

from importlib.util import find_spec

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.library import NEEDS_DEEP


def is_installed() -> bool:
    return all(map(find_spec, ("torch", "monai", "safetensors")))


def check_installed() -> None:
    if not is_installed():
        raise Refusal(NEEDS_DEEP)
