"""How far the diagnoses agree, over all classes. The model takes part as a rater, whose name is None."""

from itertools import combinations

import numpy as np

from RadiomicsAssistLib.reports.study.analysis.estimates import level
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary
from RadiomicsAssistLib.stats.kappa import cohen_kappa, fleiss_kappa

_BOUNDS = (-1.0, 1.0)


def agreement(grid: Grid) -> Summary:
    cohen: list[Summary] = []
    fleiss: list[Summary] = []
    for modality, of_readers in zip(grid.modalities, grid.answers.diagnoses, strict=True):
        raters = [*zip(grid.readers, of_readers, strict=True), *([(None, grid.model.diagnoses)] if grid.model else [])]
        raters = [(name, calls) for name, calls in raters if not np.isnan(calls).all()]
        for (first, own), (second, other) in combinations(raters, 2):
            if cases := int(np.sum(~np.isnan(own + other))):
                kappa = level(cohen_kappa(own, other, len(grid.classes)), _BOUNDS)
                cohen.append({"modality": modality, "first": first, "second": second, "cases": cases, **kappa})
        for with_model in (False, True) if grid.model else (False,):
            if len(panel := [calls for name, calls in raters if with_model or name is not None]) > 1:
                kappa = level(fleiss_kappa(np.array(panel), len(grid.classes)), _BOUNDS)
                fleiss.append({"modality": modality, "with_model": with_model, "raters": len(panel), **kappa})
    return {"cohen": cohen, "fleiss": fleiss}
