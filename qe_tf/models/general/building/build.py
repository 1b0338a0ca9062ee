"""From the public data sets to the ready-made model's weights, with a report on held-out text."""

import collections
import logging

import numpy as np

from qe_tf.encoders import cache
from qe_tf.models.general.building import examples
from qe_tf.models.general.building.corpus import Corpus
from qe_tf.models.general.building.training import EncodedExamples, Recipe, train_network
from qe_tf.models.general.parts import Weights
from qe_tf.models.general.states import Projection, StateReader

# The share of the held-out correct pairs on which the meaning check warns. With the rule checks'
# false alarms, that keeps the whole under a tenth.
FALSE_ALARMS = 0.08
_log = logging.getLogger(__name__)


def build(recipe: Recipe, seed: int) -> tuple[Weights, dict[str, float]]:
    """The weights, and the share of each kind of held-out synthetic pair on which they warn.

    The encoder's states stay in the cache, so an interrupted build does not encode them again.
    """
    corpus, held_corpus = Corpus.load(held_out=False), Corpus.load(held_out=True)
    projection = Projection.fit(corpus.sample())
    reader = StateReader(projection)
    with cache.scope(keep=True):
        training, held = _examples(corpus, held_corpus, reader, seed)
        _log.info("Encoding %d examples, and %d held-out ones.", len(training), len(held))
        encoded, encoded_held = (EncodedExamples.of(part, reader) for part in (training, held))
    with encoded.states, encoded_held.states:
        _log.info("Training.")
        network = train_network(encoded, recipe, seed)
        outputs = encoded_held.outputs(network)
    by_kind = collections.defaultdict(list)
    for example, log_odds in zip(encoded_held.examples, outputs.meaning_log_odds, strict=True):
        by_kind[example.kind].append(log_odds)
    threshold = float(np.quantile(by_kind[examples.CORRECT], 1 - FALSE_ALARMS))
    warned = {kind: float(np.mean(np.array(own) >= threshold)) for kind, own in by_kind.items()}
    return Weights(projection, network, threshold), dict(sorted(warned.items()))


def _examples(
    corpus: Corpus, held_corpus: Corpus, reader: StateReader, seed: int
) -> tuple[list[examples.Example], list[examples.Example]]:
    _log.info("Aligning the correct translations.")
    pairs = examples.correct_pairs(corpus, reader, seed)
    held_pairs = examples.correct_pairs(held_corpus, reader, seed)[::2]
    lexicon = examples.lexicon_of(pairs, reader)
    return (
        [*examples.real(corpus), *examples.synthetic(pairs, lexicon, seed)],
        [*examples.synthetic(held_pairs, lexicon, seed)],
    )
