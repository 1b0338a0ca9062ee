"""SimpleNets' shortcuts over n-grams, against plain computations."""

import numpy as np
import pytest

from qe_tf.core.segments import Segments
from qe_tf.data import synthetic
from qe_tf.models import SimpleNetsSource
from qe_tf.models.simplenets import lstm
from qe_tf.models.simplenets.ngram_models import SimpleNetsUnion
from qe_tf.models.simplenets.ngrams import NumberedPools, bundles, ngrams


def test_ngrams_are_every_run_of_words():
    assert ["".join(found) for found in ngrams("abc", 2)] == ["a", "b", "c", "ab", "bc"]


def test_numbered_pools_keep_every_occurrence():
    number = {"a": 1, "b": 2, "x": 3, "y": 3}.get
    pools = NumberedPools.of([[("a",), ("a", "x")], [], [("a", "y"), ("b",)]], number, 2)
    assert pools.distinct[pools.occurrences].tolist() == [[1, 0], [1, 3], [0, 0], [1, 3], [2, 0]]
    assert len(pools.distinct) == 4
    assert pools.merge(pools.distinct.sum(axis=1, keepdims=True), "max").tolist() == [[4], [0], [4]]


def test_sharing_beginnings_leaves_the_lstm_unchanged():
    rng = np.random.default_rng(0)
    weights, table = lstm.initial_weights(5, 7, 2, 3, rng), rng.normal(size=(3, 5)).astype("f")
    ids, keras = rng.integers(3, size=(60, 3)), lstm.to_keras(3, table, weights)
    for order in (np.arange(60), np.lexsort(ids.T[::-1])):
        found = lstm.predict(ids[order], table, weights)
        np.testing.assert_allclose(found, keras(ids[order]), atol=1e-5)


@pytest.mark.parametrize("size", [1, 4, 32])
def test_bundling_repeats_leaves_the_loss_unchanged(size):
    rng = np.random.default_rng(size)
    ngram_of, labels, output = rng.zipf(1.5, 500) % 40, rng.random(500), rng.random(40)
    shares = rng.random(500)
    bundled, padded, weights = bundles(ngram_of, labels, shares, size)
    loss = np.mean(np.sum(np.abs(output[bundled, None] - padded) * weights, axis=1))
    unbundled = np.average(np.abs(output[ngram_of] - labels), weights=shares)
    assert loss == pytest.approx(unbundled, rel=1e-5)
    assert len(bundled) == np.ceil(np.bincount(ngram_of) / size).sum()


def test_the_union_model_learns_the_grades_shares_of_segments_and_not_of_ngrams():
    """The one n-gram that all share is in 20 short good segments, and 10 long bad ones."""
    texts = ["a"] * 20 + ["a b c d e f"] * 10
    train = Segments(src=texts, mt=texts, labels=np.repeat([2.0, 0.0], [20, 10]))
    small = {"layers": 1, "width": 8, "dimensions": 8, "epochs": 10, "learning_rate": 0.05}
    model = SimpleNetsUnion(**small).fit(train, None)
    # A bad segment gives it one of 15 shares, so its chance of `bad` is 1 in 31, and not 1 in 3.
    assert model.score_ngrams([("a",)]) < 0.1


def test_the_seed_decides_the_model():
    job = synthetic.job(20).replace(labels=np.arange(20) / 20)

    def state(seed):
        small = SimpleNetsSource(seed=seed, layers=1, width=4, dimensions=4, epochs=1)
        return small.fit(job, job).state()

    first, other, again = state(1), state(2), state(1)
    for name in ("vectors", "weight0"):
        np.testing.assert_array_equal(again[name], first[name])
        assert not np.array_equal(other[name], first[name])
