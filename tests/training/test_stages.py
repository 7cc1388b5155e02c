import itertools

import keras
import numpy as np
import pytest
import tensorflow as tf

from rbm_tf import Paraphraser
from rbm_tf.config.presets import load_config
from rbm_tf.data.pairs import Pair
from rbm_tf.data.splits import Splits
from rbm_tf.data.synthetic import synthetic_pairs
from rbm_tf.models.architectures import new_evaluator
from rbm_tf.models.model import Model
from rbm_tf.rl.rewards import EvaluatorReward
from rbm_tf.text.codecs.vocabulary import count_words
from rbm_tf.training.planning.examples import sentences_of
from rbm_tf.training.stages.fit_evaluator import FitEvaluator
from rbm_tf.training.stages.pretrain import Pretrain
from rbm_tf.training.stages.reinforce import Reinforce
from tests.tiny import enumerable_model, sequences

PAIRS = [
    Pair(
        " ".join(["a", "rare", "b", "x"][: 1 + i % 4]), " ".join(["b", "x"][: 1 + i % 2]), i % 3 % 2
    )
    for i in range(36)
]


def reinforce(model, splits):
    return Reinforce(model, splits, EvaluatorReward(model.evaluator))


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


@pytest.mark.slow
def test_hard_negatives_teach_the_contextual_evaluator_to_refuse_corruptions():
    pairs = synthetic_pairs(1000, seed=1)
    settings = {"hard_negatives": 2, "steps": 900, "batch_size": 32, "learning_rate": 0.003}
    sizes = {"architecture": "contextual", "hidden_size": 32, "dropout": 0}
    config = load_config({"evaluator": sizes, "fit_evaluator": {**settings, "warmup_steps": 20}})
    words = list(count_words(sentences_of(pairs), 200))
    model = Model(config, evaluator=new_evaluator(config, words, 24))
    stage = FitEvaluator(model, Splits(pairs[200:], pairs[:200], []))
    assert len(stage.train.pairs) > 3 * 800
    list(itertools.islice(stage.steps(0), 900))
    assert stage.validate()["corruptions_accepted"] < 50
    sources, score = [pair.source for pair in pairs[:200]], Paraphraser(model, "reference").score
    backwards = [" ".join(text[:-1].split()[::-1]) + text[-1] for text in sources]
    assert np.mean(score(sources, sources)) > np.mean(score(sources, backwards)) + 0.2


def test_validation_scores_the_generator_and_not_the_filters():
    model = enumerable_model({"decode": {"checks": True, "min_score": 1}})
    assert Pretrain(model, Splits(PAIRS, PAIRS, [])).validate()["copy_rate"] == 0


def test_the_evaluator_validates_on_both_kinds_of_pair_however_few_it_is_given():
    model = enumerable_model({"fit_evaluator.validation_examples": 1})
    assert "auc" in FitEvaluator(model, Splits(PAIRS, PAIRS, [])).validate()


def test_hard_negatives_leave_the_unlabelled_paraphrases_in():
    pairs = [pair._replace(label=None if pair.label else 0) for pair in synthetic_pairs(200, 1)]
    model = enumerable_model({"fit_evaluator.hard_negatives": 1})
    assert set(pairs) <= set(FitEvaluator(model, Splits(pairs, pairs[:9], [])).train.pairs)
