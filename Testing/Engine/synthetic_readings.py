"""Simulated reader studies, and the jackknife the long way."""

import numpy as np
from scipy.special import expit

from RadiomicsAssistLib.stats.performance import Performance
from RadiomicsAssistLib.stats.roc import auc
from RadiomicsAssistLib.study.readings import AIDED, UNAIDED, ModelCall, Read, Readings


def roe_metz(random, readers, cases, gains=(0, 0), separation=1.5, reader_variance=0.0055, shared=(0.3, 0.3, 0.2)):
    """The truth, and ratings as modalities x readers x cases. Each effect is drawn anew for each class.

    `shared` is the variances of the case, modality-by-case and reader-by-case effects; with the error they sum to 1.
    """
    positive, modalities = np.arange(cases) % 2 == 1, len(gains)

    def effect(variance, *shape):
        return random.normal(0, np.sqrt(variance), shape)

    of_reader = effect(reader_variance, readers, 2) + effect(reader_variance, modalities, readers, 2)
    of_case = effect(shared[0], cases) + effect(shared[1], modalities, 1, cases) + effect(shared[2], readers, cases)
    means = positive * (separation + np.reshape(gains, (-1, 1, 1)))
    return positive, means + of_reader[..., positive * 1] + of_case + effect(
        1 - sum(shared), modalities, readers, cases
    )


def synthetic_readings(readers=4, cases=40, modalities=(UNAIDED, AIDED), classes=("benign", "malignant"), seed=0):
    """With diagnoses, times, experience and a model. The last class is the target; later modalities are better."""
    random = np.random.default_rng(seed)
    names = [f"Reader {number + 1}" for number in range(readers)] if isinstance(readers, int) else readers
    positive, scores = roe_metz(random, len(names), cases, gains=0.5 * np.arange(len(modalities)))
    truth = {f"c{at}": classes[-1] if positive[at] else classes[at // 2 % (len(classes) - 1)] for at in range(cases)}

    def diagnosis(score):
        return classes[-1] if score > 0.75 else classes[random.integers(len(classes) - 1)]

    reads = [
        Read(
            names[reader],
            modalities[modality],
            f"c{case}",
            rating=float(round(100 * expit(score - 0.75))),
            diagnosis=diagnosis(score),
            seconds=round(random.lognormal(3.4 + 0.1 * (reader % 5) - 0.2 * modality, 0.4), 3),
            round=modality + 1,
        )
        for (modality, reader, case), score in np.ndenumerate(scores)
    ]
    of_model = scores[-1].mean(axis=0) + random.normal(0, 0.5, cases)
    return Readings(
        title="Synthetic study",
        classes=list(classes),
        target=classes[-1],
        truth=truth,
        modalities=list(modalities),
        reads=reads,
        seniority={name: "senior" if at % 2 else "junior" for at, name in enumerate(names)},
        model={case: ModelCall(float(expit(s - 0.75)), diagnosis(s)) for case, s in zip(truth, of_model, strict=True)},
        margin=0.05,
        simulated="The readers are random numbers.",
    )


def refitted_aucs(positive, ratings):
    """Each AUC is computed again without each of its cases."""
    values, errors = np.zeros(ratings.shape[:-1]), np.zeros(ratings.shape)
    for index in np.ndindex(values.shape):
        rated = ~np.isnan(ratings[index])
        truth, own = positive[rated], ratings[index][rated]
        left_out = np.array([auc(np.delete(truth, case), np.delete(own, case)) for case in range(len(own))])
        values[index] = auc(truth, own)
        errors[index][rated] = (left_out.mean() - left_out) * np.sqrt((len(own) - 1) / len(own))
    return Performance(values, errors)
