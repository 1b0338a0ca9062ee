"""Reading word vectors in word2vec's text format, and deriving them from a pretrained model."""

import numpy as np
import pytest
import tiny_encoder
from safetensors.numpy import load_file
from sklearn.metrics.pairwise import cosine_similarity
from tokenizers import Tokenizer

import qe_tf
from qe_tf.core.errors import DataError
from qe_tf.data import synthetic
from qe_tf.models.simplenets import pretrained, vectors


def test_words_are_found_by_their_lower_case_and_others_are_unknown(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("2 3\nhaus 1 0 0 \nbuch 0 1 0\n")
    found = vectors.read(path, [["Haus"]])
    assert found.words == ("haus", "buch", vectors.UNKNOWN)
    assert [found.number(word) for word in ("Haus", "buch", "Tisch")] == [1, 2, 3]
    assert np.sign(found.vectors).tolist() == [[0, 0, 0], [1, -1, 0], [-1, 1, 0], [0, 0, 0]]


def test_a_short_line_is_named(tmp_path):
    path = tmp_path / "vectors.txt"
    path.write_text("haus 1 0 0\nbuch 0 1\n")
    with pytest.raises(DataError, match="line 2"):
        vectors.read(path, [["haus"]])


@pytest.mark.parametrize("family", ["bert", "xlm-roberta"])
def test_pretrained_vectors_keep_the_angles_between_means_of_subwords(tmp_path, family):
    folder = tiny_encoder.write(tmp_path / "model", family=family)
    sentence = synthetic.job(1).src[0].split()
    found = pretrained.derive(str(folder), [sentence], tiny_encoder.WIDTH)
    assert set(sentence) < set(found.words) - {vectors.UNKNOWN}

    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    (table,) = (v for k, v in load_file(folder / "model.safetensors").items() if "word_" in k)
    subwords = (tokenizer.encode(word, add_special_tokens=False).ids for word in found.words[:-1])
    means = np.array([table[ids].mean(axis=0) for ids in subwords])
    expected = cosine_similarity(means - means.mean(axis=0))
    np.testing.assert_allclose(cosine_similarity(found.vectors[1:-1]), expected, atol=0.01)


@pytest.mark.parametrize("embedding", ["cbow", "labse"])
def test_post_edits_change_no_vector(tmp_path, monkeypatch, embedding):
    monkeypatch.chdir(tiny_encoder.write(tmp_path / "labse").parent)
    job = synthetic.job(30).replace(labels=np.linspace(0, 1, 30))
    small = {"embedding": embedding, "layers": 1, "width": 4, "dimensions": 4, "epochs": 1}
    first, second = (
        qe_tf.train(rows, "simplenets_tgt", calibrate=False, **small).model.network_.words
        for rows in (job.replace(pe=["quite other words"] * 30), job.replace(pe=None))
    )
    assert first.words == second.words
    np.testing.assert_array_equal(first.vectors, second.vectors)
