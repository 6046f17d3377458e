"""The power of a planned study of two modalities, from a pilot's components (Hillis, Obuchowski and Berbaum, 2011)."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy import stats

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.mrmc import Components

MOST_CASES = 10_000
# As good as infinite, which scipy's F distributions do not take.
_MOST_DF = 1e6


@dataclass(frozen=True)
class Pilot:
    components: Components
    cases: int

    @property
    def shared(self) -> float:
        return max(self.components.cov2 - self.components.cov3, 0)

    @property
    def unshared(self) -> float:
        return max(self.components.error - self.components.cov1 - self.shared, 0)

    @property
    def interaction(self) -> float:
        """How much the effect varies between readers. More cases do not shrink it."""
        return max(self.components.ms_interaction - self.unshared, 0)

    def power(self, effect: float, readers: int, cases: ArrayLike, alpha: float) -> Array:
        """Of the two-sided test with random readers and cases, at the pilot's share of positive cases."""
        shrinkage = self.cases / np.asarray(cases)
        mean_square = self.interaction + shrinkage * self.unshared
        denominator = mean_square + readers * shrinkage * self.shared
        df2 = (readers - 1) / np.maximum((mean_square / denominator) ** 2, 1 / _MOST_DF)
        return np.asarray(stats.ncf.sf(stats.f.isf(alpha, 1, df2), 1, df2, readers * effect**2 / 2 / denominator))

    def cases_needed(self, effect: float, readers: int, power: float, alpha: float, least: int) -> int | None:
        """The fewest from `least` on, or None if no number up to MOST_CASES is enough."""
        # No bisection: with few readers, more cases cost degrees of freedom, and the power can fall again.
        steps = np.unique(np.geomspace(least, max(least, MOST_CASES), 100).round().astype(int))
        if not (enough := self.power(effect, readers, steps, alpha) >= power).any():
            return None
        near = np.arange(steps[max(int(enough.argmax()) - 1, 0)], steps[enough.argmax()] + 1)
        return int(near[np.argmax(self.power(effect, readers, near, alpha) >= power)])
