"""The model file: a zip of a JSON manifest, a Markdown card and one ONNX graph for each member.

Needs only the standard library, so that Slicer can list models and show cards before the engine is set up.
"""

import json
import zipfile
import zlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing, shipped

FORMAT_VERSION = 2
SUFFIX = ".ramodel"
MAIN_MODEL = f"model{SUFFIX}"
MAX_UNPACKED_BYTES = 2**30


@dataclass(frozen=True)
class Archive:
    manifest: dict[str, Any]
    card: str
    graphs: dict[str, bytes]
    # As safetensors, by input.
    networks: dict[str, bytes] = field(default_factory=dict)


def bundled_models() -> dict[str, Path]:
    return {path.stem: path for path in sorted(shipped("Resources/Models").glob(f"*{SUFFIX}"))}


def find_model(name_or_path: str | Path) -> Path:
    bundled = bundled_models()
    path = bundled.get(str(name_or_path), Path(name_or_path))
    # The folder that `train` wrote.
    path = path / MAIN_MODEL if path.is_dir() else path
    if not path.is_file():
        raise Refusal(f"There is no model '{name_or_path}'. Give a model file or one of: {', '.join(bundled)}.")
    return path


def damaged(path: Path, cause: str) -> Refusal:
    return Refusal(f"The model file {path.name} is damaged or is not a model ({cause}). Get a fresh copy of it.")


def read_archive(path: Path) -> Archive:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_UNPACKED_BYTES:
                raise ValueError(f"it unpacks to more than {MAX_UNPACKED_BYTES // 2**20} MiB")
            manifest = json.loads(archive.read("model.json"))
            version = int(manifest.pop("format_version"))
            if version <= FORMAT_VERSION:
                graphs, networks = (
                    {Path(name).stem: archive.read(name) for name in archive.namelist() if name.endswith(suffix)}
                    for suffix in (".onnx", ".safetensors")
                )
                return Archive(
                    _from_format_1(manifest) if version == 1 else manifest,
                    archive.read("card.md").decode(),
                    graphs,
                    networks,
                )
    except (KeyError, AttributeError, TypeError):
        raise damaged(path, "a part is missing") from None
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError) as error:
        raise damaged(path, str(error)) from None
    raise Refusal(f"The model file {path.name} has format {version}, which is newer. Update RadiomicsAssist to use it.")


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It had one image, two classes and no clinical fields."""
    unit = manifest.pop("intensity_unit")
    image = {"modality": "CT" if unit == "HU" else None, "unit": unit, "recipe": manifest.pop("recipe")}
    manifest["vote"]["intercepts"] = [0, manifest["vote"].pop("intercept")]
    return {**manifest, "intake": {"inputs": {"image": image}}}


def write_archive(path: Path, content: Archive) -> None:
    entries = {
        "model.json": json.dumps({"format_version": FORMAT_VERSION, **content.manifest}, indent=1).encode(),
        "card.md": content.card.encode(),
        **{f"members/{name}.onnx": graph for name, graph in content.graphs.items()},
        **{f"networks/{name}.safetensors": weights for name, weights in content.networks.items()},
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, data in entries.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
