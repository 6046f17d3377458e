import shutil

import numpy as np
import pytest

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.features.deep import backbone
from RadiomicsAssistLib.features.deep.download import download
from RadiomicsAssistLib.features.deep.encoding import encode, pinned
from RadiomicsAssistLib.features.deep.library import Source
from RadiomicsAssistLib.features.deep.settings import POOLS, Encoder
from RadiomicsAssistLib.features.deep.views import View, views_of
from RadiomicsAssistLib.images.volume import Grid, Volume
from tiny_encoders import NAME, PICTURE, REVISION, published_in, serving, write_encoder

# What transformers 5.27 gives, as printed by tiny_encoders.py.
REFERENCE = {
    "dinov2": [-0.38182, -1.06972, -3.35256, 1.53705],
    "dinov2_with_registers": [0.49613, -1.15203, -2.6526, -0.58711],
    "vit": [-0.4696, 1.30645, -0.7519, 0.6666],
    "basic": [1.12871, 0.0, 3.4674, 0.0],
    "bottleneck": [0.0, 1.39232, 0.0, 0.0],
}


@pytest.fixture(autouse=True)
def _own_caches(tmp_path, monkeypatch):
    monkeypatch.setenv("RADIOMICS_ASSIST_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("HF_HUB_CACHE", str(tmp_path / "downloads"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")


@pytest.fixture
def encoder(tmp_path):
    return Encoder(name=str(write_encoder(tmp_path / "tiny")), size=56, planes=["axial", "coronal", "sagittal"])


@pytest.fixture
def ball():
    """Of 9 mm radius, in noise, on thick slices."""
    grid = Grid((20, 40, 44), (2.0, 1.0, 1.0))
    z, y, x = np.indices(grid.shape)
    inside = np.hypot(np.hypot(2 * (z - 9), y - 21), x - 18) < 9
    return Volume(np.random.default_rng(0).normal(size=grid.shape) + 3 * inside, grid), Volume(inside, grid).trimmed()


@pytest.mark.parametrize("kind", REFERENCE)
def test_each_architecture_gives_what_transformers_gives(tmp_path, kind):
    layers = backbone.Backbone(write_encoder(tmp_path / kind, kind))(View(PICTURE, np.ones_like(PICTURE)))
    assert layers[-1][POOLS.index("roi"), :4] == pytest.approx(REFERENCE[kind], abs=2e-5)


def test_a_ball_is_round_and_centred_in_every_plane(ball, encoder):
    views = list(views_of(*ball, encoder.model_copy(update={"slices": 1, "margin": 0.5})))
    assert len(views) == 3
    for view in views:
        inside = np.argwhere(view.coverage > 0.5)
        assert inside.mean(axis=0) == pytest.approx([27.5, 27.5], abs=0.5)
        assert np.ptp(inside, axis=0) == pytest.approx([27, 27], abs=3)
        assert view.pixels[view.coverage > 0.5].mean() > view.pixels[view.coverage < 0.5].mean() + 0.2


def test_the_order_and_direction_of_the_axes_change_no_feature(ball, encoder):
    image, roi = ball
    grid = Grid.from_affine((44, 20, 40), image.grid.affine[:, [2, 0, 1, 3]] * [-1, 1, 1, 1])
    voxels, inside = (one.transpose(2, 0, 1)[::-1] for one in (image.voxels, roi.padded_to(image.box, bool)))
    turned = encode(Volume(voxels, grid), Volume(inside, grid).trimmed(), encoder)
    assert np.array_equal(turned, encode(image, roi, encoder))


def test_features_are_kept_for_any_layers_and_a_damaged_cache_is_renewed(ball, encoder, tmp_path, monkeypatch):
    last = encode(*ball, encoder)
    next((tmp_path / "cache" / "features").iterdir()).write_bytes(b"PK damaged")
    assert np.array_equal(encode(*ball, encoder), last)
    monkeypatch.delattr(backbone, "load_backbone")
    assert np.array_equal(encode(*ball, encoder.model_copy(update={"layers": [1, 2]}))[8:], last)
    with pytest.raises(Refusal, match="has 2 layers"):
        encode(*ball, encoder.model_copy(update={"layers": [3]}))


def test_a_pinned_encoder_is_found_on_another_computer_and_other_weights_are_refused(ball, encoder, tmp_path):
    exact, before = pinned(encoder), encode(*ball, encoder)
    shutil.move(tmp_path / "tiny", tmp_path / "elsewhere")
    with pytest.raises(Refusal, match="put its files there"):
        encode(*ball, exact)
    shutil.copytree(tmp_path / "elsewhere", tmp_path / "cache" / "encoders" / "tiny")
    assert np.array_equal(encode(*ball, exact), before)
    write_encoder(tmp_path / "tiny", seed=1)
    with pytest.raises(Refusal, match="not the file that the model was trained with"):
        encode(*ball, exact)
    assert not np.allclose(encode(*ball, encoder), before)


@pytest.mark.parametrize(
    ("name", "content", "complaint"),
    [("model.safetensors", "cut", "cannot be run"), ("config.json", '{"model_type": "swin"}', "dinov2, .*resnet")],
)
def test_an_unusable_folder_is_refused(ball, encoder, name, content, complaint):
    (encoder.source.folder / name).write_text(content)
    with pytest.raises(Refusal, match=complaint):
        encode(*ball, encoder)


def test_a_failed_download_leaves_no_weights_and_the_next_fetches_only_them(tmp_path, monkeypatch):
    source, published = Source(NAME, REVISION), write_encoder(published_in(tmp_path / "hub"))
    (published / "model.safetensors").unlink()
    with serving(tmp_path / "hub") as (address, requests):
        monkeypatch.setenv("HF_ENDPOINT", address)
        with pytest.raises(Refusal, match="Check the name, the revision"):
            download(source, print)
        assert sorted(path.name for path in source.folder.iterdir()) == ["config.json", "preprocessor_config.json"]
        write_encoder(published)
        download(source, print)
    assert (len(requests), source.needs_download) == (4, False)


@pytest.mark.parametrize(("name", "revision"), [(NAME, "main"), ("../../tiny", REVISION)])
def test_a_revision_is_a_commit_of_a_model_on_the_hub(name, revision):
    with pytest.raises(ValueError, match="revision"):
        Encoder(name=name, revision=revision)
