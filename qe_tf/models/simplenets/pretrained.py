"""Word vectors from a pretrained transformer's embeddings, which it learned from a huge corpus."""

import itertools
from collections.abc import Sequence

import numpy as np
from sklearn.decomposition import PCA

from qe_tf.encoders import hub
from qe_tf.encoders.checkpoint import TOKENIZER, Checkpoint
from qe_tf.models.simplenets.vectors import WordVectors

# Multilingual, so that both sides are treated alike. Each is pinned to a revision.
MODELS = ("labse", "minilm", "xlmr")
# Words kept beside the training text's, for new text. Each adds 600 bytes to a saved model.
_FURTHER_WORDS = 50_000


def derive(name: str, sentences: Sequence[list[str]], dimensions: int) -> WordVectors:
    """Each word's vector is the mean of its subwords' embeddings, on the leading principal axes.

    Args:
        name: The model, as `hub.locate` takes it.
        sentences: The tokenised training text. Its words get vectors, and so do the first words
            in the model's vocabulary that are spelled with its letters.
        dimensions: The most that a vector has.
    """
    import tokenizers

    checkpoint = Checkpoint(hub.locate(name)[0], name)
    tokenizer = tokenizers.Tokenizer.from_file(str(checkpoint.folder / TOKENIZER))
    tokenizer.no_padding()
    seen = list(dict.fromkeys(word for sentence in sentences for word in sentence))
    letters = set(filter(str.isalpha, "".join(seen)))
    entries = (tokenizer.decode([entry]).strip() for entry in range(tokenizer.get_vocab_size()))
    further = itertools.islice(filter(letters.issuperset, entries), _FURTHER_WORDS)
    subwords = {
        word: ids
        for word in dict.fromkeys([*seen, *further])
        if (ids := tokenizer.encode(word, add_special_tokens=False).ids)
    }
    used = np.unique(np.concatenate(list(subwords.values())))
    table = checkpoint.word_vectors(used.tolist())
    means = np.array([table[np.searchsorted(used, ids)].mean(axis=0) for ids in subwords.values()])
    axes = PCA(min(dimensions, *means.shape), svd_solver="covariance_eigh")
    return WordVectors.with_unknown(list(subwords), axes.fit_transform(means))
