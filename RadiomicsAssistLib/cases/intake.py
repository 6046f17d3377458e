"""What a protocol or a model takes in: named images, clinical fields, and how to outline."""

from collections.abc import Iterable
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, field_validator, model_validator

from RadiomicsAssistLib.cases.clinical import ClinicalField
from RadiomicsAssistLib.features import catalog
from RadiomicsAssistLib.features.classes import uptake
from RadiomicsAssistLib.features.deep.names import NETWORK, encoder_name, maker_of
from RadiomicsAssistLib.features.deep.settings import Encoder, Network
from RadiomicsAssistLib.features.parameter_files import ParamsSource, load_params
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.zones import Zones, split_zone
from RadiomicsAssistLib.tables.reading import column_key, repeated
from RadiomicsAssistLib.validation import Schema

# The name of an input that needs no other.
IMAGE = "image"
_RESERVED = {"case_id", "patient_id", "mask", "roi", "series", "unit"}

Name = Annotated[str, StringConstraints(pattern=r"^[^\W_][\w.+-]*$", max_length=60)]


class ImageInput(Schema):
    # DICOM's code. It is checked where a file tells it.
    modality: Annotated[str, StringConstraints(pattern="^[A-Z]{2,8}$")] | None = None
    # SUV and HU are checked; any other unit is only shown.
    unit: str = ""
    # None takes sizes as the file has them.
    lengths: Literal["mm", "px"] | None = None
    # "any" is the ROI if the case has one; "none" is for an image that only serves to outline.
    region: Literal["roi", "whole", "any", "none"] = "roi"
    recipe: Recipe = Recipe()
    zones: Zones | None = None
    # None keeps the place, and so the later ones' names, of an encoder that a model does not read.
    encoders: Annotated[list[Encoder | None], Field(max_length=20)] = []
    network: Network | None = None
    # What `recipe.only` is to the ROI's radiomic features, this is to those of the three above.
    further: list[str] | None = None

    @field_validator("modality", mode="before")
    @classmethod
    def _allow_common_names(cls, modality: object) -> object:
        return (
            {"PET": "PT", "MRI": "MR"}.get(modality.upper(), modality.upper())
            if isinstance(modality, str)
            else modality
        )

    @property
    def used_encoders(self) -> dict[str, Encoder]:
        """By what their features' names begin with."""
        return {encoder_name(place): encoder for place, encoder in enumerate(self.encoders) if encoder}

    def gives(self, feature: str) -> bool:
        """Whether it has the zone, the encoder or the network that the feature needs."""
        if maker := maker_of(feature):
            return bool(self.network) if maker == NETWORK else maker in self.used_encoders
        catalog.split_name(feature)
        return split_zone(feature)[0] in ["", *(self.zones.names if self.zones else [])]

    def with_sources_of(self, features: list[str]) -> "ImageInput":
        """Without the zones, encoders and network that give none of these."""
        makers, unused = set(map(maker_of, features)), dict[str, object]()
        if self.zones and not any(split_zone(feature)[0] for feature in features):
            unused["zones"] = None
        if self.encoders:
            places = enumerate(self.encoders)
            unused["encoders"] = [encoder if encoder_name(place) in makers else None for place, encoder in places]
        if self.network and NETWORK not in makers:
            unused["network"] = None
        return self.model_copy(update=unused)

    def limited_to(self, features: list[str]) -> "ImageInput":
        own = [feature for feature in features if not (maker_of(feature) or split_zone(feature)[0])]
        limits = {"recipe": self.recipe.model_copy(update={"only": own}), "further": sorted({*features} - {*own})}
        return self.with_sources_of(features).model_copy(update=limits if features else {"region": "none"})

    def margin(self, spacing: tuple[float, ...]) -> int | None:
        """How many voxels beyond the ROI's box can affect the features; None if the whole image does."""
        if self.region in ("whole", "none"):
            return None if self.region == "whole" else 0
        if self.zones or self.used_encoders:
            # How far they reach depends on the ROI's size.
            return None
        margin, only = self.recipe.margin(spacing), self.recipe.only
        may_need_peak = only is None or "original_suv_SUVpeak" in only
        return max(margin, uptake.reach(spacing)) if margin is not None and may_need_peak else margin


class Outlining(Schema):
    """For cases without a mask: the union of these segments of an Auto3DSeg model."""

    segmenter: str
    # The inputs that it reads, in its order. The default is the first.
    inputs: list[str] = []
    # The default is all.
    segments: list[str] = []
    name: str = "ROI"


class Intake(Schema):
    inputs: Annotated[dict[Name, ImageInput], Field(max_length=20)] = {}
    clinical: dict[Annotated[str, StringConstraints(min_length=1)], ClinicalField] = {}
    outline: Outlining | None = None

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        keys = [*map(column_key, self.inputs), *set(map(column_key, self.clinical))]
        if not keys:
            raise ValueError("it needs an image under 'inputs' or a field under 'clinical'")
        if clash := self.inputs and repeated([*keys, *_RESERVED]):
            raise ValueError(f"the name {clash} is used twice or is reserved")
        if self.outline and not (self.inputs and set(self.outline.inputs) <= set(self.inputs)):
            raise ValueError("the inputs of 'outline' must be among 'inputs'")
        return self

    @classmethod
    def of_params(cls, params: ParamsSource) -> "Intake":
        """One image, with or without a mask."""
        only = ImageInput.model_construct(region="any", recipe=Recipe(params=load_params(params)))
        return cls.model_construct(inputs={IMAGE: only})

    @property
    def needs_roi(self) -> bool:
        return any(wanted.region == "roi" for wanted in self.inputs.values())

    @property
    def encoders(self) -> list[Encoder]:
        return [encoder for wanted in self.inputs.values() for encoder in wanted.used_encoders.values()]

    @property
    def outlined_inputs(self) -> list[str]:
        return (self.outline.inputs or list(self.inputs)[:1]) if self.outline else []

    def feature_name(self, source: str, feature: str) -> str:
        """With several inputs it begins with the input's name."""
        return f"{source}_{feature}" if len(self.inputs) > 1 else feature

    def source_of(self, name: str) -> tuple[str, str | None]:
        """The reverse of `feature_name`; or a clinical field, with None."""
        if name in self.clinical:
            return name, None
        *prefix, image_type, feature_class, feature = ["", "", *name.split("_")]
        source = "_".join(prefix[2:]) or next(iter(self.inputs), "")
        feature = f"{image_type}_{feature_class}_{feature}"
        if source not in self.inputs or self.feature_name(source, feature) != name:
            raise ValueError(f"the feature '{name}' belongs to no input")
        if not self.inputs[source].gives(feature):
            raise ValueError(f"the input of '{name}' lacks its zone, encoder or network")
        return source, feature

    def limited_to(self, names: Iterable[str]) -> "Intake":
        """The same inputs, of which only these features are computed."""
        sources = list(map(self.source_of, names))
        inputs = {
            name: wanted.limited_to([feature for source, feature in sources if source == name and feature])
            for name, wanted in self.inputs.items()
        }
        fields = {source for source, feature in sources if feature is None}
        clinical = {name: field for name, field in self.clinical.items() if name in fields}
        return Intake.model_construct(inputs=inputs, clinical=clinical, outline=self.outline)
