"""An encoder in memory, and what it makes of one view."""

import json
from functools import lru_cache
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch.nn import functional

from RadiomicsAssistLib.errors import Refusal, listed
from RadiomicsAssistLib.features.deep.architectures import ARCHITECTURES
from RadiomicsAssistLib.features.deep.library import CONFIG, PREPROCESSOR, WEIGHTS
from RadiomicsAssistLib.features.deep.settings import POOLS
from RadiomicsAssistLib.features.deep.views import View
from RadiomicsAssistLib.images.volume import Array


class Backbone:
    def __init__(self, folder: Path) -> None:
        self._folder = folder
        try:
            self._config, colours = (json.loads((folder / name).read_bytes()) for name in (CONFIG, PREPROCESSOR))
            kind = self._config["model_type"]
            self._mean, self._spread = (
                torch.tensor(colours[key]).view(1, -1, 1, 1) for key in ("image_mean", "image_std")
            )
            # A classifier keeps its encoder under the architecture's name.
            self._weights = {
                name.removeprefix(f"{kind}."): tensor.float() for name, tensor in load_file(folder / WEIGHTS).items()
            }
        except (OSError, ValueError, KeyError, TypeError, SafetensorError) as error:
            raise self._unusable(error) from None
        if kind not in ARCHITECTURES:
            raise Refusal(f"The encoder in {folder} is a '{kind}'. Choose one of the kinds {listed(ARCHITECTURES)}.")
        self._forward, self._device = ARCHITECTURES[kind], "cuda" if torch.cuda.is_available() else "cpu"

    def __call__(self, view: View) -> list[Array]:
        """For each layer, a row for each of `POOLS`."""
        try:
            return self._pooled(view)
        except (RuntimeError, ValueError, KeyError, TypeError) as error:
            if self._device == "cpu":
                raise self._unusable(error) from None
        # Most likely the GPU's memory is full, and the CPU gives the same.
        self._device = "cpu"
        return self(view)

    @torch.inference_mode()
    def _pooled(self, view: View) -> list[Array]:
        self._weights = {name: tensor.to(self._device) for name, tensor in self._weights.items()}
        picture = (torch.tensor(view.pixels.copy()) - self._mean) / self._spread
        coverage, layers = torch.tensor(view.coverage.copy())[None].to(self._device), []
        for summary, places in self._forward(self._config, self._weights, picture.to(self._device)):
            shares = functional.adaptive_avg_pool2d(coverage, (places.shape[1], places.shape[2]))
            within = _mean(places, shares)
            pools = {
                "view": summary,
                "roi": within,
                "edge": _mean(places, shares * (1 - shares)),
                "outside": _mean(places, 1 - shares),
                "spread": _mean((places - within[:, None, None]) ** 2, shares).sqrt(),
            }
            layers.append(torch.stack([pools[name] for name in POOLS]).cpu().numpy())
        return layers

    def _unusable(self, error: Exception) -> Refusal:
        cause = str(error).partition("\n")[0][:200]
        return Refusal(f"The encoder in {self._folder} cannot be run ({cause}). Get a fresh copy, or choose another.")


def _mean(places: torch.Tensor, shares: torch.Tensor) -> torch.Tensor:
    return (places * shares).sum(dim=(1, 2)) / shares.sum().clamp(min=1e-9)


@lru_cache(maxsize=3)
def load_backbone(folder: Path, digest: str) -> Backbone:
    """`digest` is part of the cache's key, so that replaced files are read again."""
    return Backbone(folder)
