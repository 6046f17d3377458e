"""Whether the `deep` extra is there, found out without the seconds that importing it takes."""

from importlib.util import find_spec

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep.library import NEEDS_DEEP


def check_installed() -> None:
    if not all(map(find_spec, ("torch", "monai", "safetensors"))):
        raise Refusal(NEEDS_DEEP)
