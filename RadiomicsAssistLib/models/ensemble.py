"""A calibrated soft vote of classifiers that are stored as ONNX graphs."""

import numpy as np
import onnxruntime

from RadiomicsAssistLib.features.deep.names import bar_of
from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.models.graph_checks import check_graph
from RadiomicsAssistLib.models.vote import Vote, calibrated, encoded, filled

# Some platforms' builds report usage by default, and nothing may leave the machine.
onnxruntime.disable_telemetry_events()


class Member:
    """Its graph takes `features` (cases x inputs, float32) and gives `probabilities` (cases x classes)."""

    def __init__(self, graph: bytes) -> None:
        check_graph(graph)
        options = onnxruntime.SessionOptions()
        # One thread sums trees in one order, so that every interface and machine size gives the same number.
        options.intra_op_num_threads = 1
        # It would otherwise take some bytes for its own format, which the check does not read.
        options.add_session_config_entry("session.load_model_format", "ONNX")
        options.log_severity_level = 4
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])

    def __call__(self, inputs: Array) -> Array:
        return np.asarray(self._session.run(["probabilities"], {"features": np.asarray(inputs, np.float32)})[0], float)


class Ensemble:
    """Rows have a column for each of `vote.features`, and may have NaN where a value is missing."""

    def __init__(self, vote: Vote, graphs: dict[str, bytes]) -> None:
        self.vote = vote
        self.members = [Member(graphs[name]) for name in vote.weights]
        self.columns = [np.array(vote.columns[name]) for name in vote.weights] if vote.columns else []
        self.background = np.array(vote.background, dtype=np.float32)
        self.levels = np.array(vote.levels or [0] * len(vote.features))
        self.projection = np.array(vote.projection.weights) if vote.projection else None
        # What an explanation has, and each feature's place among them.
        bars = list(map(bar_of, vote.features))
        self.bars = {bar: place for place, bar in enumerate(dict.fromkeys(bars))}
        self.places = np.array([self.bars[bar] for bar in bars])
        # The columns of each bar of deep features.
        self.deep = {bar: np.flatnonzero(self.places == self.bars[bar]) for bar in sorted({*bars} - {*vote.features})}

    def bar_values(self, rows: Array) -> Array:
        """Cases x bars. Deep features have no one value, and get NaN."""
        values = np.asarray(rows, float)[:, np.unique(self.places, return_index=True)[1]]
        values[:, [self.bars[bar] for bar in self.deep]] = np.nan
        return values

    def deep_distances(self, row: Array) -> dict[str, float]:
        """How far each image's deep features lie from their mean in training."""
        offsets = row - self.background.mean(axis=0, dtype=float)
        return {bar: float(np.linalg.norm(offsets[columns])) for bar, columns in self.deep.items()}

    def prepared(self, rows: Array, centres: Array | None = None) -> Array:
        """With missing values filled in and, given each row's centre, harmonised."""
        rows = np.asarray(rows, np.float32)
        rows = filled(rows, np.array(self.vote.fill, np.float32)) if self.vote.fill else rows
        if (harmonisation := self.vote.harmonisation) and centres is not None:
            rows = rows * np.array(harmonisation.scales)[centres] + np.array(harmonisation.shifts)[centres]
        return rows.astype(np.float32)

    def inputs(self, rows: Array) -> Array:
        """What the members get for prepared rows."""
        columns = encoded(rows, self.levels)
        return (
            columns.astype(float) @ self.projection + self.vote.projection.offsets if self.vote.projection else columns
        )

    def _votes(self, inputs: Array) -> list[Array]:
        return [
            member(inputs[:, self.columns[place]] if self.columns else inputs)
            for place, member in enumerate(self.members)
        ]

    def vote_on(self, inputs: Array) -> Array:
        return self.counted(self._votes(inputs))

    def counted(self, votes: list[Array]) -> Array:
        mean_vote = np.average(votes, axis=0, weights=list(self.vote.weights.values()))
        return calibrated(mean_vote, self.vote.slope, np.array(self.vote.intercepts))

    def opinions(self, rows: Array) -> Array:
        """Members x cases x classes, for prepared rows: the probabilities if all members agreed with each one."""
        votes = np.array(self._votes(self.inputs(rows)))
        return calibrated(votes, self.vote.slope, np.array(self.vote.intercepts))

    def probabilities(self, rows: Array) -> Array:
        """Cases x classes, for prepared rows."""
        return self.vote_on(self.inputs(rows))
