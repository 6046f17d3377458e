"""How many cases a study needs, by the variances in a pilot."""

import math
from collections.abc import Iterable

import numpy as np

from RadiomicsAssistLib.errors import Refusal
from RadiomicsAssistLib.reports.study.analysis.grid import Grid, Summary, grid_of
from RadiomicsAssistLib.stats.inference import NO_VARIANCE
from RadiomicsAssistLib.stats.mrmc import components
from RadiomicsAssistLib.stats.performance import JACKKNIFE, LEAST_CASES, aucs
from RadiomicsAssistLib.stats.power import MOST_CASES, Pilot
from RadiomicsAssistLib.study.readings import Readings

READER_COUNTS = (3, 4, 5, 6, 8, 10, 12, 15, 20)
# An AUC's variance does not fall as 1 / cases from any number on, so no smaller study is proposed.
_LEAST_OF_A_CLASS = 10


def sample_size(
    readings: Readings,
    effect: float,
    power: float = 0.8,
    alpha: float = 0.05,
    readers: int | Iterable[int] = READER_COUNTS,
    cases: int | None = None,
) -> Summary:
    """For a difference of `effect` in mean AUC between the first two modalities. With `cases`, their power instead."""
    counts = [readers] if isinstance(readers, int) else list(readers)
    _check(effect, power, alpha, counts, cases)
    pilot, used = _pilot(grid := grid_of(readings, JACKKNIFE))
    share = used["positive"] / pilot.cases
    least = math.ceil(_LEAST_OF_A_CLASS * pilot.cases / min(used["positive"], pilot.cases - used["positive"]))
    designs = []
    for count in counts:
        needed = cases or pilot.cases_needed(effect, count, power, alpha, least)
        reached = needed and float(pilot.power(effect, count, needed, alpha))
        designs.append(
            {"readers": count, "cases": needed, "positive": needed and round(needed * share), "power": reached}
        )
    sentences = {
        "The pilot's reads are incomplete. Only the cases that all its readers rated in both modalities were used.": (
            pilot.cases < len(grid.cases)
        ),
        "Readers with too few reads in either modality were left out.": used["readers"] < len(grid.readers),
        (
            "In the pilot the effect varies no more between readers than chance explains, so that variance is taken "
            "as zero. If it is not, more readers and cases are needed."
        ): not pilot.interaction,
        f"No study with fewer than {_LEAST_OF_A_CLASS} cases of a class is proposed.": (
            not cases and any(design["cases"] == least for design in designs)
        ),
    }
    return {
        "simulated": readings.simulated,
        "effect": effect,
        "power": None if cases else power,
        "alpha": alpha,
        "pilot": used,
        "designs": designs,
        "most_cases": MOST_CASES,
        "warnings": [sentence for sentence, applies in sentences.items() if applies],
    }


def _check(effect: float, power: float, alpha: float, readers: list[int], cases: int | None) -> None:
    if not 0 < abs(effect) < 0.5:
        raise Refusal(f"The effect is {effect:g}. Give a difference in AUC between 0 and 0.5, such as 0.05.")
    if not 0 < alpha < power < 1:
        raise Refusal(f"Alpha is {alpha:g} and the power {power:g}. Give rising fractions, such as 0.05 and 0.8.")
    if min(readers, default=0) < 2:
        raise Refusal("A result that extends to other readers needs at least two. Ask for two or more readers.")
    if cases is not None and cases < 2 * LEAST_CASES:
        raise Refusal(f"{cases} cases are too few for an AUC's variance. Ask for at least {2 * LEAST_CASES}.")


def _pilot(grid: Grid) -> tuple[Pilot, Summary]:
    if len(grid.modalities) < 2:
        raise Refusal(f"The pilot has reads only in {grid.modalities[0]}. Use one with reads in two modalities.")
    ratings, positive = grid.answers.ratings[:2], grid.answers.positive
    ratings = ratings[:, ~np.isnan(aucs(positive, ratings).values).any(axis=0)]
    # The formula scales the variances of a study in which everyone read everything.
    complete = ~np.isnan(ratings).any(axis=(0, 1))
    table = aucs(positive[complete], ratings[..., complete]).defined
    if table.values.shape[1] < 2:
        raise Refusal(
            "The pilot needs two readers who rated the same cases in both modalities, with two cases of each class. "
            "Collect more reads."
        )
    pilot = Pilot(components(table), int(complete.sum()))
    if pilot.shared + pilot.unshared + pilot.interaction <= NO_VARIANCE:
        raise Refusal("The pilot's differences in AUC have no variance to plan with. Use a larger or harder pilot.")
    return pilot, {
        "modalities": grid.modalities[:2],
        "readers": table.values.shape[1],
        "cases": pilot.cases,
        "positive": int(positive[complete].sum()),
        "difference": float((table[1] - table[0]).values.mean()),
    }
