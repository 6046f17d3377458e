"""Where encoders are kept. Needs only the standard library, so that the panel can ask before anything is fetched."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from RadiomicsAssistLib.errors import Refusal

CONFIG, PREPROCESSOR, WEIGHTS = "config.json", "preprocessor_config.json", "model.safetensors"
# The weights come last, so that where they are, there is everything.
FILES = (CONFIG, PREPROCESSOR, WEIGHTS)
NEEDS_DEEP = 'Deep features need PyTorch, MONAI and safetensors, which are not installed. Run: pip install ".[deep]"'
_HUB_NAME = re.compile(r"\w[\w.-]*/\w[\w.-]*", re.ASCII)


def _user_cache() -> Path:
    return Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")


def cache_folder() -> Path:
    return Path(os.environ.get("RADIOMICS_ASSIST_CACHE") or _user_cache() / "radiomics-assist")


def kept_encoders() -> Path:
    return cache_folder() / "encoders"


def hub_address() -> str:
    return (os.environ.get("HF_ENDPOINT") or "https://huggingface.co").rstrip("/")


def _hub_folder() -> Path:
    """Shared with Hugging Face's own libraries."""
    home = Path(os.environ.get("HF_HOME") or _user_cache() / "huggingface")
    return Path(os.environ.get("HF_HUB_CACHE") or home / "hub").expanduser()


@dataclass(frozen=True)
class Source:
    """A model on Hugging Face at one commit; or, without a revision, a folder."""

    name: str
    revision: str | None = None
    # Of its weights, where that is known.
    bytes: int | None = field(default=None, compare=False)

    def __post_init__(self) -> None:
        if self.revision and not (_HUB_NAME.fullmatch(self.name) and re.fullmatch("[0-9a-f]{40}", self.revision)):
            raise ValueError("an encoder with a revision is named OWNER/MODEL, and the revision is a whole commit")

    def __str__(self) -> str:
        return f"{self.name} at {self.revision[:7]}" if self.revision else self._own_name

    @property
    def _own_name(self) -> str:
        return re.split(r"[\\/]", self.name.rstrip("\\/"))[-1]

    @property
    def folder(self) -> Path:
        if self.revision:
            return _hub_folder() / f"models--{self.name.replace('/', '--')}" / "snapshots" / self.revision
        # A protocol may give a path. A model gives only a name.
        return path if (path := Path(self.name)).is_dir() else kept_encoders() / self._own_name

    @property
    def absent_files(self) -> list[str]:
        return [name for name in FILES if not (self.folder / name).is_file()]

    @property
    def needs_download(self) -> bool:
        return bool(self.revision and self.absent_files)

    def check_present(self) -> None:
        if self.needs_download:
            raise Refusal(
                f"The encoder {self} is not on this computer. Add --download to fetch it from {hub_address()}, "
                "or agree to that in the panel."
            )
        if absent := self.absent_files:
            raise Refusal(
                f"The encoder {self.name} is no folder with {', '.join(absent)}. For one on Hugging Face, give its "
                f"commit as 'revision'; else put its files there, or into {self.folder}."
            )


def download_question(sources: list[Source]) -> str:
    names = " and ".join(f"{one} ({one.bytes / 1e6:.0f} MB)" if one.bytes else str(one) for one in sources)
    return f"Download the encoder {names} from {hub_address()}? It has a licence of its own. No image is sent."
