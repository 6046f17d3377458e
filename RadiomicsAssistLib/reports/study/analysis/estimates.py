"""Estimates as the summary holds them: `estimate` and `interval`, and for a difference its tests."""

import numpy as np

from RadiomicsAssistLib.reports.study.analysis.grid import Summary
from RadiomicsAssistLib.stats.inference import Inference

RANDOM, FIXED = "random", "fixed"
SHARE = (0.0, 1.0)


def readers_taken_as(count: int) -> str:
    """One reader says nothing of how readers differ."""
    return RANDOM if count > 1 else FIXED


def level(inference: Inference, bounds: tuple[float, float] = SHARE) -> Summary:
    """The interval is cut to the values that are possible."""
    return {
        "estimate": inference.estimate,
        "interval": np.clip(inference.interval, *bounds).tolist(),
        "standard_error": inference.standard_error,
        "df": inference.df,
    }


def difference(inference: Inference, margin: float | None = None) -> Summary:
    tested = level(inference, (-np.inf, np.inf)) | {"p": inference.p}
    if margin is None:
        return tested
    shown = None if np.isnan(low := inference.interval[0]) else low > -margin
    return tested | {"non_inferior": shown, "p_non_inferiority": inference.p_above(-margin)}
