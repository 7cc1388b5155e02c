"""The requests that TF Serving replays when it loads a model, so that no caller waits for that."""

from collections.abc import Collection
from pathlib import Path
from typing import Any

import tensorflow as tf
from tensorflow_serving.apis import prediction_log_pb2

from rbm_tf.inference.request import Request

_TEXTS = ["How far is Earth from the Sun?", "I lost my card. Send a new one to {address}, please."]


def write_warm_up(saved_model: Path, signatures: Collection[str]) -> None:
    """One request for each signature, which between them run every branch of the graphs."""
    texts = tf.constant(_TEXTS)
    request = Request.of(texts, n=3, keep="Earth", temperature=[0.0, 1.0])
    inputs: dict[str, dict[str, Any]] = {
        "serving_default": {"text": texts},
        "paraphrase": request._asdict(),
        "paraphrase_batched": request._replace(n=tf.ones_like(request.n))._asdict(),
        "score": {"source": texts, "target": texts[::-1]},
    }
    path = saved_model / "assets.extra" / "tf_serving_warmup_requests"
    path.parent.mkdir()
    with tf.io.TFRecordWriter(str(path)) as writer:
        for signature in signatures:
            log = prediction_log_pb2.PredictionLog()
            sent = log.predict_log.request
            sent.model_spec.signature_name = signature
            for name, values in inputs[signature].items():
                sent.inputs[name].CopyFrom(tf.make_tensor_proto(values.numpy(), values.dtype))
            writer.write(log.SerializeToString())
