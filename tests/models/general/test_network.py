import numpy as np
import pytest
from scipy.special import logsumexp

from qe_tf.core.backend import tf
from qe_tf.models import word_networks
from qe_tf.models.general import pairing
from qe_tf.models.general.network import Batch, Network
from qe_tf.models.general.pairing import Pairing

WIDTH = 48


def segment(src_words, mt_words, rng):
    states = [rng.normal(size=(1 + n, WIDTH)).astype(np.float16) for n in (src_words, mt_words)]
    return states, Pairing.of("a " * src_words, "b " * mt_words, *states)


def batch(segments):
    sides = [side for states, _ in segments for side in states]
    lengths = np.array([len(side) - 1 for side in sides])
    return Batch.of(np.concatenate(sides), lengths, [paired for _, paired in segments])


@pytest.fixture
def network():
    return Network.initial(WIDTH, np.random.default_rng(0))


@pytest.fixture
def segments():
    rng = np.random.default_rng(1)
    return [segment(*lengths, rng) for lengths in ((3, 5), (1, 1), (7, 2), (1, 4))]


@pytest.mark.parametrize("seed", range(5))
def test_shuffled_words_find_their_originals(seed):
    rng = np.random.default_rng(seed)
    src, order = rng.normal(size=(7, WIDTH)).astype(np.float16), rng.permutation(6)
    paired = Pairing.of("a b c d e f", "u v w x y z", src, src[[0, *(1 + order)]])
    assert paired.partners[6:, 0].tolist() == order.tolist()
    assert (paired.partners[:6, 0] - 6).tolist() == np.argsort(order).tolist()
    assert paired.columns[:, pairing.COLUMNS.index("is_mutual")].all()
    np.testing.assert_allclose(paired.weights.sum(axis=1), 1, atol=1e-3)


def test_a_dropped_word_is_the_one_that_nothing_covers():
    src = np.random.default_rng(0).normal(size=(5, WIDTH)).astype(np.float16)
    paired = Pairing.of("a b c d", "A B D", src, src[[0, 1, 2, 4]])
    columns = dict(zip(pairing.COLUMNS, paired.columns[:4].T, strict=True))
    assert columns["coverage"].argmin() == columns["shortfall"].argmax() == 2
    assert columns["is_copied"].tolist() == [1, 1, 0, 1]


def test_tensorflow_computes_what_numpy_does(network, segments):
    given = batch(segments)
    ops = word_networks.tensorflow_operations(lambda values, _: values)
    in_tensorflow = network.forward(Batch(*map(tf.constant, given)), ops)
    for ours, theirs in zip(network.forward(given), in_tensorflow, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)


def test_a_segment_does_not_depend_on_its_batch(network, segments):
    alone = zip(*(network.forward(batch([one])) for one in segments), strict=True)
    for together, parts in zip(network.forward(batch(segments)), alone, strict=True):
        np.testing.assert_allclose(together, np.concatenate(parts), atol=1e-4)


def test_a_segments_odds_of_an_error_are_the_sum_of_its_words(network, segments):
    network.segment_output.bias[2] = -100  # Nothing is then held against the segment as a whole.
    outputs = network.forward(batch(segments[:1]))
    assert outputs.meaning_log_odds[0] == pytest.approx(
        logsumexp([outputs.error_log_odds, outputs.gap_log_odds]), abs=1e-4
    )
