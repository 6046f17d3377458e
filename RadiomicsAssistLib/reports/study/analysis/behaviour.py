"""How long reads took, and how readers dealt with the model's advice."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.reports.study.analysis.across_readers import across_modalities
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary
from RadiomicsAssistLib.stats.performance import means


def reading_time(grid: Grid) -> Summary | None:
    if np.isnan(grid.seconds).all():
        return None
    timed = {name: own[~np.isnan(own)] for name, own in zip(grid.modalities, grid.seconds, strict=True)}
    # Times are skewed, so a few long reads sway a difference of means more than a ratio of geometric means.
    logarithms = across_modalities(grid, means(np.log(grid.seconds)), bounds=(-np.inf, np.inf))
    with np.errstate(over="ignore"):
        ratios = [
            row | {"estimate": np.exp(row["estimate"]), "interval": np.exp(row["interval"])}
            for row in logarithms[logarithms["readers_taken_as"]]["differences"]
        ]
    seconds = means(grid.seconds)
    return across_modalities(grid, seconds, bounds=(0, np.inf)) | {
        "reads": {name: len(own) for name, own in timed.items()},
        "median": {name: np.median(own) if len(own) else np.nan for name, own in timed.items()},
        "by_reader": {name: dict(zip(grid.readers, seconds.values[at], strict=True)) for at, name in enumerate(timed)},
        "ratios": [{key: row[key] for key in ("modality", "against", "estimate", "interval", "p")} for row in ratios],
    }


def automation_bias(grid: Grid) -> Summary | None:
    """Readers agree with a wrong model also where they cannot see it, so every modality gets the same rates."""
    if grid.model is None or not grid.has_diagnoses:
        return None
    advice, diagnoses, truth = grid.model.diagnoses, grid.answers.diagnoses, grid.answers.truth
    both, agreed, sound = ~np.isnan(diagnoses + advice), diagnoses == advice, advice == truth

    def rate(events: Array, chances: Array) -> Summary:
        counts = {name: _count(events[at], chances[at]) for at, name in enumerate(grid.modalities)}
        return across_modalities(grid, means(np.where(chances, events, np.nan))) | {"counts": counts}

    was_right, changes = diagnoses[0] == truth, []
    for at, modality in enumerate(grid.modalities[1:], 1):
        paired = both[0] & both[at]
        changes.append(
            {
                "modality": modality,
                "against": grid.modalities[0],
                "misled": _count(agreed[at], paired & was_right & ~sound),
                "corrected": _count(agreed[at], paired & ~was_right & sound),
            }
        )
    return {
        "followed_wrong": rate(agreed, both & ~sound),
        "overrode_right": rate(~agreed, both & sound),
        "changes": changes,
    }


def _count(events: Array, chances: Array) -> Summary:
    return {"count": int(np.sum(events & chances)), "of": int(chances.sum())}
