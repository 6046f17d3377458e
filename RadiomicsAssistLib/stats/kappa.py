"""Agreement beyond chance on unordered classes. A call is a class's index, or NaN for none."""

import numpy as np

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import ratio
from RadiomicsAssistLib.stats.inference import Inference


def cohen_kappa(first: Array, second: Array, class_count: int) -> Inference:
    """Of the cases that both called, with the large-sample variance of Fleiss, Cohen and Everitt."""
    cells = first * class_count + second
    if not len(cells := cells[~np.isnan(cells)].astype(int)):
        return Inference(np.nan)
    shares = np.bincount(cells, minlength=class_count**2).reshape(class_count, class_count) / len(cells)
    of_first, of_second = shares.sum(axis=1), shares.sum(axis=0)
    chance = of_first @ of_second
    kappa = float(ratio(np.trace(shares) - chance, 1 - chance))
    influence = ratio(np.eye(class_count) - (1 - kappa) * np.add.outer(of_second, of_first), 1 - chance)
    return Inference(kappa, float(np.sum(shares * (influence - np.sum(shares * influence)) ** 2)) / len(cells))


def fleiss_kappa(calls: Array, class_count: int) -> Inference:
    """`calls` is raters x cases. Each case with two calls or more counts once. The variance is the jackknife's."""
    votes = np.sum(calls[..., None] == np.arange(class_count), axis=0)
    votes = votes[votes.sum(axis=1) > 1]
    cases, raters = len(votes), votes.sum(axis=1)
    if cases < 2:
        return Inference(np.nan)
    agreement, shares = (votes * (votes - 1)).sum(axis=1) / (raters * (raters - 1)), votes / raters[:, None]

    def kappa(observed: Array, prevalences: Array) -> Array:
        chance = np.sum(prevalences**2, axis=-1)
        return ratio(observed - chance, 1 - chance)

    left_out = kappa((agreement.sum() - agreement) / (cases - 1), (shares.sum(axis=0) - shares) / (cases - 1))
    return Inference(float(kappa(agreement.mean(), shares.mean(axis=0))), float((cases - 1) * left_out.var()))
