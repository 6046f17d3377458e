"""What a click on a bar shows: the feature's map, and the training cases of each class."""

import numpy as np
import pandas as pd
import pytest
import SimpleITK as sitk
from scipy.ndimage import binary_erosion

from RadiomicsAssistLib import Refusal
from RadiomicsAssistLib.features.recipe import Recipe
from RadiomicsAssistLib.features.settings import Params
from RadiomicsAssistLib.features.zone_maps import zone_map
from RadiomicsAssistLib.features.zones import Zones
from RadiomicsAssistLib.images.phantom import LARGE_NODULE
from RadiomicsAssistLib.images.volume import Grid, Volume
from RadiomicsAssistLib.models.archive import bundled_models
from RadiomicsAssistLib.models.local_values import local_values
from RadiomicsAssistLib.models.needs import needs_of
from reference import DATA, case_of, nodules


def test_a_map_covers_the_lesion_and_shape_has_none(lung_model, phantom):
    image, roi = phantom[0], phantom[1].where(LARGE_NODULE)
    _, found = local_values(lung_model, case_of(image, roi), "original_firstorder_10Percentile")
    inside = np.isfinite(found.voxels)
    own = roi.grid.points(np.argwhere(roi.voxels) + roi.start)
    assert found.grid.points(np.argwhere(inside)).mean(axis=0) == pytest.approx(own.mean(axis=0), abs=0.3)
    # The core is soft tissue; at the edge there is lung.
    assert np.nanmax(found.voxels) > -50 > -400 > np.nanmin(found.voxels)
    with pytest.raises(Refusal, match="no map"):
        local_values(lung_model, case_of(image, roi), "original_shape_Sphericity")


@pytest.mark.parametrize("direction", [(1, 0, 0, 0, 1, 0, 0, 0, 1), (0, -1, 0, 1, 0, 0, 0, 0, 1)])
def test_a_zones_map_is_laid_back_where_it_was_measured(direction):
    grid = Grid((1, 120, 150), (1.0, 0.5, 0.4), (7.0, -3.0, 0.0), tuple(map(float, direction)), dimensions=2)
    rows, columns = np.ogrid[:120, :150]
    roi = Volume(((rows - 55) ** 2 + (columns - 80) ** 2 < 15**2)[None], grid).trimmed()
    ramp = Volume((grid.points(np.argwhere(np.ones(grid.shape))) @ [3, -2, 0]).reshape(grid.shape), grid)
    params = {"featureClass": {"firstorder": ["Mean"]}, "voxelSetting": {"initValue": np.nan}}
    found = zone_map(ramp, roi, Zones(names=["around"]), Params(), "around", Recipe.model_validate({"params": params}))
    core = binary_erosion(np.isfinite(found.voxels[0]), iterations=2)[None]
    assert core.sum() > 100
    assert found.voxels[core] == pytest.approx(found.grid.points(np.argwhere(core)) @ [3, -2, 0], abs=0.05)


def test_the_percentiles_are_those_of_each_classs_training_cases():
    masks = [sitk.ReadImage(mask) for _, mask in nodules()]
    volumes = np.array(
        [sitk.GetArrayViewFromImage(mask).astype(bool).sum() * np.prod(mask.GetSpacing()) for mask in masks]
    )
    is_malignant = pd.read_csv(DATA / "lidc-nodules" / "cases.csv").sort_values("image").malignant.to_numpy(bool)
    stored = needs_of(bundled_models()["lung-nodule-ct"]).percentiles["original_shape_MeshVolume"]
    # A mesh at 1 mm encloses a little less than the voxels fill.
    assert stored["malignant"][1:] == pytest.approx(np.percentile(volumes[is_malignant], [25, 50, 75, 95]), rel=0.1)
    assert stored["benign"][2:] == pytest.approx(np.percentile(volumes[~is_malignant], [50, 75, 95]), rel=0.15)
