from pathlib import Path

import numpy as np
import SimpleITK as sitk

from RadiomicsAssistLib.cases.case import Case
from RadiomicsAssistLib.images.phantom import LARGE_NODULE
from RadiomicsAssistLib.images.reading import read_image
from RadiomicsAssistLib.images.roi import read_roi
from RadiomicsAssistLib.images.volume import Volume
from RadiomicsAssistLib.models.fingerprints import fingerprints_of, was_trained_on
from RadiomicsAssistLib.models.model import load_model
from reference import case_of, nodules, padded


def test_a_training_nodule_is_known_in_a_larger_turned_image_of_another_type_under_a_new_outline(lung_model):
    random = np.random.default_rng(0)
    for paths in nodules()[::100]:
        image, mask = padded(*map(sitk.ReadImage, paths), random)
        changed = sitk.Cast(image, sitk.sitkFloat64), sitk.BinaryDilate(sitk.Cast(mask, sitk.sitkUInt8), [2, 1, 1])
        order, flips = random.permutation(3).tolist(), (random.random(3) < 0.5).tolist()
        image, mask = (sitk.Flip(sitk.PermuteAxes(volume, order), flips) for volume in changed)
        assert was_trained_on(lung_model, case_of(read_image(image), read_roi(mask))) is True


def test_another_image_is_not_known_and_without_fingerprints_or_an_image_nothing_is_said(lung_model, phantom):
    case = case_of(phantom[0], phantom[1].where(LARGE_NODULE))
    assert was_trained_on(lung_model, case) is False
    assert was_trained_on(lung_model, Case()) is None
    assert was_trained_on(load_model(Path(__file__).parent / "stored" / "synthetic-format-1.ramodel"), case) is None


def test_voxels_plain_enough_to_be_guessed_leave_no_fingerprint(phantom):
    image, labels = phantom
    assert len(fingerprints_of(image, labels.where(LARGE_NODULE))) == 12
    assert fingerprints_of(Volume(image.voxels // 200, image.grid), labels.where(LARGE_NODULE)) == []
