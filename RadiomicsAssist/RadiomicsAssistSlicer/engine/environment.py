"""Where the engine's packages are, and the commands that install and use them. Plain Python."""

import hashlib
import sysconfig
import tomllib
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from RadiomicsAssistSlicer import ROOT

_LAUNCH = str(ROOT / "RadiomicsAssistLib" / "worker" / "launch.py")


@dataclass(frozen=True)
class Environment:
    python: str
    # Where set-up puts the packages. None if `python` has them already.
    home: Path | None

    @cached_property
    def requirements(self) -> list[str]:
        # An installed extension shares its folder with others, so it keeps this file inside its own package.
        installed = Path(__file__).parents[1] / "pyproject.toml"
        project = installed if installed.exists() else ROOT / "pyproject.toml"
        return list(tomllib.loads(project.read_text(encoding="utf-8"))["project"]["dependencies"])

    @cached_property
    def packages(self) -> Path | None:
        """Named after what it holds, so that new requirements or another Python get a folder of their own."""
        identity = repr([self.requirements, sysconfig.get_python_version(), sysconfig.get_platform()])
        return self.home and self.home / f"engine-{hashlib.sha256(identity.encode()).hexdigest()[:12]}"

    @property
    def is_ready(self) -> bool:
        return self.packages is None or (self.packages / "READY").exists()

    def mark_ready(self) -> None:
        if self.packages:
            (self.packages / "READY").touch()

    @property
    def install_command(self) -> list[str]:
        return [self.python, "-P", _LAUNCH, "install"]

    @property
    def serve_command(self) -> list[str]:
        if self.packages is None:
            return [self.python, "-P", _LAUNCH, "serve"]
        return [self.python, "-P", "-S", _LAUNCH, "serve", str(self.packages)]
