"""A fitted classifier, behind its scaling and selection, as one ONNX graph."""

import math
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.dummy import DummyClassifier
from sklearn.linear_model import LogisticRegression

from RadiomicsAssistLib.images.volume import Array
from RadiomicsAssistLib.training.kernel_machines import OneAgainstRest, Svm
from RadiomicsAssistLib.training.kernel_ridge import KernelRidge
from RadiomicsAssistLib.training.transforms import Scale, Select, Squash, Transform

_OPSET, _ML_OPSET = 15, 3


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def __call__(self, operator: str, *inputs: str | Array | float, **attributes: Any) -> str:
        names = [one if isinstance(one, str) else self._constant(one) for one in inputs]
        self.nodes.append(helper.make_node(operator, names, [f"step_{len(self.nodes)}"], **attributes))
        return str(self.nodes[-1].output[0])

    def _constant(self, value: Array | float) -> str:
        self.constants.append(numpy_helper.from_array(np.asarray(value), f"constant_{len(self.constants)}"))
        return str(self.constants[-1].name)

    def double(self, tensor: str) -> str:
        return self("Cast", tensor, to=TensorProto.DOUBLE)

    def single(self, tensor: str) -> str:
        return self("Cast", tensor, to=TensorProto.FLOAT)


def embeds_rows(classifier: Any) -> bool:
    return isinstance(classifier, OneAgainstRest | KernelRidge) and not (
        isinstance(classifier, Svm) and classifier.kernel == "linear"
    )


def to_onnx(inputs: int, transforms: list[Transform], classifier: Any, width: int) -> bytes:
    """`transforms` turn the `inputs` columns into the classifier's `width`."""
    graph = _Graph()
    # In double precision, since a feature can vary only in its fifth digit.
    tensor = graph.double("features")
    for transform in transforms:
        if isinstance(transform, Select):
            tensor = graph("Gather", tensor, transform.columns.astype(np.int64), axis=1)
        elif isinstance(transform, Scale):
            tensor = graph("Div", graph("Sub", tensor, transform.centres), transform.spreads)
        elif isinstance(transform, Squash):
            tensor = graph.double(graph("Asinh", graph.single(tensor)))
    if isinstance(classifier, KernelRidge):
        tensor = graph("Softmax", _ridge_scores(graph, tensor, classifier), axis=1)
    elif scores := _scores(graph, tensor, classifier, width):
        # Of two classes only the second has a score.
        is_single = len(classifier.classes_) == 2 and not isinstance(classifier, DummyClassifier)
        scores = [graph("Mul", scores[0], 0.0)] * is_single + scores
        tensor = graph.single(graph("Softmax", graph("Concat", *scores, axis=1), axis=1))
    else:
        tensor = _append(graph, graph.single(tensor), *_converted(classifier, width))
    graph.nodes.append(helper.make_node("Identity", [tensor], ["probabilities"]))
    ends = [
        helper.make_tensor_value_info(name, TensorProto.FLOAT, [None, size])
        for name, size in (("features", inputs), ("probabilities", None))
    ]
    whole = helper.make_graph(graph.nodes, "member", ends[:1], ends[1:], graph.constants)
    opsets = [helper.make_opsetid("", _OPSET), helper.make_opsetid("ai.onnx.ml", _ML_OPSET)]
    return bytes(helper.make_model(whole, opset_imports=opsets, ir_version=8).SerializeToString())


def _scores(graph: _Graph, tensor: str, classifier: Any, width: int) -> list[str]:
    """For the classifiers that have no converter, or, like LDA of two classes, a wrong one."""
    if isinstance(classifier, OneAgainstRest):
        return [_kernel_score(graph, tensor, classifier, machine) for machine in classifier.machines_]
    if isinstance(classifier, DummyClassifier):
        weights, intercepts = np.zeros((len(classifier.classes_), width)), np.log(classifier.class_prior_)
    elif isinstance(classifier, LogisticRegression | LinearDiscriminantAnalysis):
        weights, intercepts = classifier.coef_, classifier.intercept_
    else:
        return []
    return [graph("Add", graph("MatMul", tensor, weights.T.astype(float)), np.asarray(intercepts, float))]


def _similarities(graph: _Graph, tensor: str, rows: Array, gamma: float) -> str:
    """The RBF kernel, in the precision of `rows`."""
    own = graph("ReduceSumSquare", tensor, axes=[1])
    distances = graph("Add", graph("Add", graph("MatMul", tensor, -2 * rows.T), own), np.square(rows).sum(axis=1))
    return graph("Exp", graph("Mul", distances, np.array(-gamma, rows.dtype)))


def _ridge_scores(graph: _Graph, tensor: str, ridge: KernelRidge) -> str:
    """Centred values bear single precision, which makes an explanation several times quicker."""
    centred = graph.single(graph("Sub", tensor, ridge.centre_))
    near = _similarities(graph, centred, ridge.rows_.astype(np.float32), ridge.gamma_)
    return graph("MatMul", near, ridge.weights_.astype(np.float32))


def _kernel_score(graph: _Graph, tensor: str, classifier: OneAgainstRest, machine: Any) -> str:
    def similarities(rows: Array) -> str:
        return _similarities(graph, tensor, rows, float(classifier.gamma_))

    if isinstance(classifier, Svm):
        is_linear = classifier.kernel == "linear"
        source, weights = (
            (tensor, machine.coef_) if is_linear else (similarities(machine.support_vectors_), machine.dual_coef_)
        )
        return graph("Add", graph("MatMul", source, weights.T), machine.intercept_)
    process = machine.base_estimator_
    near = similarities(process.X_train_)
    mean = graph("MatMul", near, (process.y_train_ - process.pi_)[:, None])
    explained = graph(
        "ReduceSumSquare", graph("MatMul", near, np.linalg.solve(process.L_, np.diag(process.W_sr_)).T), axes=[1]
    )
    return graph("Div", mean, graph("Sqrt", graph("Sub", 1 + math.pi / 8, graph("Mul", explained, math.pi / 8))))


def _converted(classifier: Any, width: int) -> tuple[onnx.ModelProto, str]:
    """By its own library's converter, with the name of the probabilities in it."""
    library = type(classifier).__module__.partition(".")[0]
    if library == "catboost":
        with TemporaryDirectory() as folder:
            classifier.save_model(path := str(Path(folder, "model.onnx")), format="onnx")
            return onnx.load(path), "probability_tensor"
    if library == "xgboost":
        import onnxmltools
        from onnxmltools.convert.common.data_types import FloatTensorType

        inputs = [("input", FloatTensorType([None, width]))]
        return onnxmltools.convert_xgboost(classifier, "member", inputs, target_opset=_OPSET), "probabilities"
    import skl2onnx

    example, opsets = np.zeros((1, width), np.float32), {"": _OPSET, "ai.onnx.ml": _ML_OPSET}
    return skl2onnx.to_onnx(
        classifier, example, "member", target_opset=opsets, options={"zipmap": False}
    ), "probabilities"


def _append(graph: _Graph, tensor: str, model: onnx.ModelProto, output: str) -> str:
    inner = onnx.compose.add_prefix_graph(model.graph, "inner_")
    graph.nodes.append(helper.make_node("Identity", [tensor], [inner.input[0].name]))
    graph.nodes += [node for node in inner.node if node.op_type != "ZipMap"]
    graph.constants += inner.initializer
    return f"inner_{output}"
