"""A calibrated soft vote of classifiers that are stored as ONNX graphs."""

from typing import Annotated, Self

import numpy as np
import onnxruntime
from pydantic import Field, PositiveFloat, model_validator

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.validation import Schema

_LEAST_PROBABILITY = 1e-6

# Some platforms' builds report usage by default, and nothing may leave the machine.
onnxruntime.disable_telemetry_events()


class Vote(Schema):
    """What, besides the members' graphs, turns features into an explained probability."""

    features: Annotated[list[str], Field(min_length=1)]
    weights: Annotated[dict[str, PositiveFloat], Field(min_length=1)]
    # Platt scaling, applied to the log-odds of the weighted mean.
    slope: float
    intercept: float
    threshold: Annotated[float, Field(gt=0, lt=1)]
    # Means of equally large groups of training cases: what "an absent feature" stands for in explanations.
    background: Annotated[list[list[float]], Field(min_length=1)]

    @model_validator(mode="after")
    def _check_features(self) -> Self:
        if len(set(self.features)) != len(self.features) or {len(row) for row in self.background} != {
            len(self.features)
        }:
            raise ValueError("the background needs one value for each distinct feature")
        return self


def log_odds(probabilities: Array) -> Array:
    clipped = probabilities.clip(_LEAST_PROBABILITY, 1 - _LEAST_PROBABILITY)
    return np.asarray(np.log(clipped / (1 - clipped)))


def calibrated(mean_vote: Array, slope: float, intercept: float) -> Array:
    return np.asarray(1 / (1 + np.exp(-(slope * log_odds(mean_vote) + intercept))))


class Ensemble:
    """Each graph takes `features` (cases x features, float32) and gives `probabilities` (cases x 2)."""

    def __init__(self, vote: Vote, graphs: dict[str, bytes]) -> None:
        self.vote = vote
        options = onnxruntime.SessionOptions()
        # One thread sums trees in one order, so that every interface and machine size gives the same number.
        options.intra_op_num_threads = 1
        options.log_severity_level = 4
        self._members = [
            onnxruntime.InferenceSession(graphs[name], options, providers=["CPUExecutionProvider"])
            for name in vote.weights
        ]
        self.background = np.array(vote.background, dtype=np.float32)

    def probabilities(self, rows: Array) -> Array:
        """The probability of the second class for each row, whose columns are `vote.features`."""
        feed = {"features": np.asarray(rows, dtype=np.float32)}
        votes = np.array([member.run(["probabilities"], feed)[0][:, 1] for member in self._members], dtype=np.float64)
        mean_vote = np.average(votes, axis=0, weights=list(self.vote.weights.values()))
        return calibrated(mean_vote, self.vote.slope, self.vote.intercept)
