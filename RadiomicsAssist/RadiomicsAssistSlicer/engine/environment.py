"""Where the engine's packages are, and the commands that install and use them. Plain Python."""

import hashlib
import os
import sys
import sysconfig
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from RadiomicsAssistSlicer import ROOT

_LAUNCH = str(ROOT / "RadiomicsAssistLib" / "worker" / "launch.py")
# PyPI's PyTorch for Linux brings gigabytes of CUDA, and that for Windows has none.
_TORCH_INDEXES = {
    ("linux", False): "https://download.pytorch.org/whl/cpu",
    ("win32", True): "https://download.pytorch.org/whl/cu128",
}


@dataclass(frozen=True)
class Packages:
    """A folder that set-up fills. None if the Python has the packages already."""

    folder: Path | None

    @property
    def is_ready(self) -> bool:
        return self.folder is None or (self.folder / "READY").exists()

    def mark_ready(self) -> None:
        if self.folder:
            (self.folder / "READY").touch()


@dataclass(frozen=True)
class Environment:
    python: str
    # Where set-up puts the packages. None if `python` has them already.
    home: Path | None

    @cached_property
    def _project(self) -> dict[str, Any]:
        # An installed extension shares its folder with others, so it keeps this file inside its own package.
        installed = Path(__file__).parents[1] / "pyproject.toml"
        project = installed if installed.exists() else ROOT / "pyproject.toml"
        return dict(tomllib.loads(project.read_text(encoding="utf-8"))["project"])

    @property
    def requirements(self) -> list[str]:
        return list(self._project["dependencies"])

    def deep_steps(self, *, with_gpu: bool) -> list[list[str]]:
        """pip's arguments: first PyTorch, from one index alone so that no other build can slip in, then the rest."""
        extra = self._project["optional-dependencies"]["deep"]
        torch = [name for name in extra if name.startswith("torch")]
        index = os.environ.get("RADIOMICS_ASSIST_TORCH_INDEX") or _TORCH_INDEXES.get((sys.platform, with_gpu))
        return [[*torch, *(["--index-url", index] if index else [])], ["--no-deps", *(set(extra) - set(torch))]]

    @cached_property
    def core(self) -> Packages:
        return self._packages("engine", self.requirements)

    @cached_property
    def deep(self) -> Packages:
        return self._packages("deep", self._project["optional-dependencies"]["deep"])

    def _packages(self, name: str, requirements: list[str]) -> Packages:
        """Named after what it holds, so that new requirements or another Python get a folder of their own."""
        identity = repr([requirements, sysconfig.get_python_version(), sysconfig.get_platform()])
        return Packages(self.home and self.home / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}")

    @property
    def install_command(self) -> list[str]:
        return [self.python, "-P", _LAUNCH, "install"]

    @property
    def serve_command(self) -> list[str]:
        if self.home is None:
            return [self.python, "-P", _LAUNCH, "serve"]
        return [self.python, "-P", "-S", _LAUNCH, "serve", str(self.core.folder), str(self.deep.folder)]
