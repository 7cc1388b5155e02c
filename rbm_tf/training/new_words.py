"""Gives a trained generator the words of new data."""

import logging
from collections.abc import Sequence

import numpy as np

from rbm_tf.config.settings import Config
from rbm_tf.models.architectures import new_generator
from rbm_tf.models.layers.building import named_weights
from rbm_tf.models.model import GeneratorPart
from rbm_tf.text.codecs.vocabulary import Vocabulary, count_words
from rbm_tf.text.sequences import UNKNOWN

# Rarer words are left to be copied, which also keeps the generator in practice at that.
_FEWEST_USES = 3
# The new words' probability at first, all together, as a share of the unknown word's.
_SHARE_OF_UNKNOWN = 0.05

logger = logging.getLogger(__name__)


def with_new_words(
    config: Config, trained: GeneratorPart, sentences: Sequence[str]
) -> GeneratorPart:
    """Adds the commonest words that it lacks. Each starts out read as the unknown word is."""
    assert isinstance(trained.codec, Vocabulary)
    known = trained.codec.spellings
    limit = len(known) + config.generator.new_words
    common = count_words(sentences, limit, config.tokens, _FEWEST_USES)
    new = [word for word in common if word not in known][: config.generator.new_words]
    logger.info("Adding %d words to the generator's vocabulary", len(new))
    grown = new_generator(config, Vocabulary(known | {x: common[x] for x in new}, config.tokens))
    ids = [*range(len(trained.codec)), *[UNKNOWN] * len(new)]
    arrays = {name: weight.numpy() for name, weight in named_weights(trained.network).items()}
    if not config.generator.tied_embedding:
        arrays["embedding/embeddings"] = arrays["embedding/embeddings"][ids]
    arrays["to_vocabulary/kernel"] = arrays["to_vocabulary/kernel"][:, ids]
    arrays["to_vocabulary/bias"] = arrays["to_vocabulary/bias"][ids]
    lowered = np.log(_SHARE_OF_UNKNOWN / max(len(new), 1))
    arrays["to_vocabulary/bias"][len(trained.codec) :] += lowered
    for name, weight in named_weights(grown.network).items():
        weight.assign(arrays[name])
    return grown
