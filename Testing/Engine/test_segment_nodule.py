"""The bundled nodule segmenter, and how it is trained."""

from dataclasses import replace

import numpy as np
import pytest
import SimpleITK as sitk

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.images.itk import from_itk, to_itk
from RadiomicsAssistLib.images.phantom import LARGE_NODULE, SMALL_NODULE
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Box, Volume
from RadiomicsAssistLib.segmentation.library import PROMPT_REACH_MM, find_segmenter
from RadiomicsAssistLib.segmentation.runner import segment
from RadiomicsAssistLib.segmentation.view import world_bounds
from RadiomicsAssistLib.training.nodule_outline import nodules
from RadiomicsAssistLib.training.nodule_outline.trials import run_trials
from reference import data
from segmenters import dice, on_whole_grid

torch = pytest.importorskip("torch", reason="the deep extra is not installed")

CLICK = np.array([[-57.0, -10.0, 2.0]])


@pytest.fixture(scope="module")
def segmenter():
    return find_segmenter("lung-nodule-outline")


@pytest.fixture(scope="module")
def split():
    """The real split, with each file's path in place of its voxels, since reading them all takes seconds."""
    with pytest.MonkeyPatch.context() as patch:
        for reader in ("read_image", "read_roi"):
            patch.setattr(nodules, reader, lambda path: path)
        return nodules.read_split(data("lidc-nodules", "cases.csv"))


def loaded(part):
    return [replace(nodule, crop=read_image(nodule.crop), outline=read_roi(nodule.outline)) for nodule in part]


def outline(segmenter, image, prompt):
    return on_whole_grid(segment(segmenter, [image], prompt)) > 0


@pytest.mark.parametrize(
    ("label", "kind"),
    [(LARGE_NODULE, "click"), (SMALL_NODULE, "click"), (SMALL_NODULE, "loose box"), (LARGE_NODULE, "coronal box")],
)
def test_the_phantoms_nodules_are_outlined(segmenter, phantom, label, kind):
    image, labels = phantom
    low, high = world_bounds(labels.where(label))
    centre, prompt = (low + high) / 2, np.array([low - (3, 9, 5), high + np.array([10, 2, 7])])
    if kind == "click":
        prompt = centre[None] + (high - low) / 8
    elif kind == "coronal box":
        prompt[:, 1] = centre[1]
    assert dice(outline(segmenter, image, prompt), labels.voxels == label) > 0.7


def test_a_neighbour_is_left_out(segmenter, phantom):
    image, labels = phantom
    small, voxels = labels.where(SMALL_NODULE).box, image.voxels.copy()
    beside = Box.between(np.add(small.start, (0, 0, 11)), np.add(small.stop, (0, 0, 11)))
    voxels[beside.slices()] = voxels[small.slices()]
    for box, other in ((small, beside), (beside, small)):
        click = np.mean(world_bounds(image.cropped(box)), axis=0)[None]
        found = outline(segmenter, Volume(voxels, image.grid), click)
        assert found[box.slices()].sum() > 50
        assert not found[other.slices()].any()


def test_the_outline_depends_on_neither_margin_nor_axis_order_nor_type(segmenter, phantom):
    image, _ = phantom
    expected = segment(segmenter, [image], CLICK)
    index = np.linalg.solve(image.grid.affine, [*CLICK[0], 1])[:3]
    margin = PROMPT_REACH_MM / np.array(image.grid.spacing)
    near = image.cropped(Box.between(np.ceil(index - margin), np.floor(index + margin) + 1))
    assert segment(segmenter, [near], CLICK).equals(expected)

    turned = from_itk(sitk.DICOMOrient(sitk.Cast(to_itk(image), sitk.sitkFloat64), "IRP"))
    found = segment(segmenter, [turned], CLICK)
    back = sitk.DICOMOrient(to_itk(Volume(on_whole_grid(found), found.grid)), "LPS")
    assert np.array_equal(sitk.GetArrayFromImage(back), on_whole_grid(expected))


@pytest.mark.parametrize(
    ("prompt", "complaint"),
    [(None, "--point or --box"), ([[-120, -85, 0]], "No nodule"), ([[0, -30, 0]], "No nodule")],
    ids=["no prompt", "air", "soft tissue"],
)
def test_without_a_nodule_to_outline_it_refuses(segmenter, phantom, prompt, complaint):
    with pytest.raises(Refusal, match=complaint):
        segment(segmenter, [phantom[0]], prompt)


def test_unseen_patients_are_outlined(segmenter, split):
    seen, *unseen = ({nodule.patient for nodule in part} for part in vars(split).values())
    assert len(seen | unseen[0] | unseen[1]) == len(seen) + len(unseen[0]) + len(unseen[1])
    for kind, trials in run_trials(segmenter, loaded(split.validation[::28])).items():
        assert np.median([trial.dice for trial in trials]) > 0.75, kind


def test_training_writes_a_checkpoint_of_the_bundled_kind(segmenter, split):
    from RadiomicsAssistLib.training.nodule_outline.fitting import fit

    fresh, bundled = fit(loaded(split.training[:8]), epochs=1), torch.load(segmenter.folder / "model.pt")
    assert fresh["config"] == bundled["config"]
    assert fresh["state_dict"].keys() == bundled["state_dict"].keys()
    assert (segmenter.folder / "model.pt").stat().st_size < 10e6
