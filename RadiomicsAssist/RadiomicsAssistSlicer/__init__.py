"""Slicer's side of RadiomicsAssist. It imports only what Slicer ships and the engine's light modules."""

import sys
from pathlib import Path

_MODULE_FOLDER = Path(__file__).resolve().parents[1]
# An installed extension has the engine beside the module; a checkout has it one folder up.
ROOT = _MODULE_FOLDER if (_MODULE_FOLDER / "RadiomicsAssistLib").is_dir() else _MODULE_FOLDER.parent
RESOURCES = ROOT / "Resources"

if str(ROOT) not in sys.path:
    sys.path.append(str(ROOT))
