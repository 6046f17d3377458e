"""Keeping an ONNX graph to arithmetic on what it holds.

The format also allows tensors in other files, operators of other makers, and loops without end.
"""

from functools import cache
from typing import Any

from google.protobuf import descriptor_pb2, descriptor_pool, message_factory

_DOMAINS = (b"", b"ai.onnx", b"ai.onnx.ml")
# The fields of onnx.proto that matter here, since importing onnx takes longer than a prediction. Each has its
# number and its message, or None for bytes. All are read as lists, so that a repeated one cannot hide another.
_MESSAGES: dict[str, dict[str, tuple[int, str | None]]] = {
    "Model": {"graph": (7, "Graph"), "functions": (25, None)},
    "Graph": {"node": (1, "Node"), "initializer": (5, "Tensor"), "sparse_initializer": (15, None)},
    "Node": {"attribute": (5, "Attribute"), "domain": (7, None)},
    "Attribute": {
        "t": (5, "Tensor"),
        "g": (6, None),
        "tensors": (10, "Tensor"),
        "graphs": (11, None),
        "sparse_tensor": (22, None),
        "sparse_tensors": (23, None),
    },
    "Tensor": {"external_data": (13, None)},
}
_FORBIDDEN = {
    "external_data": "refers to another file",
    **dict.fromkeys(["functions", "g", "graphs"], "has loops, branches or functions"),
    **dict.fromkeys(["sparse_initializer", "sparse_tensor", "sparse_tensors"], "has sparse tensors"),
}


class ForbiddenGraph(ValueError):
    """Its text continues a sentence about the graph."""


def check_graph(graph: bytes) -> None:
    _check(_model_class().FromString(graph))


def _check(message: Any) -> None:
    for field, values in message.ListFields():
        if field.name in _FORBIDDEN:
            raise ForbiddenGraph(_FORBIDDEN[field.name])
        for value in values:
            if field.name != "domain":
                _check(value)
            elif value not in _DOMAINS:
                raise ForbiddenGraph("uses operators outside the ONNX standard")


@cache
def _model_class() -> Any:
    file, kinds = descriptor_pb2.FileDescriptorProto(name="outline.proto"), descriptor_pb2.FieldDescriptorProto
    for name, fields in _MESSAGES.items():
        message = file.message_type.add(name=name)
        for key, (number, inner) in fields.items():
            kind = kinds.TYPE_MESSAGE if inner else kinds.TYPE_BYTES
            message.field.add(name=key, number=number, label=kinds.LABEL_REPEATED, type=kind, type_name=inner)
    (pool := descriptor_pool.DescriptorPool()).Add(file)
    return message_factory.GetMessageClass(pool.FindMessageTypeByName("Model"))
