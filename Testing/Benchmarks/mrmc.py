"""The closed-form jackknife beside a refit for each case. With `errors`, the tests' type I error instead."""

import sys
from pathlib import Path

sys.path[:0] = [str(Path(__file__).resolve().parents[1] / "Engine"), str(Path(__file__).resolve().parents[2])]

import numpy as np

from RadiomicsAssistLib.reports.study.summary import summarize_study
from RadiomicsAssistLib.stats import mrmc
from RadiomicsAssistLib.stats.performance import aucs, means
from synthetic_readings import refitted_aucs, roe_metz, synthetic_readings
from timing import median_seconds

STUDIES = 4000


def speed():
    positive, ratings = roe_metz(np.random.default_rng(0), readers=20, cases=2000)
    readings, tests = synthetic_readings(readers=20, cases=2000), {}

    def analysis(table_of):
        return lambda: tests.update({table_of: mrmc.compare_modalities(table_of(positive, ratings), True)})

    contenders = {"closed": analysis(aucs), "refit": analysis(refitted_aucs), "all": lambda: summarize_study(readings)}
    times = median_seconds(contenders, rounds=3)
    print(f"Closed form {times['closed']:.3f} s, a refit for each case {times['refit']:.1f} s")
    print(
        f"Ratio {times['refit'] / times['closed']:.0f}x; F differs by {abs(tests[aucs].f - tests[refitted_aucs].f):.0e}"
    )
    print(f"The whole summary of 80,000 reads with diagnoses, times and a model: {times['all']:.2f} s")


def p_values(random, readers, cases):
    """Of one study in which nothing differs."""
    positive, ratings = roe_metz(random, readers, cases, gains=(0, 0, 0))
    table, half = aucs(positive, ratings), readers // 2
    holed = np.where(random.random(ratings[:2].shape) < 0.2, np.nan, ratings[:2])
    return {
        "AUC": mrmc.compare_modalities(table[:2], True).p,
        "Three modalities": mrmc.compare_modalities(table, True).p,
        "20% missing": mrmc.compare_modalities(aucs(positive, holed), True).p,
        "Sensitivity": mrmc.compare_modalities(means((ratings[:2, :, positive] > 0.75) * 1.0), True).p,
        "Senior against junior": mrmc.compare_groups(table[0][:half], table[0][half:], True).p,
    }


def errors():
    for readers, cases in (3, 100), (5, 100), (10, 200):
        random = np.random.default_rng(0)
        studies = [p_values(random, readers, cases) for _ in range(STUDIES)]
        found = {name: np.array([study[name] for study in studies]) for name in studies[0]}
        # A group of one reader has no test with random readers.
        rates = {name: np.mean(own < 0.05) for name, own in found.items() if not np.isnan(own).all()}
        print(f"{readers} x {cases}:", ", ".join(f"{name} {rate:.1%}" for name, rate in rates.items()), flush=True)


errors() if sys.argv[1:] == ["errors"] else speed()
