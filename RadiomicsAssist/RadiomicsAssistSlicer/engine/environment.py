"""Where the engine's packages are, and the commands that install and use them. Plain Python."""

import hashlib
import os
import shutil
import sys
import sysconfig
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from RadiomicsAssistLib.worker.packages import Packages, packages_in, requirements, set_up_home, wheels_folder
from RadiomicsAssistSlicer import ROOT

_LAUNCH = str(ROOT / "RadiomicsAssistLib" / "worker" / "launch.py")
# PyPI's PyTorch for Linux brings gigabytes of CUDA, and that for Windows has none.
_TORCH_INDEXES = {
    ("linux", False): "https://download.pytorch.org/whl/cpu",
    ("win32", True): "https://download.pytorch.org/whl/cu128",
}

# The arguments of one request to install.
Step = dict[str, Any]


@dataclass(frozen=True)
class Environment:
    python: str
    # Where set-up puts the packages. None if `python` has them already.
    home: Path | None

    @classmethod
    def in_slicer(cls) -> Self:
        if python := os.environ.get("RADIOMICS_ASSIST_PYTHON"):
            return cls(python, home=None)
        return cls(shutil.which("PythonSlicer") or "PythonSlicer", set_up_home())

    @cached_property
    def core(self) -> Packages:
        return self._packages("engine", requirements())

    @cached_property
    def deep(self) -> Packages:
        return self._packages("deep", requirements("deep"))

    def _packages(self, name: str, wanted: list[str]) -> Packages:
        """Named after what it holds, so that new requirements or another Python get a folder of their own."""
        identity = repr([wanted, sysconfig.get_python_version(), sysconfig.get_platform()])
        return Packages(self.home and self.home / f"{name}-{hashlib.sha256(identity.encode()).hexdigest()[:12]}")

    @property
    def needs_other_packages(self) -> bool:
        """Whether the only finished set-up is that of another version."""
        others = packages_in(self.home, "engine") if self.home and not self.core.is_ready else []
        return any(other.is_ready for other in others)

    def core_steps(self) -> list[Step]:
        return [self._step(self.core, requirements())]

    def deep_steps(self, *, with_gpu: bool) -> list[Step]:
        """First PyTorch, from the index that has the wanted build, then the rest."""
        extra = requirements("deep")
        torch = [name for name in extra if name.startswith("torch")]
        index = os.environ.get("RADIOMICS_ASSIST_TORCH_INDEX") or _TORCH_INDEXES.get((sys.platform, with_gpu))
        return [
            self._step(self.deep, torch, index=index, with_gpu=with_gpu),
            self._step(self.deep, [name for name in extra if name not in torch], is_addition=True),
        ]

    def _step(self, packages: Packages, wanted: list[str], **options: Any) -> Step:
        wheels = self.home and wheels_folder(self.home)
        return {"folder": str(packages.folder), "requirements": wanted, "wheels": wheels and str(wheels), **options}

    @property
    def install_command(self) -> list[str]:
        return [self.python, "-P", _LAUNCH, "install"]

    @property
    def serve_command(self) -> list[str]:
        if self.home is None:
            return [self.python, "-P", _LAUNCH, "serve"]
        return [self.python, "-P", "-S", _LAUNCH, "serve", str(self.core.folder), str(self.deep.folder)]
