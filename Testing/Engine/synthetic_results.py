"""Synthetic training results: made-up scores with a known signal. No model is fitted."""

import numpy as np
from scipy.special import softmax

from RadiomicsAssistLib.reports.cohort.results import (
    APPARENT,
    CROSS_VALIDATION,
    Attributions,
    Cohort,
    LassoPath,
    ModelResult,
    Scores,
    TrainingResult,
)

EIGHT_CLASSES = [
    f"Synthetic class {letter}{' with a very long histological name' * (letter in 'ACDG')}" for letter in "ABCDEFGH"
]
FEATURES = [
    f"wavelet-LLH_glszm_LargeAreaHighGrayLevelEmphasis{n}" if n % 2 else f"original_shape_Made{n}" for n in range(12)
]


def synthetic_cohort(random, name, cases, shares):
    outcomes = random.choice(len(shares), cases // 2, p=np.divide(shares, sum(shares))).repeat(2)
    clinical = {
        "Age": np.where(random.random(cases) < 0.05, np.nan, random.normal(58 + 5 * (outcomes == 1), 10)),
        "Marker": random.lognormal(3 + 0.6 * (outcomes == 1)),
        "Smoker": (random.random(cases) < 0.3).astype(float),
        "Stage": random.choice(["I", "II", "III", ""], cases, p=[0.5, 0.4, 0.05, 0.05]).astype(object),
    }
    centres = random.choice([f"{name} north", f"{name} south"], cases // 2).repeat(2)
    ids, volumes = [f"{name}-{n}" for n in range(cases)], random.lognormal(7 + 0.7 * (outcomes == 1))
    return Cohort(ids, np.arange(cases) // 2, outcomes, centres, volumes, clinical)


def synthetic_scores(random, cohorts, class_count, signal):
    training, *tests = cohorts
    scores = {}
    for name, cohort in {APPARENT: training, CROSS_VALIDATION: training, **{test: test for test in tests}}.items():
        truth, strength = np.eye(class_count)[cohorts[cohort].outcomes], signal * (1.5 if name == APPARENT else 1)
        probabilities = softmax(strength * (strength * truth + random.normal(size=truth.shape)), axis=1)
        folds = cohorts[cohort].patients % 5 if name == CROSS_VALIDATION else None
        scores[name] = Scores(probabilities, probabilities.argmax(axis=1), folds)
    return scores


def _workings(random, cohorts, class_count, features, embedded):
    name, training = next(iter(cohorts.items()))
    values = random.normal(size=(len(training.case_ids), len(features))) + 0.5 * (training.outcomes == 1)[:, None]
    penalties, sizes = np.geomspace(0.3, 0.001, 40), random.normal(0, 0.1, len(features))
    shap = np.tanh(values[:100, :, None]) * random.normal(0, 0.1 / class_count, (len(features), class_count))
    shap += random.normal(0, 0.004, shap.shape)
    return {
        "lasso": LassoPath(
            features,
            penalties,
            np.sign(sizes) * np.maximum(np.abs(sizes) - penalties[:, None], 0),
            0.18 + 0.01 * (np.log10(penalties)[:, None] + 1.5) ** 2 + random.normal(0, 0.01, 5),
            15,
            0.4,
            {name: random.normal(0.3 * (own.outcomes == 1), 0.2) for name, own in cohorts.items()},
        ),
        "attributions": Attributions(
            name,
            training.case_ids[:100],
            features,
            values[:100],
            np.full(class_count, 1 / class_count),
            shap - shap.mean(axis=2, keepdims=True),
        ),
        "inputs": values if embedded else None,
    }


def synthetic_result(
    classes=("benign", "malignant"),
    cases=300,
    tests=("external",),
    models=("combined", "radiomics", "clinical"),
    classifiers=3,
    features=FEATURES,
    embedded=False,
):
    """Two cases for each patient. With more than two classes, the last is rare and absent from the test cohorts."""
    random, count = np.random.default_rng(0), len(classes)
    shares = np.linspace(1, 0.6 if count == 2 else 0.08, count)
    cohorts = {"training": synthetic_cohort(random, "training", cases, shares)}
    cohorts |= {name: synthetic_cohort(random, name, cases // 4 * 2, shares[: max(2, count - 1)]) for name in tests}
    names = [f"classifier {n}" for n in range(classifiers)]
    results = [
        ModelResult(
            name,
            "synthetic scores",
            features,
            0.5 if count == 2 else None,
            synthetic_scores(random, cohorts, count, 1.4 - 0.15 * place),
            {classifier: synthetic_scores(random, cohorts, count, 1) for classifier in names},
            dict.fromkeys(names, 1 / max(classifiers, 1)),
            [("extracted", 851), ("LASSO", len(features))],
            [
                {"pipeline": f"try {n}", "inner_auc": 0.7 + n / 99, "standard_error": 0.02, "chosen": "yes" * (n == 1)}
                for n in range(9)
            ],
            **({} if place else _workings(random, cohorts, count, features, embedded)),
        )
        for place, name in enumerate(models)
    ]
    return TrainingResult(
        "A synthetic study",
        "diagnosis",
        list(classes),
        cohorts,
        sum(len(cohort.case_ids) for cohort in cohorts.values()) + 3,
        {"The outcome is missing": ["x1", "x2"], "The mask is empty": ["x3"]},
        results,
        ["All of these data are synthetic."],
        ["The scores were drawn at random."],
        "name: synthetic\n",
        7,
        {"numpy": np.__version__},
    )
