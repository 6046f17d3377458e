"""The model file: a zip of a JSON manifest, a Markdown card and one ONNX graph for each member.

Needs only the standard library, so that Slicer can list models and show cards before the engine is set up.
"""

import json
import zipfile
import zlib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing, shipped
from RadiomicsAssistLib.models.library import SUFFIX, library_folder, models_in

FORMAT_VERSION = 2
MAIN_MODEL = f"model{SUFFIX}"
MAX_UNPACKED_BYTES = 2**30


@dataclass(frozen=True)
class Archive:
    manifest: dict[str, Any]
    card: str
    graphs: dict[str, bytes]


def bundled_models() -> dict[str, Path]:
    return models_in(shipped("Resources/Models"))


def known_models() -> dict[str, Path]:
    """The bundled ones, and then the library's, which cannot take their names."""
    return bundled_models() | models_in(library_folder()) | bundled_models()


def title_of(path: Path) -> str:
    return path.resolve().parent.name if path.name == MAIN_MODEL else path.stem


def find_model(name_or_path: str | Path) -> Path:
    known, path = known_models(), Path(name_or_path)
    # A file or folder of that name goes before the library, so that importing a model changes no command's meaning.
    path = (bundled_models() if path.exists() else known).get(str(name_or_path), path)
    # The folder that `train` wrote.
    path = path / MAIN_MODEL if path.is_dir() else path
    if not path.is_file():
        raise Refusal(f"There is no model '{name_or_path}'. Give a model file or one of: {', '.join(known)}.")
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
                graphs = {Path(name).stem: archive.read(name) for name in archive.namelist() if name.endswith(".onnx")}
                return Archive(
                    _from_format_1(manifest) if version == 1 else manifest, archive.read("card.md").decode(), graphs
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
    }
    with replacing(path) as scratch, zipfile.ZipFile(scratch, "w") as archive:
        for name, data in entries.items():
            # A bare ZipInfo has a fixed date, so the same model gives the same bytes.
            archive.writestr(zipfile.ZipInfo(name), data, zipfile.ZIP_DEFLATED)
