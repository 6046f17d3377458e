"""The runner's inputs, checkpoints and devices, with synthetic segmenters."""

from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import from_itk, to_itk
from RadiomicsAssistLib.images.volume import Box, Grid, Volume
from RadiomicsAssistLib.segmentation.library import find_segmenter
from RadiomicsAssistLib.segmentation.runner import segment
from segmenters import on_whole_grid, write_random_segmenter, write_threshold_segmenter

torch = pytest.importorskip("torch", reason="the deep extra is not installed")

SCAN = Volume(np.random.default_rng(0).integers(-500, 500, (40, 30, 70), np.int16), Grid((40, 30, 70), (5, 4, 3)))
EXPECTED = np.select([SCAN.voxels >= 300, SCAN.voxels >= 150], [1, 4])


@pytest.fixture
def thresholds(tmp_path):
    return find_segmenter(write_threshold_segmenter(tmp_path / "model", {1: "Bone", 4: "Dense"}))


def rewrite(segmenter, network=None, **config):
    stored = torch.load(segmenter.folder / "model.pt")
    stored["config"]["network"].update(network or {})
    stored["config"].update(config)
    torch.save(stored, segmenter.folder / "model.pt")


def test_a_crop_is_labelled_in_place(thresholds):
    labels = segment(thresholds, [SCAN.cropped(box := Box((3, 2, 1), (39, 20, 69)))])
    assert (labels.grid, labels.box, labels.voxels.dtype) == (SCAN.grid, box, np.uint8)
    assert np.array_equal(labels.voxels, EXPECTED[box.slices()])


def test_a_box_limits_the_labels(thresholds):
    labels = segment(thresholds, [SCAN], np.array([[60, 8, 100], [30, 40, 50]]))
    assert labels.box == Box((10, 2, 10), (21, 11, 21))
    assert np.array_equal(labels.voxels, EXPECTED[labels.box.slices()])


@pytest.mark.parametrize("order", ["LPS", "RAS", "SLA"])
def test_cropping_to_the_foreground_cuts_off_no_tissue_in_any_axis_order(thresholds, order):
    rewrite(thresholds, crop_foreground=True, orientation_ras=True)
    image = sitk.DICOMOrient(sitk.ConstantPad(sitk.Abs(to_itk(SCAN)), (60, 0, 0), (0, 40, 0), -1000), order)
    labels = segment(thresholds, [from_itk(image)])
    assert np.count_nonzero(labels.voxels) == np.count_nonzero(abs(SCAN.voxels) >= 150)


def test_further_images_are_placed_by_world_coordinates(tmp_path):
    second = Volume(SCAN.voxels[::-1].copy(), SCAN.grid)
    folder = write_random_segmenter(tmp_path, np.stack([SCAN.voxels, second.voxels]), normalize_mode="none")
    turned = from_itk(sitk.DICOMOrient(sitk.ConstantPad(to_itk(second), (3, 0, 2), (0, 5, 0)), "AIR"))
    segmenter = find_segmenter(folder)
    labels = segment(segmenter, [SCAN, second]).voxels
    assert np.mean(segment(segmenter, [SCAN, turned]).voxels == labels) > 0.9999
    assert np.mean(segment(segmenter, [SCAN, SCAN]).voxels == labels) < 0.9
    with pytest.raises(Refusal, match="does not overlap"):
        segment(segmenter, [SCAN, Volume(SCAN.voxels, replace(SCAN.grid, origin=(900, 0, 0)))])


@pytest.mark.parametrize(
    ("images", "prompt", "complaint"),
    [
        ([SCAN, SCAN], None, r"takes 1 image\(s\), not 2"),
        ([Volume(SCAN.voxels[:1], Grid((1, 30, 70), (1, 1, 1), dimensions=2))], None, "3D image"),
        ([Volume(np.where(SCAN.voxels > 490, np.nan, 1), SCAN.grid)], None, "NaN"),
        ([SCAN], [[30, 30, 30]], "no use for a point"),
        ([SCAN], [[-90, -90, 30], [-30, -30, 60]], "outside the image"),
        ([SCAN], [[np.nan, 30, 30]], "not made of coordinates"),
    ],
)
def test_bad_input_is_refused(thresholds, images, prompt, complaint):
    with pytest.raises(Refusal, match=complaint):
        segment(thresholds, images, prompt)


def test_a_config_as_auto3dseg_writes_it_loads(tmp_path):
    segmenter = find_segmenter(write_random_segmenter(tmp_path, SCAN.voxels[None] / 2000 + 0.5))
    expected = segment(segmenter, [SCAN])
    rewrite(
        segmenter,
        {"_target_": "monai.networks.nets.SegResNetDS", "norm": "INSTANCE_NVFUSER", "out_channels": "@output_classes"},
        output_classes=np.int64(3),
        roi_size=np.array([32, 32, 16]),
        intensity_bounds=[np.float64(-200), np.float32(300)],
        loss={"softmax": "$not @sigmoid"},
        extra_modalities=None,
    )
    assert segment(segmenter, [SCAN]).equals(expected)


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"network": {"_target_": "pathlib.Path"}}, "SegResNetDS"),
        ({"network": {"init_filters": "$1 + 0"}}, "expressions are never run"),
        ({"network": {"preprocess": {"_target_": "print"}}}, "preprocess: unknown key"),
        ({"network": {"init_filters": 10**6}}, "init_filters"),
        ({"network": {"init_filters": 256, "blocks_down": [16] * 6}}, "weights do not fit"),
        ({"roi_size": [10**5] * 3}, "roi_size"),
        ({"roi_size": "@roi_size"}, "without end"),
        ({"resample_resolution": [0.01] * 3}, "GB of memory"),
        ({"normalize_mode": "ct"}, "intensity_bounds"),
    ],
)
def test_a_hostile_config_is_refused(thresholds, changes, complaint):
    rewrite(thresholds, **changes)
    with pytest.raises(Refusal, match=complaint):
        segment(thresholds, [SCAN])


def test_a_damaged_or_hostile_file_is_refused(thresholds, tmp_path):
    class Payload:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    path = thresholds.folder / "model.pt"
    whole = path.read_bytes()
    for write, complaint in [
        (lambda: path.write_bytes(whole[:-200]), "damaged"),
        (lambda: path.write_bytes(b""), "damaged"),
        (lambda: torch.save({"config": Payload()}, path), "holds code"),
        (lambda: torch.save([1], path), "lacks 'config'"),
    ]:
        write()
        with pytest.raises(Refusal, match=complaint):
            segment(thresholds, [SCAN])
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("windows_that_fit", [0, 1, 99])
def test_the_cpu_takes_over_when_a_simulated_gpu_runs_out_of_memory(thresholds, monkeypatch, windows_that_fit):
    from RadiomicsAssistLib.segmentation import devices

    calls, messages = [], []

    def on_simulated_gpu(network):
        def run(windows):
            calls.append(windows)
            if len(calls) > windows_that_fit:
                raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 2 GiB")
            return network(windows)

        return run

    monkeypatch.setattr(devices, "on_gpu", on_simulated_gpu)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    assert np.array_equal(on_whole_grid(segment(thresholds, [SCAN], report=messages.append)), EXPECTED)
    assert len(calls) == min(windows_that_fit + 1, 4)
    assert sum("CPU takes over" in message for message in messages) == (windows_that_fit < 4)
