import numpy as np
import pytest

from qe_tf import Segments
from qe_tf.core.schema import Schema
from qe_tf.metrics import effort

TEXTS = ["a " * words for words in (10, 20, 30, 40)]


def found(name, labels, score):
    schema = Schema((("src", "mt"),), (0, max(labels)), name, False)
    return effort.worst_fifth(Segments(TEXTS, TEXTS, labels=labels), np.array(score), schema)


def test_edits_in_the_worst_fifth_of_the_words():
    # The edits are 1, 10, 0 and 4. Twenty words are segment 2, or segment 1 and half of 2.
    shares = found("hter", [0.1, 0.5, 0, 0.1], [0.1, 0.9, 0.1, 0.1])
    assert shares == pytest.approx({"model": 10 / 15, "length": 6 / 15})
    assert found("hter", [0.1, 0.5, 0, 0.1], [0.3] * 4)["model"] == pytest.approx(0.2)
    assert found("hter", [0, 0, 0, 0], [0.3] * 4) is None


def test_seconds_are_ranked_by_the_word():
    assert found("seconds", [10, 60, 30, 100], [10, 60, 30, 100])["model"] == pytest.approx(0.3)
