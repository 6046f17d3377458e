"""The user's own models, kept in one folder and known by name. Needs only the standard library."""

import os
from pathlib import Path

SUFFIX = ".ramodel"


def library_folder() -> Path:
    return Path(os.environ.get("RADIOMICS_ASSIST_MODELS") or Path.home() / ".RadiomicsAssist" / "models").absolute()


def models_in(folder: Path) -> dict[str, Path]:
    return {path.stem: path for path in sorted(folder.glob(f"[!.]*{SUFFIX}"))}
