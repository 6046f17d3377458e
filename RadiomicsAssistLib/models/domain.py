"""What the training cases were like, in aggregates."""

import math

from pydantic import NonNegativeFloat

from RadiomicsAssistLib.validation import Schema

PERCENTILES = (5, 25, 50, 75, 95)


class Span(Schema):
    """Nearly all training cases lay between `low` and `high`. Far outside begins `below` and `above` beyond these."""

    low: float
    high: float
    below: NonNegativeFloat
    above: NonNegativeFloat
    # From the protocol. Beyond them is far outside, whatever the leeway.
    minimum: float | None = None
    maximum: float | None = None

    def excess(self, value: float) -> float:
        """0 within the span, and 1 where far outside begins. A span without leeway judges nothing."""
        if (self.minimum is not None and value < self.minimum) or (self.maximum is not None and value > self.maximum):
            return math.inf
        distance, leeway = (self.low - value, self.below) if value < self.low else (value - self.high, self.above)
        return distance / leeway if leeway and distance > 0 else 0


class Domain(Schema):
    # By input, and then by the names of `TRAITS`.
    traits: dict[str, dict[str, Span]] = {}
    # Of the model's features that are numbers, as filled in and harmonised. None is a deep one.
    features: dict[str, Span] = {}
    # Of how far an image's deep features together lie from their mean, by their bar.
    deep: dict[str, Span] = {}
    # By feature as measured, and then by the class's number: its values at `PERCENTILES`. None for a small class.
    by_class: dict[str, list[tuple[float, float, float, float, float] | None]] = {}
