"""Fitted classifiers as ONNX graphs."""

from typing import Any, Self

import numpy as np
import onnxmltools
import skl2onnx
from onnxmltools.convert.common.data_types import FloatTensorType
from sklearn.base import BaseEstimator, TransformerMixin
from xgboost import XGBClassifier

from RadiomicsAssistLib.images.volume import Array

_OPSET = 15


class Arcsinh(TransformerMixin, BaseEstimator):
    """A logarithm that accepts zero and negatives. It tames features that span orders of magnitude."""

    def fit(self, values: Array, outcomes: Array | None = None) -> Self:
        return self

    def transform(self, values: Array) -> Array:
        return np.asarray(np.arcsinh(values))


def _arcsinh_shape(operator: Any) -> None:
    operator.outputs[0].type = operator.inputs[0].type


def _arcsinh_node(scope: Any, operator: Any, container: Any) -> None:
    name = scope.get_unique_operator_name("Asinh")
    container.add_node("Asinh", operator.input_full_names, operator.output_full_names, name=name, op_version=9)


skl2onnx.update_registered_converter(Arcsinh, "Arcsinh", _arcsinh_shape, _arcsinh_node)


def to_onnx(classifier: Any, feature_count: int) -> bytes:
    if isinstance(classifier, XGBClassifier):
        inputs = [("features", FloatTensorType([None, feature_count]))]
        graph = onnxmltools.convert_xgboost(classifier, "member", inputs, target_opset=_OPSET)
    else:
        inputs = [("features", skl2onnx.common.data_types.FloatTensorType([None, feature_count]))]
        graph = skl2onnx.convert_sklearn(classifier, "member", inputs, target_opset=_OPSET, options={"zipmap": False})
    # The converters list operator sets in an order that changes between runs.
    graph.opset_import.sort(key=lambda operator_set: operator_set.domain)
    return bytes(graph.SerializeToString())
