"""Summaries as plain JSON values, with None for what is undefined."""

from typing import Any

import numpy as np


def json_safe(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): json_safe(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [json_safe(item) for item in value]
    return None if isinstance(value, float) and not np.isfinite(value) else value
