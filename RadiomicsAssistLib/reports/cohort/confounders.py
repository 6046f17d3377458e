"""Whether the result holds in each centre, and whether size alone would give it."""

import numpy as np

from RadiomicsAssistLib.reports.cohort.evaluation import basic_measures
from RadiomicsAssistLib.reports.cohort.results import APPARENT, TrainingResult
from RadiomicsAssistLib.reports.cohort.samples import (
    Measures,
    Ranking,
    Rankings,
    compare,
    nested,
    scored_cohorts,
    training_cohort,
)
from RadiomicsAssistLib.stats.roc import auc


def centre_measures(result: TrainingResult, rankings: Rankings) -> list[Measures]:
    rows = []
    for name, cohort in scored_cohorts(result).items():
        if name == APPARENT or name not in rankings or cohort.centres is None:
            continue
        centres, ranking = np.asarray(cohort.centres, dtype=str), rankings[name]
        for centre in np.unique(centres).tolist():
            kept = centres == centre
            # Pooled, as a centre has too few cases in each fold.
            pooled = Ranking(ranking.sample.within(kept), ranking.scores[kept])
            measures = basic_measures(pooled, result.models[0].scores[name].predicted[kept])
            rows.append({"cohort": name, "centre": centre, **measures})
    return rows


def volume_alone(result: TrainingResult, rankings: dict[str, Rankings]) -> Measures | None:
    """ROI volume as the only score. Whether larger speaks for a class is decided on the training cohort."""
    training = training_cohort(result)
    if training.roi_volumes is None or not (known := np.isfinite(training.roi_volumes)).any():
        return None
    outcomes, volumes = training.outcomes[known], training.roi_volumes[known]
    signs = [-1 if auc(outcomes == index, volumes) < 0.5 else 1 for index in range(len(result.classes))]
    measures, comparisons = {}, []
    for name, cohort in scored_cohorts(result).items():
        scored = {model: own[name] for model, own in rankings.items() if name in own}
        if not scored or cohort.roi_volumes is None or not (known := np.isfinite(cohort.roi_volumes)).any():
            continue
        first = next(iter(scored.values()))
        volume = Ranking(first.sample, np.outer(cohort.roi_volumes, signs), first.folds).within(known)
        measures[name] = volume.measures()
        if name != APPARENT:
            comparisons += [
                {"cohort": name, "first": model, "second": "ROI volume", **compare(ranking.within(known), volume)}
                for model, ranking in scored.items()
            ]
    directions = {name: "larger" if sign > 0 else "smaller" for name, sign in zip(result.classes, signs, strict=True)}
    return {"directions": directions, **nested(measures), "comparisons": comparisons}
