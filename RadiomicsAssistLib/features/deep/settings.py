"""What a protocol says about deep features. Imports no PyTorch."""

from typing import Annotated, Literal, Self, get_args

from pydantic import Field, PositiveFloat, PositiveInt, StringConstraints, model_validator

from RadiomicsAssistLib.features.deep.library import Source
from RadiomicsAssistLib.validation import Schema

Plane = Literal["axial", "coronal", "sagittal"]
Pool = Literal["view", "roi", "edge", "outside", "spread"]
POOLS: tuple[Pool, ...] = get_args(Pool)
Side = Annotated[int, Field(ge=16, le=256)]


class Encoder(Schema):
    """A frozen 2D network, and the one view of the lesion that it is shown."""

    # OWNER/MODEL on Hugging Face with the commit, or a folder without one.
    name: Annotated[str, StringConstraints(min_length=1)]
    revision: Annotated[str, StringConstraints(pattern="^[0-9a-f]{40}$")] | None = None
    # Of the weights. Training fills both in, so that a model never runs on other weights than it was fitted to.
    sha256: Annotated[str, StringConstraints(pattern="^[0-9a-f]{64}$")] | None = None
    bytes: PositiveInt | None = None
    # Around the ROI's square, on each side, as a share of its width.
    margin: Annotated[float, Field(ge=0, le=4)] = 0.1
    size: Annotated[int, Field(ge=28, le=1036)] = 224
    # The intensities that become black and white. By default the view's own extremes, less outliers.
    window: tuple[float, float] | None = None
    # Blocks of a transformer or stages of a ResNet, from 1. The default is the last.
    layers: list[PositiveInt] = []
    # Of each layer: its summary of the view; its mean over the ROI, its edge, or the rest; its spread in the ROI.
    pools: Annotated[list[Pool], Field(min_length=1)] = ["roi"]
    # Averages the view with its mirror image.
    flip: bool = False
    # For a 3D lesion. The features are the mean over all slices.
    planes: Annotated[list[Plane], Field(min_length=1)] = ["axial"]
    slices: Annotated[int, Field(ge=1, le=64)] = 3

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.window and self.window[0] >= self.window[1]:
            raise ValueError("window needs the lowest value, then the highest")
        self.source  # noqa: B018 - making it checks the name
        return self

    @property
    def source(self) -> Source:
        return Source(self.name, self.revision, self.bytes)


class Network(Schema):
    """A 3D ResNet that learns the outcome. The defaults are the lymphoma study's."""

    depth: Literal[10, 18, 34, 50, 101] = 50
    epochs: PositiveInt = 200
    # Of the first stage. Each later one doubles it.
    channels: Annotated[int, Field(ge=4, le=128)] = 64
    # x, y, z.
    size: tuple[Side, Side, Side] = (64, 64, 48)
    learning_rate: PositiveFloat = 0.001
    batch: Annotated[int, Field(ge=2)] = 8

    @property
    def has_bottlenecks(self) -> bool:
        return self.depth >= 50

    @property
    def width(self) -> int:
        """How many features it gives."""
        return 8 * self.channels * (4 if self.has_bottlenecks else 1)
