"""Each reader, and the model, by themselves."""

from itertools import combinations

import numpy as np

from RadiomicsAssistLib.reports.study.analysis.estimates import difference, level
from RadiomicsAssistLib.reports.study.analysis.grid import Answers, Grid, Summary
from RadiomicsAssistLib.stats.arithmetic import ratio
from RadiomicsAssistLib.stats.inference import Inference
from RadiomicsAssistLib.stats.performance import DELONG, Performance
from RadiomicsAssistLib.stats.proportions import mcnemar, wilson_interval


def measures_of(answers: Answers) -> Summary:
    """Of one rater in one modality."""
    answered = ~np.isnan(answers.ratings) | ~np.isnan(answers.diagnoses)
    measures = {"cases": int(answered.sum()), "auc": level(_inference(answers.performance("auc", DELONG)))}
    if np.isnan(answers.diagnoses).all():
        return measures
    measures |= {name: _share(answers, name) for name in ("accuracy", "sensitivity", "specificity", "ppv", "npv")}
    # F1 is no proportion, but it rises with one: TP / (TP + FP + FN).
    overlap = _share(answers, "jaccard")
    f1, *limits = (2 * share / (1 + share) for share in (overlap["estimate"], *overlap["interval"]))
    return measures | {"f1": {"estimate": f1, "interval": limits}}


def _inference(single: Performance) -> Inference:
    return Inference(float(single.values), float(np.sum(single.errors**2)) if np.isfinite(single.values) else np.nan)


def _share(answers: Answers, measure: str) -> Summary:
    scores = answers.scores(measure)
    count, total = int(np.nansum(scores)), int(np.sum(~np.isnan(scores)))
    return {
        "estimate": float(ratio(count, total)),
        "interval": wilson_interval(count, total),
        "count": count,
        "of": total,
    }


def per_reader(grid: Grid) -> list[Summary]:
    rows = [
        {"reader": reader, "modality": modality, **measures_of(grid.answers.at(modality_at, reader_at))}
        for reader_at, reader in enumerate(grid.readers)
        for modality_at, modality in enumerate(grid.modalities)
    ]
    return [row for row in rows if row["cases"]]


def paired_tests(grid: Grid) -> list[Summary]:
    """DeLong's and McNemar's tests, on the cases that the reader answered in both modalities."""
    rows = []
    for reader_at, reader in enumerate(grid.readers):
        for (earlier, against), (later, modality) in combinations(enumerate(grid.modalities), 2):
            own, other = grid.answers.at(later, reader_at), grid.answers.at(earlier, reader_at)
            own, other = own.shared_with(other), other.shared_with(own)
            if not (cases := int(np.sum(~np.isnan(own.ratings) | ~np.isnan(own.diagnoses)))):
                continue
            gain = own.performance("auc", DELONG) - other.performance("auc", DELONG)
            row = {"reader": reader, "modality": modality, "against": against, "cases": cases}
            row["auc"] = difference(_inference(gain))
            for measure in grid.measures[1:]:
                gained, lost, p = mcnemar(own.scores(measure), other.scores(measure))
                row[measure] = {"gained": gained, "lost": lost, "p": p}
            rows.append(row)
    return rows
