"""Whole-scan segmenters against MONAI's own transforms and inferer, and against the Auto3DSeg extension's script."""

import os
import runpy

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.images.itk import from_itk, to_itk
from RadiomicsAssistLib.images.volume import Grid
from RadiomicsAssistLib.segmentation.library import find_segmenter
from RadiomicsAssistLib.segmentation.normalization import normalized
from RadiomicsAssistLib.segmentation.runner import segment
from reference import data, like
from segmenters import lowest_dice, on_whole_grid, write_random_segmenter

torch = pytest.importorskip("torch", reason="the deep extra is not installed")
monai = pytest.importorskip("monai", reason="the deep extra is not installed")
pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore::UserWarning", "ignore::DeprecationWarning")

MODES = ["none", "range", "meanstd", "meanstdtanh", "pet"]
BOUNDS = (-200, 300)


def segmenter_for(folder, images, network=None, **config):
    modes = [config.get("normalize_mode", "range"), *config.get("extra_modalities", {}).values()] * len(images)
    voxels = [sitk.GetArrayFromImage(image).T for image in images]
    sample = np.stack([normalized(*pair, BOUNDS)[8:40, 8:40, 4:20] for pair in zip(voxels, modes, strict=False)])
    return find_segmenter(write_random_segmenter(folder, sample, network, **config))


def assert_same_labels(segmenter, images, expected):
    ours = on_whole_grid(segment(segmenter, [from_itk(image) for image in images]))
    assert np.sort(np.bincount(expected.ravel()))[-2] > 200, "the output is trivial"
    assert lowest_dice(ours, expected) > 0.998


def by_monai(segmenter, path):
    from monai import transforms as t

    stored = torch.load(segmenter.folder / "model.pt", weights_only=True)
    config = stored["config"]
    network = monai.bundle.ConfigParser(config["network"]).get_parsed_content().eval()
    network.load_state_dict(stored["state_dict"])
    scan = t.LoadImage(ensure_channel_first=True)(path)
    standard = t.NormalizeIntensity(nonzero=True)
    values = {
        "none": lambda: scan,
        "range": lambda: t.ScaleIntensityRange(*BOUNDS, -1, 1)(scan).sigmoid(),
        "meanstd": lambda: standard(scan.clone()),
        "meanstdtanh": lambda: (standard(scan.clone()) / 3).tanh() * 3,
        "pet": lambda: ((scan - scan.min()) / scan.std()).sigmoid(),
    }[config["normalize_mode"]]()
    wanted = np.array(config["resample_resolution"])
    steps = t.Compose(
        [
            *[t.Orientationd(["values", "scan"], "RAS")] * config["orientation_ras"],
            t.CropForegroundd("values", "scan", margin=10, allow_smaller=True),
            t.Spacingd("values", wanted, dtype=torch.float32, min_pixdim=wanted * 0.75, max_pixdim=wanted * 1.25),
        ]
    )
    case = steps({"values": values, "scan": scan})
    with torch.no_grad():
        logits = monai.inferers.sliding_window_inference(
            case["values"][None], config["roi_size"], 1, network, 0.625, "gaussian"
        )
    case["labels"] = logits[0].argmax(0, keepdim=True).float()
    return t.Invertd("labels", steps, "values")(case)["labels"][0].numpy().T.astype(np.uint8)


@pytest.fixture(scope="module")
def chest(phantom):
    return to_itk(phantom[0])[::5, ::4, ::3]


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("reoriented", [False, True])
def test_labels_equal_those_of_monais_transforms_and_inferer(chest, save, tmp_path, mode, reoriented):
    # Air on one side only makes the crop matter, and a second axis order makes reorienting matter.
    image = sitk.DICOMOrient(chest, "PIL") if reoriented else sitk.ConstantPad(chest, (17, 0, 0), (0, 13, 0), -1000)
    config = {"normalize_mode": mode, "orientation_ras": reoriented, "resample_resolution": [6.5, 4, 7]}
    segmenter = segmenter_for(tmp_path / "model", [chest], **config)
    assert_same_labels(segmenter, [image], by_monai(segmenter, save(image, "scan.nii")))


def test_a_length_of_exactly_half_a_sample_is_rounded_as_monai_does():
    from RadiomicsAssistLib.segmentation.config import Config
    from RadiomicsAssistLib.segmentation.foreground import Foreground
    from RadiomicsAssistLib.segmentation.lattice import Lattice

    settings = {"network": {"_target_": "SegResNetDS"}, "roi_size": [8] * 3, "normalize_mode": "none"}
    config, shapes = Config(**settings, orientation_ras=True, resample_resolution=[6] * 3), set()
    steps = monai.transforms.Compose([monai.transforms.Orientation("RAS"), monai.transforms.Spacing(6)])
    for height in (0, 94.3017578125, -310.7):
        grid = Grid((112, 4, 108), (3, 3, 3), (20.1, -7.3, height))
        affine = np.diag([-1, -1, 1, 1]) @ grid.affine[:, [2, 1, 0, 3]]
        shapes.add(expected := steps(monai.data.MetaTensor(torch.zeros(1, 108, 4, 112), affine)).shape[1:])
        assert Lattice(grid, Foreground(grid.box, grid.box), config, crops_as_stored=False).shape == expected
    assert len(shapes) > 1


@pytest.mark.parametrize(
    ("network", "shape"),
    [
        ({"_target_": "SegResNetDS", "init_filters": 32, "blocks_down": [1, 1], "norm": "instance"}, (22, 18, 26)),
        ({"_target_": "SegResNetDS", "blocks_down": [1, 2, 1], "norm": "batch", "dsdepth": 2}, (16, 12, 20)),
        ({"_target_": "SegResNetDS", "blocks_down": [1, 1, 1], "resolution": [1, 1, 4], "act": "prelu"}, (16, 16, 5)),
        ({"_target_": "SegResNet", "norm": "instance"}, (16, 16, 16)),
        ({"_target_": "SegResNet"}, (16, 16, 16)),
    ],
)
def test_the_faster_blocks_give_monais_logits(network, shape, monkeypatch):
    from RadiomicsAssistLib.segmentation import lean_blocks

    monkeypatch.setattr(lean_blocks, "_SLAB_VALUES", 1)
    torch.manual_seed(0)
    model = monai.bundle.ConfigParser({"init_filters": 8, **network}).get_parsed_content()
    windows = torch.randn(2, 1, *shape) + 3
    with torch.no_grad():
        for name, weights in model.named_parameters():
            weights += 0.3 * torch.randn_like(weights) * ("norm" in name)
        model(windows)  # Gives batch norm statistics of its own.
        expected = model.eval()(windows)
        assert (lean_blocks.lean(model)(windows) - expected).abs().max() < 1e-3 * expected.std()


@pytest.fixture(scope="module")
def script():
    if not os.environ.get("AUTO3DSEG_SCRIPT"):
        pytest.skip("set AUTO3DSEG_SCRIPT to SlicerMONAIAuto3DSeg's auto3dseg_segresnet_inference.py")
    return runpy.run_path(os.environ["AUTO3DSEG_SCRIPT"])["main"]


@pytest.fixture
def by_script(script, save, tmp_path):
    def run(segmenter, images):
        first, *further = (str(save(image, f"image{number}.nrrd")) for number, image in enumerate(images))
        script(str(segmenter.folder / "model.pt"), first, str(tmp_path / "labels.nrrd"), None, *further)
        return sitk.GetArrayFromImage(sitk.ReadImage(tmp_path / "labels.nrrd"))

    return run


@pytest.fixture(scope="module")
def pelvis():
    """In DICOM's axis order and off centre, so that the script's crop lands mirrored."""
    image = sitk.DICOMOrient(sitk.ReadImage(data("pelvis-ct", "example_ct.nii.gz"))[::2, ::2, ::4], "LPS")
    return sitk.ConstantPad(image, (16, 0, 0), (11, 0, 0), -1000)


@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("reoriented", [False, True])
def test_labels_equal_those_of_the_extensions_script(pelvis, by_script, tmp_path, monkeypatch, mode, reoriented):
    # MONAI 1.6.2 can undo this normalisation, and the script then has it undone on the labels: 1 becomes 180, say.
    monkeypatch.setattr(monai.transforms.NormalizeIntensityd, "inverse", lambda _, case: case, raising=False)
    # Twice the spacing puts every other voxel exactly between two samples.
    config = {"normalize_mode": mode, "orientation_ras": reoriented, "resample_resolution": [12, 8.5, 11]}
    segmenter = segmenter_for(tmp_path / "model", [pelvis[20:]], **config)
    assert_same_labels(segmenter, [pelvis], by_script(segmenter, [pelvis]))


@pytest.mark.parametrize(
    ("name", "count", "config"),
    [
        ("prostate", 2, {"normalize_mode": "mri", "extra_modalities": {"image2": "meanstdtanh"}}),
        ("brats-gli", 4, {"normalize_mode": "mri", "sigmoid": True}),
        ("one-region", 1, {"normalize_mode": "ct", "sigmoid": True}),
        ("whole-head", 1, {"normalize_mode": "ct"}),
    ],
    ids=["two images", "nested regions", "sigmoid", "largest pieces"],
)
def test_special_models_equal_the_script(pelvis, by_script, tmp_path, name, count, config):
    # No zeros: whether one is still zero after the script's resampling, and so left out, depends on rounding.
    voxels = sitk.GetArrayFromImage(pelvis) + 0.37
    images = [like(pelvis, np.roll(voxels, number, 1) * (number + 1)) for number in range(count)]
    config = {"orientation_ras": True, "resample_resolution": [9, 9, 16], **config}
    segmenter = segmenter_for(tmp_path / name, [image[20:] for image in images], **config)
    assert_same_labels(segmenter, images, by_script(segmenter, images))
