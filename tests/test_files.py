from rbm_tf.files import atomic_writer


def test_two_writers_of_one_file_leave_one_of_them_whole(tmp_path):
    with atomic_writer(tmp_path / "out") as first:
        first.write(b"the first")
        with atomic_writer(tmp_path / "out") as second:
            second.write(b"a second, longer one")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"the first"]
