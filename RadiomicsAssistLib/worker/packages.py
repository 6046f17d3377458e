"""What the engine requires, and the folders where Slicer's set-up puts it. Needs only the standard library."""

import os
import sys
import tomllib
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.files import shipped


def requirements(extra: str | None = None) -> list[str]:
    project = tomllib.loads(shipped("pyproject.toml").read_text(encoding="utf-8"))["project"]
    return list(project["optional-dependencies"][extra] if extra else project["dependencies"])


def set_up_home() -> Path:
    if chosen := os.environ.get("RADIOMICS_ASSIST_HOME"):
        return Path(chosen).absolute()
    variable, default = {
        "win32": ("LOCALAPPDATA", "AppData/Local"),
        "darwin": ("", "Library/Application Support"),
    }.get(sys.platform, ("XDG_DATA_HOME", ".local/share"))
    return Path(os.environ.get(variable) or Path.home() / default, "RadiomicsAssist")


def wheels_folder(home: Path) -> Path | None:
    """If there is one, set-up installs from it alone."""
    if chosen := os.environ.get("RADIOMICS_ASSIST_WHEELS"):
        return Path(chosen).absolute()
    return home / "wheels" if (home / "wheels").is_dir() else None


@cache
def _edition() -> str:
    """Changes with every update, also one that keeps the version."""
    engine = Path(__file__).resolve().parents[1]
    return f"{__version__} in {engine}\n{max(path.stat().st_mtime_ns for path in engine.rglob('*.py'))}"


@dataclass(frozen=True)
class Packages:
    """A folder that set-up fills, and marks as its last step. None if the Python has the packages already."""

    folder: Path | None

    @property
    def is_ready(self) -> bool:
        return self.folder is None or (self.folder / "READY").exists()

    @property
    def prepared_by(self) -> str:
        """The copy of the engine that last compiled its kernels there."""
        return (self.folder / "READY").read_text(encoding="utf-8") if self.folder and self.is_ready else ""

    @property
    def is_current(self) -> bool:
        return self.folder is None or self.prepared_by == _edition()

    def mark_ready(self) -> None:
        if self.folder:
            # A folder that an administrator has set up may be read-only.
            with suppress(*[OSError] * self.is_ready):
                (self.folder / "READY").write_text(_edition(), encoding="utf-8")


def packages_in(home: Path, name: str) -> list[Packages]:
    return [Packages(folder) for folder in sorted(home.glob(f"{name}-*/"))]
