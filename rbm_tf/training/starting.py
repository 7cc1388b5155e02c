"""The networks that a run starts with, and the directory that it writes them to."""

from rbm_tf.config.settings import PRETRAINED, Config
from rbm_tf.data.prepared import write_splits
from rbm_tf.data.word_vectors import vectors_from_encoder, vectors_from_file
from rbm_tf.errors import function_name
from rbm_tf.models.architectures import (
    new_evaluator,
    new_generator,
    pretrained_evaluator,
    pretrained_generator,
)
from rbm_tf.models.evaluators.decomposable_attention import DecomposableAttention
from rbm_tf.models.generators.recurrent import RecurrentGenerator
from rbm_tf.models.model import EvaluatorPart, GeneratorPart, Model
from rbm_tf.storage.manifest import INITIAL, Manifest
from rbm_tf.storage.model import load_model, save_part
from rbm_tf.storage.seen import fingerprints
from rbm_tf.text.codecs.vocabulary import Vocabulary, count_words
from rbm_tf.text.tokenizer import to_tensor
from rbm_tf.training.new_words import with_new_words
from rbm_tf.training.planning.examples import paraphrases, sentences_of
from rbm_tf.training.planning.plan import Plan

_FIRST_STAGES = {"generator": "pretrain", "evaluator": "fit_evaluator"}


def record_start(plan: Plan, model: Model) -> None:
    directory = plan.directory
    if not plan.resumes:
        _create_directory(plan, model)
    elif plan.stages and not plan.manifest.stages:
        write_splits(plan.splits, directory.data)
    directory.write_config(plan.config)
    if plan.reward is not None:
        named = {"reward": function_name(plan.reward)}
        directory.write_manifest(directory.read_manifest().model_copy(update=named))
    for part in plan.bases:
        if plan.has(part) and _FIRST_STAGES[part] not in plan.stages:
            save_part(directory, model, part, PRETRAINED)
            directory.write_manifest(
                directory.read_manifest().model_copy(update={part: PRETRAINED})
            )
    if {"pretrain", "reinforce"} & set(plan.stages):
        directory.add_seen(fingerprints(plan.generator_sentences))


def starting_model(plan: Plan) -> Model:
    """Has every network that the stages need, so that bad word vectors show before any training."""
    config = plan.config
    if plan.resumes:
        model = load_model(plan.directory, config=config, plugins=plan.plugins)
    elif origin := plan.origin:
        model = load_model(origin.directory, origin.stage, config, origin.parts, plan.plugins)
        settings = config.generator
        if model.generator and settings.new_words and not (settings.pretrained or settings.plugin):
            new_text = plan.sentences if plan.has_origins_pairs else plan.generator_sentences
            model.generator = with_new_words(config, model.generator, new_text)
    else:
        model = Model(config)
    if "generator" in plan.bases:
        model.generator = pretrained_generator(config, plan.bases["generator"])
    if "evaluator" in plan.bases:
        model.evaluator = pretrained_evaluator(config, plan.bases["evaluator"])
    if model.evaluator is None and "fit_evaluator" in plan.stages:
        model.evaluator = _new_evaluator(plan, sentences_of(plan.splits.train))
    if model.evaluator is None and plan.reward_kind == "irl":
        model.evaluator = _new_evaluator(plan, sentences_of(paraphrases(plan.splits.train)))
    if "pretrain" in plan.stages and model.generator is None:
        model.generator = _new_generator(config, sentences_of(paraphrases(plan.splits.train)))
    return model


def _new_generator(config: Config, sentences: list[str]) -> GeneratorPart:
    sizes = config.generator
    vocabulary = Vocabulary.from_sentences(sentences, sizes.vocabulary_size, config.tokens)
    generator = new_generator(config, vocabulary)
    if sizes.vectors_from and isinstance(generator.network, RecurrentGenerator):
        words = list(vocabulary.spellings)
        words, vectors = vectors_from_encoder(sizes.vectors_from, words, sizes.embedding_size)
        generator.network.set_word_vectors(vocabulary.table[to_tensor(words)].numpy(), vectors)
    return generator


def _new_evaluator(plan: Plan, sentences: list[str]) -> EvaluatorPart:
    config, settings = plan.config, plan.config.evaluator
    words = list(count_words(sentences, settings.vocabulary_size, config.tokens))
    if settings.plugin or not settings.vectors_from:
        return new_evaluator(config, words, settings.vector_size)
    if settings.vectors == "file":
        words, vectors = vectors_from_file(settings.vectors_from, words, plan.encoding)
    else:
        words, vectors = vectors_from_encoder(settings.vectors_from, words, settings.vector_size)
    evaluator = new_evaluator(config, words, vectors.shape[1])
    assert isinstance(evaluator.network, DecomposableAttention)
    evaluator.network.set_word_vectors(vectors)
    return evaluator


def _create_directory(plan: Plan, model: Model) -> None:
    directory = plan.directory
    # The manifest goes first: it marks the directory as ours should the rest be cut short.
    directory.write_manifest(Manifest())
    directory.write_config(model.config)
    if plan.config.stages:
        write_splits(plan.splits, directory.data)
    seen = plan.origin.directory.read_seen() if plan.origin else None
    if plan.manifest.generator and seen is not None:
        directory.add_seen(seen)
    for part, current in plan.manifest.parts.items():
        for name in {INITIAL, current}:
            save_part(directory, model, part, name)
        base = model.base(part)
        if base and plan.origin and plan.origin.directory.own_base(part).is_dir():
            base.copy_to(directory.own_base(part))
    directory.write_manifest(plan.manifest)
