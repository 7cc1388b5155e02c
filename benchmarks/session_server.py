"""Runs an exported model as TF Serving does: in one session, after its warm-up requests.

It imports nothing of rbm_tf, so that it runs under the server's version of TensorFlow.
"""

from pathlib import Path
from typing import Any

import numpy as np
import tensorflow as tf
import tensorflow_text  # noqa: F401  (registers its ops)
from tensorflow_serving.apis import prediction_log_pb2


class SessionServer:
    def __init__(self, saved_model: str):
        self._session = tf.compat.v1.Session(graph=tf.Graph())
        with self._session.graph.as_default():
            self.meta_graph = tf.compat.v1.saved_model.load(self._session, ["serve"], saved_model)
        self.warmed_up = []
        path = Path(saved_model, "assets.extra", "tf_serving_warmup_requests")
        for record in tf.data.TFRecordDataset(str(path)).as_numpy_iterator():
            request = prediction_log_pb2.PredictionLog.FromString(record).predict_log.request
            name = request.model_spec.signature_name
            types = {key: x.dtype for key, x in self.meta_graph.signature_def[name].inputs.items()}
            if types != {key: x.dtype for key, x in request.inputs.items()}:
                raise ValueError(f"the warm-up request does not fit the signature {name}")
            self.call(name, **{key: tf.make_ndarray(x) for key, x in request.inputs.items()})
            self.warmed_up.append(name)

    def call(self, name: str, **inputs: Any) -> dict[str, np.ndarray]:
        """Like the REST API, this wants every input of the signature."""
        signature = self.meta_graph.signature_def[name]
        return self._session.run(
            {key: output.name for key, output in signature.outputs.items()},
            {spec.name: inputs[key] for key, spec in signature.inputs.items()},
        )
