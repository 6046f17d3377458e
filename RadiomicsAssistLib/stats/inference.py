"""An estimate with its standard error, and the interval and tests that follow from them."""

from dataclasses import dataclass

import numpy as np
from scipy.special import stdtr, stdtrit

from RadiomicsAssistLib.stats.arithmetic import TAIL

# Below this a variance is rounding noise.
NO_VARIANCE = 1e-20


@dataclass(frozen=True)
class Inference:
    estimate: float
    variance: float = np.nan
    df: float = np.inf

    @property
    def standard_error(self) -> float:
        # A sample without variation shows no certainty.
        return float(np.sqrt(self.variance)) if self.variance > NO_VARIANCE else np.nan

    @property
    def interval(self) -> tuple[float, float]:
        half_width = float(stdtrit(self.df, 1 - TAIL)) * self.standard_error
        return self.estimate - half_width, self.estimate + half_width

    @property
    def p(self) -> float:
        """Two-sided, against zero."""
        return float(2 * stdtr(self.df, -abs(self.estimate) / self.standard_error))

    def p_above(self, limit: float) -> float:
        """One-sided, against a true value of `limit` or less."""
        return float(stdtr(self.df, (limit - self.estimate) / self.standard_error))


def satterthwaite(variance: float, parts: list[tuple[float, float]]) -> float:
    """The degrees of freedom of a variance. `parts` are those of its terms that have few, each with its own."""
    if not variance > NO_VARIANCE:
        return np.nan
    if all(part <= NO_VARIANCE for part, _ in parts):
        return np.inf
    return variance**2 / sum(part**2 / df for part, df in parts)
