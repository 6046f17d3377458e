"""Forward passes of the encoders, straight from Hugging Face's files. No code of theirs is fetched or run.

The transformers package would do this too, but brings twenty more, and MONAI imports it wherever it is installed, which
would add seconds to every outline. The tests hold these passes to its results.
"""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch import Tensor
from torch.nn import functional

Config = dict[str, Any]
Weights = dict[str, Tensor]
# For each block or stage: a vector for the whole picture, and a map of channels x rows x columns.
Layers = Iterator[tuple[Tensor, Tensor]]


def _transformer(config: Config, weights: Weights, picture: Tensor) -> Layers:
    """ViT, and DINOv2, which adds a scale to each branch and may have register tokens."""
    if config.get("hidden_act", "gelu") != "gelu" or config.get("use_swiglu_ffn"):
        raise ValueError("only GELU layers are supported")
    is_vit = config["model_type"] == "vit"
    norms = ("layernorm_before", "layernorm_after") if is_vit else ("norm1", "norm2")
    dense = ("intermediate.dense", "output.dense") if is_vit else ("mlp.fc1", "mlp.fc2")

    def linear(name: str, tokens: Tensor) -> Tensor:
        return functional.linear(tokens, weights[f"{name}.weight"], weights.get(f"{name}.bias"))

    def norm(name: str, tokens: Tensor) -> Tensor:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return functional.layer_norm(tokens, scale.shape, scale, shift, config["layer_norm_eps"])

    tokens, side = _tokens(config, weights, picture)
    for layer in range(config["num_hidden_layers"]):
        block = f"encoder.layer.{layer}"
        normed = norm(f"{block}.{norms[0]}", tokens)
        query, key, value = (
            linear(f"{block}.attention.attention.{part}", normed)
            .unflatten(-1, (config["num_attention_heads"], -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)
        change = linear(f"{block}.attention.output.dense", attended)
        tokens = tokens + change * weights.get(f"{block}.layer_scale1.lambda1", 1)
        hidden = functional.gelu(linear(f"{block}.{dense[0]}", norm(f"{block}.{norms[1]}", tokens)))
        tokens = tokens + linear(f"{block}.{dense[1]}", hidden) * weights.get(f"{block}.layer_scale2.lambda1", 1)
        result = norm("layernorm", tokens)[0]
        yield result[0], result[-side * side :].T.unflatten(1, (side, side))


def _tokens(config: Config, weights: Weights, picture: Tensor) -> tuple[Tensor, int]:
    """The class token, any registers and the patches; and how many patches make a row."""
    kernel, bias = (weights[f"embeddings.patch_embeddings.projection.{part}"] for part in ("weight", "bias"))
    patches = functional.conv2d(picture, kernel, bias, stride=config["patch_size"])
    places, registers = weights["embeddings.position_embeddings"], weights.get("embeddings.register_tokens")
    trained_side = round((places.shape[1] - 1) ** 0.5)
    grid = places[:, 1:].mT.unflatten(2, (trained_side, trained_side))
    patches = patches + functional.interpolate(grid, patches.shape[2:], mode="bicubic", antialias=registers is not None)
    leading = [weights["embeddings.cls_token"] + places[:, :1], *([] if registers is None else [registers])]
    return torch.cat([*leading, patches.flatten(2).mT], dim=1), patches.shape[2]


def _resnet(config: Config, weights: Weights, picture: Tensor) -> Layers:
    if config.get("hidden_act", "relu") != "relu":
        raise ValueError("only ReLU layers are supported")

    def convolved(name: str, values: Tensor, stride: int) -> Tensor:
        kernel = weights[f"{name}.convolution.weight"]
        values = functional.conv2d(values, kernel, stride=stride, padding=kernel.shape[-1] // 2)
        parts = ("running_mean", "running_var", "weight", "bias")
        mean, variance, scale, shift = (weights[f"{name}.normalization.{part}"] for part in parts)
        return functional.batch_norm(values, mean, variance, scale, shift)

    is_bottleneck = config["layer_type"] == "bottleneck"
    striding = int(is_bottleneck and not config.get("downsample_in_bottleneck"))
    values = functional.max_pool2d(convolved("embedder.embedder", picture, 2).relu(), 3, stride=2, padding=1)
    for stage, depth in enumerate(config["depths"]):
        for layer in range(depth):
            block = f"encoder.stages.{stage}.layers.{layer}"
            stride = 2 if layer == 0 and (stage or config.get("downsample_in_first_stage")) else 1
            has_shortcut = f"{block}.shortcut.convolution.weight" in weights
            kept = convolved(f"{block}.shortcut", values, stride) if has_shortcut else values
            for step in range(2 + is_bottleneck):
                values = convolved(
                    f"{block}.layer.{step}", values.relu() if step else values, stride if step == striding else 1
                )
            values = (values + kept).relu()
        yield values[0].mean(dim=(1, 2)), values[0]


# By the `model_type` of config.json.
ARCHITECTURES: dict[str, Callable[[Config, Weights, Tensor], Layers]] = {
    "dinov2": _transformer,
    "dinov2_with_registers": _transformer,
    "vit": _transformer,
    "resnet": _resnet,
}
