import keras
import numpy as np
import pytest
import tensorflow as tf

from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.rl.rewards import EvaluatorReward
from rbm_tf.training.fit_evaluator import FitEvaluator
from rbm_tf.training.pretrain import Pretrain
from rbm_tf.training.reinforce import Reinforce
from tests.tiny import enumerable_model, sequences

PAIRS = [
    Pair(
        " ".join(["a", "rare", "b", "x"][: 1 + i % 4]), " ".join(["b", "x"][: 1 + i % 2]), i % 3 % 2
    )
    for i in range(36)
]


def reinforce(model, splits):
    vocabulary, network = model.evaluator
    return Reinforce(
        model, splits, EvaluatorReward(network, vocabulary, model.generator.vocabulary)
    )


def take_steps(make_stage, backend, precision="float32"):
    """The stage, and the loss and gradient norm of each of its first steps."""
    settings = {"batch_size": 4, "optimizer": "adagrad"}
    stages = dict.fromkeys(["pretrain", "fit_evaluator", "reinforce"], settings)
    model = enumerable_model({**stages, "backend": backend, "precision": precision})
    stage = make_stage(model, Splits(PAIRS, PAIRS, []))
    stage.optimizer.set_learning_rate(0.1)
    batches = stage.train.for_training(1, 0)
    steps = [stage.train_step(next(batches), step) for step in range(6)]
    return stage, [[metrics["loss"], metrics["gradient_norm"]] for metrics in steps]


@pytest.fixture(scope="module", params=[Pretrain, FitEvaluator, reinforce])
def on_reference(request):
    return request.param, *take_steps(request.param, "reference")


def test_every_backend_takes_the_same_steps_and_traces_once(on_reference, backend):
    make_stage, stage, expected = on_reference
    if backend != "reference":
        stage, found = take_steps(make_stage, backend)
        np.testing.assert_allclose(found, expected, rtol=2e-3, atol=1e-5)
    assert stage.train_step.experimental_get_tracing_count() == 1
    graph = stage.train_step.get_concrete_function().graph.as_graph_def()
    assert ("_XlaMustCompile" in str(graph)) == (backend == "xla")


def test_mixed_precision_rounds_the_products_and_keeps_float32_weights(on_reference):
    make_stage, _, expected = on_reference
    stage, found = take_steps(make_stage, "auto", "mixed_bfloat16")
    assert 1e-5 < np.abs(np.divide(found[0], expected[0]) - 1).max() < 0.05
    assert np.isfinite(found).all()
    assert {weight.dtype for weight in stage.model.network(stage.part).weights} == {"float32"}


def test_a_global_keras_policy_changes_nothing():
    def logit():
        return float(enumerable_model().evaluator.network.logits(*[sequences([[1, 2]])] * 2)[0])

    expected = logit()
    keras.mixed_precision.set_global_policy("mixed_float16")
    try:
        assert logit() == expected
        assert enumerable_model().generator.network.embed(tf.constant([4])).dtype == tf.float32
    finally:
        keras.mixed_precision.set_global_policy("float32")


def test_the_evaluator_validates_on_both_kinds_of_pair_however_few_it_is_given():
    model = enumerable_model({"fit_evaluator.validation_examples": 1})
    assert "auc" in FitEvaluator(model, Splits(PAIRS, PAIRS, [])).validate()
