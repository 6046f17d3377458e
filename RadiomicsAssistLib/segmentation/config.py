"""What a checkpoint's `config` may say. It is checked as data, and never given to MONAI's parser, which runs code."""

from collections.abc import Iterator
from itertools import count
from typing import Annotated, Any, Literal, Self

from pydantic import BeforeValidator, ConfigDict, Field, model_validator

from RadiomicsAssistLib.segmentation.normalization import Mode
from RadiomicsAssistLib.validation import Schema

# A real config has a few dozen values that matter here. References can multiply them without end.
_MOST_VALUES = 250


def _named_layer(layer: Any) -> Any:
    """MONAI takes a name, or a name with options. Its NVFuser norm is an instance norm that needs a GPU library."""
    name, options = layer if isinstance(layer, list) and len(layer) == 2 else (layer, {})
    return str(name).lower().removesuffix("_nvfuser"), options


_Options = dict[Literal["affine", "eps", "inplace", "negative_slope", "num_groups"], bool | int | float]
_Norm = Annotated[tuple[Literal["instance", "batch", "group"], _Options], BeforeValidator(_named_layer)]
_Activation = Annotated[
    tuple[Literal["relu", "leakyrelu", "prelu", "elu", "gelu"], _Options], BeforeValidator(_named_layer)
]
_Blocks = Annotated[tuple[Annotated[int, Field(ge=0, le=16)], ...], Field(max_length=8)]
_Millimetres = Annotated[float, Field(ge=0.01, le=100)]
_Side = Annotated[int, Field(ge=8, le=1024)]


class NetworkConfig(Schema):
    """What is left unset gets the class's own default."""

    target: Annotated[
        Literal["SegResNetDS", "SegResNet"],
        BeforeValidator(lambda name: str(name).rpartition(".")[2] if str(name).startswith("monai.") else name),
    ] = Field(alias="_target_")
    spatial_dims: Literal[3] = 3
    in_channels: int = Field(1, ge=1, le=16)
    out_channels: int = Field(2, ge=1, le=256)
    init_filters: int | None = Field(None, ge=1, le=256)
    blocks_down: _Blocks | None = None
    blocks_up: _Blocks | None = None
    norm: _Norm | None = None
    act: _Activation | None = None
    dsdepth: int | None = Field(None, ge=0, le=8)
    dropout_prob: float | None = None
    upsample_mode: Literal["deconv", "deconvgroup", "nontrainable", "pixelshuffle"] | None = None
    resolution: tuple[_Millimetres, _Millimetres, _Millimetres] | None = None


class Config(Schema):
    """Sizes are in the network's axis order: the file's x, y, z, or R, A, S with `orientation_ras`."""

    # The rest is about training.
    model_config = ConfigDict(extra="ignore")

    network: NetworkConfig
    roi_size: tuple[_Side, _Side, _Side]
    normalize_mode: Mode
    intensity_bounds: tuple[float, ...] | None = None
    extra_modalities: Annotated[dict[str, Mode], BeforeValidator(lambda modes: modes or {})] = {}
    resample_resolution: tuple[_Millimetres, _Millimetres, _Millimetres] | None = None
    orientation_ras: bool | None = False
    crop_foreground: bool | None = True
    sigmoid: bool | None = False

    @model_validator(mode="before")
    @classmethod
    def _resolve(cls, config: Any) -> Any:
        if not isinstance(config, dict):
            return config
        seen = count()
        return {key: _plain(config[key], config, seen) for key in cls.model_fields if key in config}

    @model_validator(mode="after")
    def _has_bounds(self) -> Self:
        if {"range", "ct"} & set(self.modes) and not len(self.bounds) == len(set(self.bounds)) == 2:
            raise ValueError("intensity_bounds must be two different numbers")
        return self

    @property
    def bounds(self) -> tuple[float, ...]:
        return self.intensity_bounds or ()

    @property
    def modes(self) -> list[Mode]:
        """One for each input image."""
        images = self.network.in_channels
        return [self.normalize_mode, *self.extra_modalities.values(), *[self.normalize_mode] * images][:images]


def _plain(value: Any, config: dict[str, Any], seen: Iterator[int]) -> Any:
    """Lists and Python numbers in place of arrays, and the entry `name` in place of '@name'."""
    if next(seen) > _MOST_VALUES:
        raise ValueError("its entries are too long or refer to each other without end")
    if isinstance(value, str) and value.startswith("$"):
        raise ValueError(f"it holds the expression {value[:60]!r}, and expressions are never run")
    if isinstance(value, str) and value.startswith("@"):
        if value[1:] not in config:
            raise ValueError(f"it refers to {value[:60]!r}, which it lacks")
        return _plain(config[value[1:]], config, seen)
    if getattr(value, "ndim", None) == 0:
        return value.item()
    if isinstance(value, dict):
        return {key: _plain(item, config, seen) for key, item in value.items()}
    if isinstance(value, list | tuple) or hasattr(value, "ndim"):
        return [_plain(item, config, seen) for item in value]
    return value
