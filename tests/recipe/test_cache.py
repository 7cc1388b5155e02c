from recipe.cache import remembered


def test_each_answer_is_computed_once_and_those_of_another_writer_are_kept(tmp_path):
    path, asked = tmp_path / "answers.json", []

    def lengths(keys):
        asked.append(keys)
        remembered(path, ["other"], lambda _: [-1])
        return [len(key) for key in keys]

    assert remembered(path, ["bb", "a", "bb"], lengths) == [2, 1, 2]
    assert remembered(path, ["other", "ccc", "a"], lengths) == [-1, 3, 1]
    assert asked == [["bb", "a"], ["ccc"]]
