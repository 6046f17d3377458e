"""The model file: a zip of a JSON manifest, a Markdown card and one ONNX graph for each member.

Needs only the standard library, so that Slicer can list models and show cards before the engine is set up.
"""

import json
import zipfile
import zlib
from dataclasses import dataclass, field, replace
from pathlib import Path, PureWindowsPath
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.files import replacing, shipped
from RadiomicsAssistLib.models.library import SUFFIX, library_folder, models_in
from RadiomicsAssistLib.zips import BoundedZip

FORMAT_VERSION = 2
MAIN_MODEL = f"model{SUFFIX}"
MAX_UNPACKED_BYTES, MAX_ENTRIES = 2**30, 1000
# Parsed, JSON can take thirty times its length.
MAX_MANIFEST_BYTES = 2**26


@dataclass(frozen=True)
class Archive:
    manifest: dict[str, Any]
    card: str
    graphs: dict[str, bytes]
    # As safetensors, by input.
    networks: dict[str, bytes] = field(default_factory=dict)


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
    """A segmenter that it names is the folder of that name beside it, or else an installed one."""
    content = _read_parts(path)
    if not (name := _segmenter_name(content.manifest)):
        return content
    beside = path.parent / name
    return replace(content, manifest=_with_segmenter(content.manifest, str(beside) if beside.is_dir() else name))


def _segmenter_name(manifest: dict[str, Any]) -> str:
    """Without any folder: a path would tell of its author's computer, and could lead anywhere on the reader's."""
    match manifest:
        case {"intake": {"outline": {"segmenter": str(named)}}}:
            return PureWindowsPath(named).name.replace(":", "").lstrip("~").rstrip(". ") or "unnamed"
    return ""


def _with_segmenter(manifest: dict[str, Any], segmenter: str) -> dict[str, Any]:
    intake = manifest["intake"]
    return manifest | {"intake": intake | {"outline": intake["outline"] | {"segmenter": segmenter}}}


def _read_parts(path: Path) -> Archive:
    try:
        with BoundedZip(path, MAX_UNPACKED_BYTES, MAX_ENTRIES) as archive:
            if max(archive.getinfo(name).file_size for name in ("model.json", "card.md")) > MAX_MANIFEST_BYTES:
                raise ValueError(f"its manifest or card unpacks to more than {MAX_MANIFEST_BYTES // 2**20} MiB")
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
    except (zipfile.BadZipFile, zlib.error, EOFError, OSError, OverflowError, RuntimeError, ValueError) as error:
        raise damaged(path, str(error)) from None
    raise Refusal(f"The model file {path.name} has format {version}, which is newer. Update RadiomicsAssist to use it.")


def _from_format_1(manifest: dict[str, Any]) -> dict[str, Any]:
    """It had one image, two classes and no clinical fields."""
    unit = manifest.pop("intensity_unit")
    image = {"modality": "CT" if unit == "HU" else None, "unit": unit, "recipe": manifest.pop("recipe")}
    manifest["vote"]["intercepts"] = [0, manifest["vote"].pop("intercept")]
    return {**manifest, "intake": {"inputs": {"image": image}}}


def write_archive(path: Path, content: Archive) -> None:
    if name := _segmenter_name(content.manifest):
        content = replace(content, manifest=_with_segmenter(content.manifest, name))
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
