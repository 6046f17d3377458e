"""Turning out-of-fold votes into calibrated probabilities and a threshold."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, log_softmax, logit, ndtr

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.vote import log_votes

# By chance a vote without signal can seem to point the wrong way. It is then flattened, never reversed.
_SLOPES = (0.05, 200.0)


def fit_calibration(votes: Array, outcomes: Array) -> tuple[float, Array]:
    """Platt's slope, and an intercept for each class, the first being 0."""
    scores, classes = log_votes(votes), votes.shape[1]
    # Platt's softened targets keep a perfect separation from giving certainty.
    doubt = 1 / (np.bincount(outcomes, minlength=classes)[outcomes, None] + 2)
    targets = np.where(np.eye(classes, dtype=bool)[outcomes], 1 - doubt, doubt / (classes - 1))

    def loss(parameters: Array) -> tuple[float, Array]:
        logs = log_softmax(parameters[0] * scores + [0, *parameters[1:]], axis=1)
        errors = (np.exp(logs) - targets) / len(outcomes)
        return -(targets * logs).sum() / len(outcomes), np.array([(errors * scores).sum(), *errors.sum(axis=0)[1:]])

    bounds = [_SLOPES] + [(None, None)] * (classes - 1)
    best = minimize(loss, np.eye(classes)[0], jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-12).x
    return float(best[0]), np.array([0, *best[1:]])


def smoothed_youden(probabilities: Array, is_positive: Array) -> float:
    """Where kernel estimates of sensitivity and specificity add up highest. The raw maximum jumps with single cases."""
    scores = logit(probabilities.clip(1e-9, 1 - 1e-9))
    cuts, index = np.linspace(scores.min(), scores.max(), 801), np.zeros(801)
    for sign, group in ((1, scores[is_positive]), (-1, scores[~is_positive])):
        width = 1.06 * max(group.std(), scores.std() / 10, 1e-6) * len(group) ** -0.2
        index += sign * ndtr((group[:, None] - cuts) / width).mean(axis=0)
    return float(expit(np.median(cuts[index >= index.max() - 1e-9])))
