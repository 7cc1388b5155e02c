import tensorflow as tf

from rbm_tf.ops.chunks import map_in_chunks


def test_chunks_hold_one_group_and_like_lengths_and_answers_keep_their_order():
    chunks = []

    def work(rows):
        chunks.append(rows.numpy().tolist())
        return -rows

    rows = tf.constant([5, 20, 1, 3, 40, 30, 2])
    groups = tf.cast(rows >= 10, tf.int32)
    found = map_in_chunks(work, rows, tf.zeros([0], tf.int32), rows, 3 - groups, groups)
    assert chunks == [[1, 2, 3], [5], [20, 30], [40]]
    assert found.numpy().tolist() == [-5, -20, -1, -3, -40, -30, -2]
