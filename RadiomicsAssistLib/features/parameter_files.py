"""Finding and reading parameters: a PyRadiomics file, a dict, or the name of a preset."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.presets import PRESETS
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.validation import validated

ParamsSource = str | os.PathLike[str] | Mapping[str, Any] | Params | None

_DEFAULTS = Params(implies_label=False)


def load_params(source: ParamsSource) -> Params:
    if source is None or isinstance(source, Params):
        return source or _DEFAULTS
    if isinstance(source, Mapping):
        return validated(Params, source, "Correct the parameters")
    if str(source) in PRESETS and not Path(source).is_file():
        return Params(implies_label=False, **PRESETS[str(source)])
    content = read_yaml(Path(source), "parameter file", f"Check the path, or name a preset: {', '.join(PRESETS)}.")
    if not isinstance(content, dict):
        raise Refusal(f"{source} is not a parameter file. It needs a 'setting', 'imageType' or 'featureClass' section.")
    return validated(Params, content, f"Correct the parameter file {source}")


def read_yaml(path: Path, kind: str, remedy: str) -> object:
    from ruamel.yaml import YAML
    from ruamel.yaml.error import YAMLError

    try:
        return YAML(typ="safe", pure=True).load(path.read_bytes())
    except OSError as error:
        raise Refusal(f"Cannot read the {kind} {path}: {error.strerror}. {remedy}") from None
    except YAMLError as error:
        raise Refusal(f"Correct the YAML in {path}: {' '.join(str(error).split())}") from None
