"""The state of this installation. It must work when packages are missing or broken, so it imports them one by one."""

import importlib
import importlib.metadata
import platform
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Literal

from RadiomicsAssistLib import __version__
from RadiomicsAssistLib.errors import Refusal, message_for
from RadiomicsAssistLib.models.archive import bundled_models
from RadiomicsAssistLib.segmentation.library import installed_segmenters
from RadiomicsAssistLib.worker.packages import packages_in, requirements, set_up_home, wheels_folder

# Packages that are imported by another name.
_MODULES = {
    "imbalanced-learn": "imblearn",
    "Jinja2": "jinja2",
    "Pillow": "PIL.Image",
    "protobuf": "google.protobuf",
    "python-gdcm": "gdcm",
    "PyWavelets": "pywt",
    "scikit-learn": "sklearn",
    "xgboost-cpu": "xgboost",
}


@dataclass(frozen=True)
class Finding:
    name: str
    # Only what is optional can be absent.
    state: Literal["ok", "absent", "problem"]
    detail: str


class _Absent(Exception):
    pass


def examine() -> list[Finding]:
    checks: dict[str, Callable[[], str]] = {
        "engine": lambda: f"{__version__} in {Path(__file__).resolve().parent}",
        "python": lambda: f"{platform.python_version()} on {platform.system()} {platform.machine()}, {sys.executable}",
        "packages": _packages,
        "deep": partial(_packages, "deep"),
        "cluster": partial(_packages, "cluster"),
        "gpu": _gpu,
        "models": _models,
        "segmenters": lambda: ", ".join(installed_segmenters()),
        "prediction": _prediction,
        "slicer": _slicer_set_up,
    }
    return [_finding(name, check) for name, check in checks.items()]


def _finding(name: str, check: Callable[[], str]) -> Finding:
    try:
        return Finding(name, "ok", check())
    except _Absent as absence:
        return Finding(name, "absent", str(absence))
    except Exception as error:  # noqa: BLE001 (a broken package can raise anything)
        return Finding(name, "problem", message_for(error))


def _packages(extra: str | None = None) -> str:
    from packaging.requirements import Requirement

    remedy = f'In the checkout, run: pip install ".[{extra}]"' if extra else "In the checkout, run: pip install ."
    versions, missing, faults = [], [], []
    for wanted in map(Requirement, requirements(extra)):
        if wanted.marker and not wanted.marker.evaluate():
            continue
        try:
            version = importlib.metadata.version(wanted.name)
            importlib.import_module(_MODULES.get(wanted.name, wanted.name))
        except importlib.metadata.PackageNotFoundError:
            missing.append(f"{wanted.name} is not installed.")
        except Exception as error:  # noqa: BLE001
            faults.append(f"{wanted.name} does not load ({' '.join(str(error).split())}).")
        else:
            versions.append(f"{wanted.name} {version}")
            if not wanted.specifier.contains(version, prereleases=True):
                faults.append(f"{wanted.name} is {version}, but {wanted.specifier} is needed.")
    if faults or missing:
        raise (Refusal if faults or not extra else _Absent)(" ".join([*missing, *faults, remedy]))
    return ", ".join(versions)


def _gpu() -> str:
    if not (torch := sys.modules.get("torch")):
        raise _Absent("PyTorch is not loaded.")
    if not torch.cuda.is_available():
        raise _Absent("No NVIDIA GPU answers." if torch.version.cuda else "This is PyTorch's CPU build.")
    return str(torch.cuda.get_device_name())


def _models() -> str:
    from RadiomicsAssistLib.models.model import load_model

    if not (names := bundled_models()):
        raise Refusal("The bundled models are missing. Install RadiomicsAssist again.")
    return ", ".join(f"{name} {load_model(name).manifest.version}" for name in names)


def _prediction() -> str:
    """The whole path: compiled kernels, features, the ensemble and its explanation."""
    from RadiomicsAssistLib.cases.case import Case
    from RadiomicsAssistLib.cases.intake import IMAGE
    from RadiomicsAssistLib.images.phantom import LARGE_NODULE, chest_phantom
    from RadiomicsAssistLib.images.scan import Scan
    from RadiomicsAssistLib.models.model import load_model
    from RadiomicsAssistLib.models.prediction import predict

    image, labels = chest_phantom()
    result = predict(load_model("lung-nodule-ct"), Case({IMAGE: Scan(image)}, {IMAGE: labels.where(LARGE_NODULE)}))
    if result.predicted != "malignant":
        raise Refusal("The phantom's spiculated nodule is called benign. Install RadiomicsAssist again.")
    return f"The phantom's spiculated nodule gets {result.probability:.1%}."


def _slicer_set_up() -> str:
    home = set_up_home()
    found = [*packages_in(home, "engine"), *packages_in(home, "deep")]
    lines = [
        f"{one.folder} was set up by {one.prepared_by.partition(chr(10))[0] or 'an earlier version'}."
        if one.is_ready
        else f"{one.folder} is unfinished; set it up again in the panel."
        for one in found
    ] or [f"Slicer has not set up an engine in {home}."]
    if wheels := wheels_folder(home):
        lines.append(f"Set-up installs from the {len(list(wheels.glob('*.whl')))} wheels in {wheels}.")
    if not any(one.is_ready for one in found):
        raise _Absent(" ".join(lines))
    return " ".join(lines)
