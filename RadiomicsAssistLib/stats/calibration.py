"""Whether risks can be taken at face value."""

from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, logit

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.stats.arithmetic import ratio
from RadiomicsAssistLib.stats.logistic import fit_logistic

# A forest can give exactly 0 or 1, which have no log-odds.
_LEAST_RISK = 1e-6


@dataclass(frozen=True)
class RiskGroups:
    sizes: Array
    observed: Array  # Positive cases.
    expected: Array  # The sum of the risks.


def squared_errors(outcomes: Array, probabilities: Array) -> Array:
    """Their mean is the Brier score: of the positive class for two classes (0 to 1), else summed (0 to 2)."""
    errors = (probabilities - np.eye(probabilities.shape[1])[np.asarray(outcomes, dtype=int)]) ** 2
    return np.asarray(errors[:, 1] if probabilities.shape[1] == 2 else errors.sum(axis=1))


def calibration_line(outcomes: Array, risks: Array) -> dict[str, float]:
    """The outcome regressed on the log-odds. `intercept` is calibration in the large, with the slope held at 1."""
    log_odds = logit(np.clip(np.asarray(risks, dtype=float), _LEAST_RISK, 1 - _LEAST_RISK))
    free = fit_logistic(log_odds, outcomes)
    return {
        "slope": float(free.coefficients[0]),
        "intercept": fit_logistic(np.empty((len(risks), 0)), outcomes, offset=log_odds).intercept,
        "intercept_with_free_slope": free.intercept,
    }


def risk_groups(outcomes: Array, risks: Array, count: int = 10) -> RiskGroups:
    """Cut at quantiles and closed on the right. Tied risks stay together, which can leave fewer groups."""
    cuts = np.unique(np.quantile(risks, np.arange(count + 1) / count))[1:-1]
    group = np.unique(cuts.searchsorted(risks, "left"), return_inverse=True)[1]
    return RiskGroups(np.bincount(group), np.bincount(group, outcomes), np.bincount(group, risks))


def hosmer_lemeshow(groups: RiskGroups, fitted_here: bool) -> dict[str, float]:
    """Risks fitted on these same cases cost two degrees of freedom. Fewer than three groups give no test."""
    variances = groups.expected * (1 - groups.expected / groups.sizes)
    if len(groups.sizes) < 3 or groups.observed.sum() in (0, groups.sizes.sum()):
        return {"chi2": np.nan, "df": np.nan, "p": np.nan}
    chi2 = float(ratio((groups.observed - groups.expected) ** 2, np.maximum(variances, _LEAST_RISK)).sum())
    freedom = len(groups.sizes) - 2 * fitted_here
    return {"chi2": chi2, "df": freedom, "p": float(chdtrc(freedom, chi2))}
