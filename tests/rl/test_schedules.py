import pytest

from rbm_tf.rl.schedules import Alternation, linear


def test_a_line_reaches_its_end_at_the_last_step_and_stays():
    assert [float(linear(12, 3, step, 4)) for step in range(5)] == pytest.approx([12, 9, 6, 3, 3])


def test_the_networks_take_turns():
    turns = Alternation(first_evaluator_steps=4, evaluator_steps=1, generator_steps=2)
    order = "".join("G" if turns.is_generator_step(step) else "e" for step in range(12))
    assert order == "eeeeGGeGGeGG"
    for steps in range(13):
        assert turns.steps_taken(steps) == (order[:steps].count("e"), order[:steps].count("G"))
    assert [turns.evaluator_steps_before(step) for step in range(5)] == [4, 4, 5, 5, 6]
