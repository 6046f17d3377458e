"""A protocol: what is measured, which pipelines are tried, and how they are validated."""

from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, Field, NonNegativeInt, PositiveInt, field_validator, model_validator

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.cases.intake import ImageInput, Intake, Name, Outlining
from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.deep.settings import Network
from RadiomicsAssistLib.features.parameter_files import load_params, read_yaml
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.training.seeds import seed_protocols
from RadiomicsAssistLib.validation import Schema, validated

_MOST_ANCESTORS = 10

# YAML reads a name such as 1 as a number.
Text = Annotated[str, BeforeValidator(lambda value: str(value) if isinstance(value, int | float) else value)]
Comparison = Literal["clinical", "radiomics", "deep", "inputs", "prefixes"]


class Validation(Schema):
    # By default ten, which waste fewer cases; five where cases are many or one class is small.
    folds: Annotated[int, Field(ge=3, le=20)] | None = None
    # Of the patients that would otherwise train.
    test_fraction: Annotated[float, Field(ge=0, le=0.9)] = 0
    # Its value `train` or `training` marks the training cases, and every other names a test cohort.
    cohort_column: Text | None = None
    centre_column: Text | None = None
    external_centres: list[Text] = []
    keep_duplicates: bool = False


class Protocol(Schema):
    title: Text = ""
    version: Text = "1"
    # Markdown for the model's card: its intended use, limits and credit.
    card: str = ""
    inputs: dict[Name, ImageInput] = {}
    # For each input that says nothing of its own.
    network: Network | None = None
    outline: Outlining | None = None
    # None takes all further columns. A field without settings is worked out from its column.
    clinical: dict[Text, ClinicalField | None] | None = None
    ignore: list[Text] = []
    # By input. The model refuses an ROI of which nine tenths lie below the first value, or above the second.
    roi_intensities: dict[Name, tuple[float | None, float | None]] = {}
    # The outcome's values with their names, in order. Of two, the second is the positive one.
    classes: dict[Text, Text] = {}
    validation: Validation = Validation()
    impute: Literal["median", "mean"] = "median"
    harmonise: Literal["none", "combat", "combat-or-unharmonised"] = "none"
    steps: list[Any] = []
    classifiers: dict[Text, dict[str, Any] | None] = {}
    combine: Literal["best", "one-standard-error", "vote"] = "best"
    vote_size: PositiveInt | None = None
    compare: list[Comparison] = ["clinical", "radiomics", "deep", "inputs"]
    seed: Annotated[NonNegativeInt, Field(lt=2**31)] = 0

    @field_validator("clinical", "classifiers", mode="before")
    @classmethod
    def _allow_list_of_names(cls, names: object) -> object:
        return dict.fromkeys(map(str, names)) if isinstance(names, list) else names

    @field_validator("classes", mode="before")
    @classmethod
    def _allow_list_of_classes(cls, classes: object) -> object:
        return {str(name): str(name) for name in classes} if isinstance(classes, list) else classes

    @model_validator(mode="after")
    def _check_centres(self) -> Self:
        if (self.harmonise != "none" or self.validation.external_centres) and not self.validation.centre_column:
            raise ValueError("harmonise and external_centres need a centre_column under 'validation'")
        return self

    @property
    def intake(self) -> Intake:
        """For `extract`, which takes the clinical fields as they are declared."""
        clinical = {name: field or ClinicalField() for name, field in (self.clinical or {}).items()}
        parts = {"inputs": self.inputs, "clinical": clinical, "outline": self.outline}
        return validated(Intake, parts, "Correct the protocol")


def load_protocol(name_or_path: str | Path, overrides: Mapping[str, Any] | None = None) -> Protocol:
    content = _merged(_read(str(name_or_path), Path(), _MOST_ANCESTORS), overrides or {})
    return validated(Protocol, content, f"Correct the protocol {name_or_path}")


def _merged(base: dict[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Each key is replaced as a whole, but for those under `validation`."""
    parts = [content.get("validation") or {} for content in (base, changes)]
    is_mergeable = all(isinstance(part, dict) for part in parts)
    return {**base, **changes} | ({"validation": parts[0] | parts[1]} if is_mergeable else {})


def _read(name: str, folder: Path, ancestors: int) -> dict[str, Any]:
    seeds, path = seed_protocols(), folder / name
    path = (
        path
        if path.is_file()
        else seeds.get(Path(name).name.removesuffix(".yaml"), path)
        if Path(name).parent in (Path(), Path("seeds"))
        else path
    )
    content = read_yaml(path, "protocol", f"Check the path, or name one of {listed(seeds)}.")
    if not isinstance(content, dict) or not ancestors:
        problem = "it needs keys such as 'steps' and 'classifiers'" if ancestors else "it extends itself"
        raise Refusal(f"Correct the protocol {path}: {problem}.")
    content.setdefault("title", path.stem)
    if isinstance(inputs := content.get("inputs"), dict):
        content["inputs"] = {name: _input(wanted, path) for name, wanted in inputs.items()}
    if (
        isinstance(outline := content.get("outline"), dict)
        and (own := path.parent / str(outline.get("segmenter"))).is_dir()
    ):
        outline["segmenter"] = str(own.absolute())
    parent = content.pop("extends", None)
    return _merged(_read(str(parent), path.parent, ancestors - 1), content) if parent else content


def _input(wanted: Any, protocol: Path) -> Any:
    """Its `params` is a preset, a file or the parameters themselves. Files and encoders may lie beside the protocol."""
    encoders = wanted.get("encoders") if isinstance(wanted, dict) else None
    for encoder in encoders if isinstance(encoders, list) else []:
        if (
            isinstance(encoder, dict)
            and not encoder.get("revision")
            and (own := protocol.parent / str(encoder.get("name"))).is_dir()
        ):
            encoder["name"] = str(own.absolute())
    if not isinstance(wanted, dict) or "params" not in wanted:
        return {} if wanted is None else wanted
    if not isinstance(params := wanted.pop("params"), str | dict | None):
        raise Refusal(f"Correct the protocol {protocol}: params must be a preset, a file or settings.")
    is_file = isinstance(params, str) and (protocol.parent / params).is_file()
    return wanted | {"recipe": Recipe(params=load_params(protocol.parent / str(params) if is_file else params))}
