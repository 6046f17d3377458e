"""Dividing cases so that each patient's stay together."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array


def assign_parts(outcomes: Array, patients: Array, shares: Array, seed: int) -> Array:
    """Each case's part. The parts get their `shares` of every class, as nearly as whole patients allow."""
    patient_of = np.unique(patients, return_inverse=True)[1]
    counts = np.zeros((patient_of.max() + 1, outcomes.max() + 1))
    np.add.at(counts, (patient_of, outcomes), 1)
    totals, held = np.maximum(counts.sum(axis=0), 1), np.zeros((len(shares), counts.shape[1]))
    shuffled, parts = np.random.default_rng(seed).permutation(len(counts)), np.empty(len(counts), int)
    # Patients with many cases go first, so that those with few can even things out.
    for patient in shuffled[np.argsort(-counts[shuffled].sum(axis=1), kind="stable")]:
        fullness = (held + counts[patient] / 2) / totals @ counts[patient] / shares
        parts[patient] = np.lexsort([held.sum(axis=1) / shares, fullness.round(9)])[0]
        held[parts[patient]] += counts[patient]
    return np.asarray(parts[patient_of])


def assign_folds(outcomes: Array, patients: Array, folds: int, seed: int) -> Array:
    return assign_parts(outcomes, patients, np.full(folds, 1 / folds), seed)
