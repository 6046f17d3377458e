"""Steps that rank the columns and keep the best."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial.distance import pdist, squareform
from scipy.special import digamma
from scipy.stats import rankdata

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.steps.base import Ranker, Sample, best_first

_RELIEF_NEIGHBOURS = 10
_INFORMATION_NEIGHBOURS = 3
_RFE_STEP = 0.05
# On thousands of overlapping cases the solver would go on long after the order of the weights is settled.
_RFE_ITERATIONS = 50_000


def unit_columns(values: Array) -> Array:
    """Their products are correlations. A constant column becomes zeros."""
    centred = np.where(np.ptp(values, axis=0) > 0, values - values.mean(axis=0), 0)
    return np.asarray(centred / np.maximum(np.linalg.norm(centred, axis=0), 1e-300))


def anova_f(values: Array, outcomes: Array) -> Array:
    members = np.equal.outer(np.unique(outcomes), outcomes)
    explained = (np.square(members @ unit_columns(values)) / members.sum(axis=1, keepdims=True)).sum(axis=0)
    return np.asarray(explained / np.maximum(1 - explained, 1e-15) * (len(values) - len(members)) / (len(members) - 1))


class Anova(Ranker):
    words = "ANOVA"

    def rank(self, sample: Sample) -> Iterator[int]:
        return iter(best_first(anova_f(sample.values, sample.outcomes)))


class KruskalWallis(Ranker):
    words = "the Kruskal-Wallis test"

    def rank(self, sample: Sample) -> Iterator[int]:
        # H, with its correction for ties, rises and falls with the F of the ranks. Equal ones are to tie exactly.
        return iter(best_first(anova_f(rankdata(sample.values, axis=0), sample.outcomes).round(9)))


class MutualInformation(Ranker):
    words = "mutual information"

    def rank(self, sample: Sample) -> Iterator[int]:
        # Noise parts equal values, which the estimate cannot take.
        noise = np.random.default_rng(sample.seed).normal(0, 1e-12, sample.values.shape)
        return iter(best_first(mutual_information(unit_columns(sample.values) + noise, sample.outcomes)))


def mutual_information(values: Array, outcomes: Array) -> Array:
    """Ross' nearest-neighbour estimate, as in scikit-learn, which builds trees for each column in turn."""
    groups = [np.sort(values[outcomes == one].T) for one in np.flatnonzero(np.bincount(outcomes) > 1)]
    radii, total = [], 0.0
    for group in groups:
        size, k = group.shape[1], min(_INFORMATION_NEIGHBOURS, group.shape[1] - 1)
        # The k nearest and the point itself are neighbours in sorted order, in one of k + 1 windows.
        padded = np.pad(group, [(0, 0), (k, k)], constant_values=[(0, 0), (-np.inf, np.inf)])
        reaches = [
            np.maximum(group - padded[:, i : i + size], padded[:, i + k : i + k + size] - group) for i in range(k + 1)
        ]
        radii.append(np.min(reaches, axis=0) * (1 - 1e-9))
        total += size * (digamma(k) - digamma(size))
    points, radius = np.hstack(groups), np.hstack(radii)
    within = [
        line.searchsorted(centres + reach, "right") - line.searchsorted(centres - reach)
        for line, centres, reach in zip(np.sort(points), points, radius, strict=True)
    ]
    return np.asarray(digamma(points.shape[1]) + total / points.shape[1] - digamma(within).mean(axis=1))


class Relief(Ranker):
    words = "ReliefF"

    def rank(self, sample: Sample) -> Iterator[int]:
        outcomes, spans = sample.outcomes, np.ptp(sample.values, axis=0)
        values = np.ascontiguousarray(sample.values / np.where(spans > 0, spans, 1))
        distances, shares = squareform(pdist(values, "cityblock")), np.bincount(outcomes) / len(outcomes)
        np.fill_diagonal(distances, np.inf)
        values, scores = values.astype(np.float32), np.zeros(values.shape[1])
        for one, share in enumerate(shares):
            members = np.flatnonzero(outcomes == one)
            if not (count := min(_RELIEF_NEIGHBOURS, len(members) - 1)):
                continue
            # Differing from near cases of its own class counts against a feature; from those of another, for it.
            weights = np.where(outcomes == one, -1, share / (1 - shares[outcomes])).astype(np.float32) / count
            for neighbours in members[np.argsort(distances[:, members], axis=1, kind="stable")[:, :count]].T:
                differences = values[neighbours]
                differences -= values
                scores += weights @ np.abs(differences, out=differences)
        return iter(best_first(scores))


class Rfe(Ranker):
    words = "recursive elimination with a linear SVM"

    def rank(self, sample: Sample) -> Iterator[tuple[Array, int]]:
        """For each round, the columns from worst to best, and how many of them survive it."""
        from sklearn.svm import SVC

        left, step = np.arange(len(sample.columns)), max(int(_RFE_STEP * len(sample.columns)), 1)
        products, classes = sample.values @ sample.values.T, int(sample.outcomes.max()) + 1
        while True:
            weights = np.zeros(left.size)
            for one in range(classes == 2, classes):
                svm = SVC(kernel="precomputed", max_iter=_RFE_ITERATIONS).fit(products, sample.outcomes == one)
                weights += np.square(svm.dual_coef_[0] @ sample.values[svm.support_][:, left])
            order = left[np.argsort(weights, kind="stable")]
            yield order, order.size - step
            worst, left = np.split(order, [step])
            products -= sample.values[:, worst] @ sample.values[:, worst].T

    def best(self, ranking: Iterator[tuple[Array, int]], count: int) -> list[int]:
        return list(next(order for order, survivors in ranking if survivors <= count)[-count:])


class Mrmr(Ranker):
    words = "minimum redundancy and maximum relevance"

    def rank(self, sample: Sample) -> Iterator[int]:
        """The next has the highest ratio of its F to its mean correlation with those chosen."""
        relevance, units = anova_f(sample.values, sample.outcomes), unit_columns(sample.values)
        redundancy = np.zeros(len(relevance))
        for count in range(len(relevance)):
            yield (best := int(np.argmax(relevance / np.maximum(redundancy / max(count, 1), 1e-3))))
            redundancy += np.abs(units[:, best] @ units)
            relevance[best] = -np.inf
