"""A traced function, with the weights and tables that it uses, as plain arrays; and back again.

A SavedModel holds the same, but takes longer to load than the function takes to trace.
"""

import json
from collections.abc import Callable, Iterable, Mapping
from typing import Any

import numpy as np
import tensorflow as tf

from rbm_tf.text.subwords.model_proto import SentencePieces


def freeze(function: Any, resources: Iterable[Any]) -> dict[str, np.ndarray]:
    """`function` is concrete, and `resources` has each table and tokenizer that it may use."""
    owners = {id(x.handle): x for x in function.variables}
    owners |= {id(x.resource_handle): x for x in resources}
    arrays, captures = {}, {}
    for value, inner in function.graph.captures:
        kind, parts = _parts(owners[id(value)] if value.dtype == tf.resource else value)
        captures[inner.name] = kind, [part.dtype == tf.string for part in parts]
        for index, part in enumerate(parts):
            is_text = part.dtype == tf.string
            arrays[f"{inner.name}/{index}"] = (
                _as_array(tf.io.serialize_tensor(part).numpy()) if is_text else np.asarray(part)
            )
    arguments = [x for x in function.inputs if x.name not in captures]
    wiring = {
        "arguments": [(x.name, x.shape.as_list(), x.dtype.name) for x in arguments],
        "captures": captures,
        "outputs": [x.name for x in function.outputs],
    }
    graph = function.graph.as_graph_def().SerializeToString()
    return arrays | {"wiring": _as_array(json.dumps(wiring).encode()), "graph": _as_array(graph)}


class Thawed:
    """Takes what the function took, and returns its outputs as a flat list."""

    def __init__(self, arrays: Mapping[str, np.ndarray]):
        wiring = json.loads(arrays["wiring"].tobytes())
        # A table lasts only as long as its Python object.
        self._held: list[Any] = []
        captures = {
            name: self._capture(
                kind, [_tensor(arrays[f"{name}/{i}"], x) for i, x in enumerate(texts)]
            )
            for name, (kind, texts) in wiring["captures"].items()
        }
        names = [*(name for name, _, _ in wiring["arguments"]), *captures]
        signature = [tf.TensorSpec(shape, kind) for _, shape, kind in wiring["arguments"]]
        graph = tf.compat.v1.GraphDef.FromString(arrays["graph"].tobytes())

        def imported(*arguments: tf.Tensor) -> list[tf.Tensor]:
            inputs = [*arguments, *map(tf.compat.v1.get_default_graph().capture, captures.values())]
            input_map = dict(zip(names, inputs, strict=True))
            return list(tf.graph_util.import_graph_def(graph, input_map, wiring["outputs"], ""))

        self._function: Callable[..., Any] = tf.compat.v1.wrap_function(imported, signature)

    def __call__(self, *arguments: Any) -> list[tf.Tensor]:
        return list(self._function(*tf.nest.flatten(arguments)))

    def _capture(self, kind: str, parts: list[tf.Tensor]) -> tf.Tensor:
        if kind == "tensor":
            return parts[0]
        if kind == "variable":
            self._held.append(tf.Variable(parts[0], trainable=False))
            return self._held[-1].handle
        if kind == "table":
            keys, values = parts
            entries = tf.lookup.KeyValueTensorInitializer(keys, values)
            # Each lookup in the graph brings its own default.
            self._held.append(tf.lookup.StaticHashTable(entries, tf.zeros([], values.dtype)))
        else:
            self._held.append(SentencePieces(parts[0].numpy()))
        return self._held[-1].resource_handle


def _parts(captured: Any) -> tuple[str, list[tf.Tensor]]:
    if isinstance(captured, tf.Variable):
        return "variable", [tf.convert_to_tensor(captured)]
    if isinstance(captured, tf.lookup.StaticHashTable):
        return "table", list(captured.export())
    if isinstance(captured, SentencePieces):
        return "pieces", [tf.constant(captured.model)]
    return "tensor", [captured]


def _as_array(data: bytes) -> np.ndarray:
    return np.frombuffer(data, np.uint8)


def _tensor(array: np.ndarray, is_text: bool) -> tf.Tensor:
    if is_text:
        return tf.io.parse_tensor(array.tobytes(), tf.string)
    if array.size <= 1 or array.dtype == bool:
        return tf.constant(array)
    # Unlike tf.constant, this makes no copy.
    return tf.experimental.dlpack.from_dlpack(array.__dlpack__())
