"""Prints which kinds of op the time of decoding goes to.

python -m benchmarks.profile_decoding --model_dir=runs/int8/pointer --sentences=512
"""

import collections
import tempfile
from pathlib import Path

import tensorflow as tf
from absl import app, flags
from tensorflow.tsl.profiler.protobuf import xplane_pb2

from rbm_tf import Paraphraser
from rbm_tf.data.prepared import read_splits
from rbm_tf.storage.model_directory import ModelDirectory

MODEL_DIR = flags.DEFINE_string("model_dir", None, "A trained model.", required=True)
SENTENCES = flags.DEFINE_integer("sentences", 512, "How many to decode in one call.", 1)


def time_by_op(trace: Path) -> collections.Counter[str]:
    """Picoseconds for each type of op, summed over threads."""
    times: collections.Counter[str] = collections.Counter()
    for plane in xplane_pb2.XSpace.FromString(trace.read_bytes()).planes:
        for event in (event for line in plane.lines for event in line.events):
            name = plane.event_metadata[event.metadata_id].name
            node, _, op = name.rpartition(":")
            if node and not node.endswith(":") and op.isalnum() and not op.endswith("Call"):
                times[op] += event.duration_ps
    return times


def main(_: list[str]) -> None:
    pairs = read_splits(ModelDirectory(MODEL_DIR.value).data).validation
    texts = [pair.source for pair in pairs if pair.is_paraphrase][: SENTENCES.value]
    paraphraser = Paraphraser.load(MODEL_DIR.value)
    paraphraser.paraphrase(texts, n=1)
    with tempfile.TemporaryDirectory() as folder:
        with tf.profiler.experimental.Profile(folder):
            paraphraser.paraphrase(texts, n=1)
        times = time_by_op(next(Path(folder).rglob("*.xplane.pb")))
    for op, time in times.most_common(12):
        print(f"{op:<28}{time / 1e9:>9.1f} ms{time / times.total():>6.0%}")


if __name__ == "__main__":
    app.run(main)
