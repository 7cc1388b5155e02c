import time
from concurrent.futures import ThreadPoolExecutor

import pytest
import tensorflow as tf

from rbm_tf.inference.queueing import MAX_BATCH, queued


def traced(function, threads=1):
    any_rank = [tf.TensorSpec(None, tf.int32)]
    return tf.function(queued(function, threads), any_rank, autograph=False).get_concrete_function()


def test_callers_wait_their_turn_and_are_joined():
    events = []

    def slow(rows):
        events.append(len(rows))
        time.sleep(0.2)
        events.append("done")
        return rows * 2

    answer = traced(lambda x: {"twice": tf.numpy_function(slow, [x], tf.int32)})
    with ThreadPoolExecutor(40) as pool:
        found = pool.map(lambda i: answer(tf.constant([i]))["twice"].numpy().tolist(), range(40))
    assert list(found) == [[2 * i] for i in range(40)]
    assert set(events[1::2]) == {"done"}
    assert 1 < max(events[::2]) <= MAX_BATCH


@pytest.mark.parametrize("rows", [0, 1, MAX_BATCH, MAX_BATCH + 1, 100_000])
def test_a_request_of_any_size_is_worked_whole(rows):
    answer = traced(lambda x: {"size": tf.fill(tf.shape(x), tf.size(x))})
    assert answer(tf.range(rows))["size"].numpy().tolist() == [rows] * rows


def test_two_queues_in_one_process_are_apart():
    plus, minus = traced(lambda x: {"y": x + 1}), traced(lambda x: {"y": x - 1})
    assert [int(answer(tf.constant([5]))["y"][0]) for answer in (plus, minus)] == [6, 4]


def test_an_input_of_another_rank_is_refused():
    with pytest.raises(tf.errors.InvalidArgumentError, match="not compatible"):
        traced(lambda x: {"y": x})(tf.constant([[1]]))
