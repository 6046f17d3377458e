"""Encoders with random weights in Hugging Face's format, and a hub on this computer that serves one.

`python tiny_encoders.py` needs transformers, and prints what that library makes of each.
"""

import json
import threading
from contextlib import contextmanager
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from pathlib import Path

import numpy as np

NAME, REVISION = "tests/tiny", "0123456789" * 4
_TRANSFORMER = {"hidden_size": 8, "num_hidden_layers": 2, "num_attention_heads": 2, "layer_norm_eps": 1e-6}
_TRANSFORMER |= {"patch_size": 14, "image_size": 70, "intermediate_size": 32}
_RESNET = {"model_type": "resnet", "embedding_size": 4, "hidden_sizes": [8, 16], "depths": [1, 1]}
CONFIGS = {kind: {"model_type": kind, **_TRANSFORMER} for kind in ("dinov2", "dinov2_with_registers", "vit")}
CONFIGS |= {kind: {"layer_type": kind, **_RESNET} for kind in ("basic", "bottleneck")}
PICTURE = np.random.RandomState(0).rand(56, 56).astype(np.float32)


def _transformer_shapes(kind):
    shapes = {"embeddings.cls_token": (1, 1, 8), "embeddings.position_embeddings": (1, 26, 8)}
    shapes |= {"embeddings.register_tokens": (1, 4, 8)} if "registers" in kind else {}
    layers = {"embeddings.patch_embeddings.projection": (8, 3, 14, 14), "layernorm": (8,)}
    own = (
        "layernorm_before layernorm_after intermediate.dense output.dense"
        if kind == "vit"
        else "norm1 norm2 mlp.fc1 mlp.fc2"
    )
    for block in ("encoder.layer.0.", "encoder.layer.1."):
        layers |= {block + name: size for name, size in zip(own.split(), [(8,), (8,), (32, 8), (8, 32)], strict=True)}
        for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
            layers[f"{block}attention.{name}"] = (8, 8)
        shapes |= {f"{block}layer_scale{branch}.lambda1": (8,) for branch in (1, 2) if kind != "vit"}
    for name, size in layers.items():
        shapes |= {f"{name}.weight": size, f"{name}.bias": size[:1]}
    return shapes


def _resnet_shapes(kind):
    kernels, shapes = {"embedder.embedder": (4, 3, 7)}, {}
    for stage, (before, after) in enumerate([(4, 8), (8, 16)]):
        narrow, block = after // 4, f"encoder.stages.{stage}.layers.0"
        steps = [(after, before, 3), (after, after, 3)]
        steps = steps if kind == "basic" else [(narrow, before, 1), (narrow, narrow, 3), (after, narrow, 1)]
        kernels |= {f"{block}.layer.{step}": size for step, size in enumerate(steps)}
        kernels[f"{block}.shortcut"] = (after, before, 1)
    for name, size in kernels.items():
        shapes[f"{name}.convolution.weight"] = (*size, size[-1])
        shapes |= {f"{name}.normalization.{one}": size[:1] for one in ("weight", "bias", "running_mean", "running_var")}
    return shapes


def write_encoder(folder, kind="dinov2", seed=0):
    from safetensors.numpy import save_file

    random, config = np.random.RandomState(seed), CONFIGS[kind]
    shapes = _resnet_shapes(kind) if "layer_type" in config else _transformer_shapes(kind)
    weights = {name: random.randn(*size) / np.sqrt(np.prod(size[1:])) for name, size in shapes.items()}
    folder.mkdir(parents=True, exist_ok=True)
    save_file(
        {name: (one**2 + 1 if "_var" in name else one).astype(np.float32) for name, one in weights.items()},
        folder / "model.safetensors",
    )
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "preprocessor_config.json").write_text(json.dumps({"image_mean": [0.5] * 3, "image_std": [0.25] * 3}))
    return folder


def published_in(hub):
    return Path(hub, NAME, "resolve", REVISION)


@contextmanager
def serving(hub):
    """Its address, and the paths that were asked for."""
    requests = []

    class Handler(SimpleHTTPRequestHandler):
        def log_request(self, *_):
            requests.append(self.path)

        def log_error(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), partial(Handler, directory=str(hub))) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}", requests
        finally:
            server.shutdown()


if __name__ == "__main__":
    from tempfile import TemporaryDirectory

    import torch
    from transformers import AutoModel

    for kind, config in CONFIGS.items():
        with TemporaryDirectory() as scratch, torch.no_grad():
            model = AutoModel.from_pretrained(write_encoder(Path(scratch), kind)).eval()
            picture = (torch.tensor(PICTURE).expand(1, 3, -1, -1) - 0.5) / 0.25
            states = model(picture, **({"interpolate_pos_encoding": True} if kind == "vit" else {})).last_hidden_state
            means = states[0].mean(dim=(1, 2)) if "layer_type" in config else states[0, -16:].mean(dim=0)
            print(f'"{kind}": {means[:4].double().round(decimals=5).tolist()},')
