"""A frozen pretrained transformer: a state for each word of a pair, or for each whole text."""

import itertools
import threading
import unicodedata
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from qe_tf.core.errors import DataError
from qe_tf.encoders import cache, hub
from qe_tf.encoders.checkpoint import TOKENIZER, Checkpoint
from qe_tf.encoders.spec import EncoderSpec
from qe_tf.encoders.subwords import Tokenizer, Window
from qe_tf.text import tokens

if TYPE_CHECKING:
    from qe_tf.encoders.runtime import Network


class _Text(NamedTuple):
    """A text in Unicode's composed form, and the offset at which each of its words ends."""

    text: str
    word_ends: tuple[int, ...]


class Encoder:
    """The encoder that a spec names. Threads may share it.

    Its network is loaded when first needed. States come from the cache inside a `cache.scope`.

    Args:
        spec: What to load.
        local_copy: A folder, or any other name, to load it from in place of the spec's.
    """

    def __init__(self, spec: EncoderSpec, local_copy: str = "") -> None:
        self.spec = spec
        name = local_copy or spec.name
        folder, _ = hub.locate(name, spec.revision if name == spec.name else "")
        self._checkpoint = Checkpoint(folder, name)
        if self._checkpoint.checksum() != spec.checksum:
            trained_with = (
                f"{spec.name} at revision {spec.revision}" if spec.revision else spec.name
            )
            raise DataError(
                f"the encoder {name} is not the one that this model was trained with "
                f"({trained_with}): its files differ. Restore it, or train again"
            )
        self._loading = threading.Lock()
        self._loaded: tuple[Tokenizer, Network] | None = None

    def word_states(self, pairs: Sequence[tuple[str, str]]) -> Iterator[np.ndarray]:
        """For each source and translation, read together, [their words, width] in half precision.

        The words are the source's and then the translation's, as `tokens.with_offsets` gives them.
        """
        items = [(_composed(src), _composed(mt)) for src, mt in pairs]
        return cache.states(["words", *self.spec.cache_key], items, self._word_states)

    def side_states(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        """For each text, read alone, [1 + its words, width]. These are never cached.

        The first row is the state of the marker that opens the text, which stands for all of it.
        """
        return cache.in_chunks([*map(_composed, texts)], self._side_states)

    def text_states(self, texts: Sequence[str]) -> Iterator[np.ndarray]:
        """For each text, read alone, the mean of its subwords' states, [width]."""
        return cache.states(["texts", *self.spec.cache_key], texts, self._text_states)

    def _load(self) -> tuple[Tokenizer, "Network"]:
        from qe_tf.encoders import conversion  # Imports the runtime, which is slow.

        with self._loading:
            if self._loaded is None:
                tokenizer = Tokenizer(self._checkpoint.folder / TOKENIZER, self.spec.format1_inputs)
                self._loaded = tokenizer, conversion.network(self.spec, self._checkpoint, tokenizer)
            return self._loaded

    def _word_states(self, pairs: list[tuple[_Text, _Text]]) -> list[np.ndarray]:
        tokenizer, network = self._load()
        encodings = [[tokenizer.encode(side.text) for side in pair] for pair in pairs]
        windows = [tokenizer.windows(src.ids, mt.ids, network.longest) for src, mt in encodings]
        found = {}
        for row, sides in _states_by_text(network, windows, texts=2):
            by_word = map(_by_word, sides, (side.offsets for side in encodings[row]), pairs[row])
            found[row] = np.concatenate(list(by_word), dtype=np.float16)
        return [found[row] for row in range(len(pairs))]

    def _side_states(self, texts: list[_Text]) -> list[np.ndarray]:
        tokenizer, network = self._load()
        encodings = [tokenizer.encode(text.text) for text in texts]
        windows = [tokenizer.single_windows(text.ids, network.longest) for text in encodings]
        found = {}
        for row, (markers, subwords) in _states_by_text(network, windows, texts=2):
            words = _by_word(subwords, encodings[row].offsets, texts[row])
            found[row] = np.vstack([markers.mean(axis=0), words])
        return [found[row] for row in range(len(texts))]

    def _text_states(self, texts: list[str]) -> list[np.ndarray]:
        tokenizer, network = self._load()
        # GPT-2's first state is an outlier whatever its token, so a marker takes that place.
        lead = tokenizer.id_of("<|endoftext|>") or 0
        room = network.longest - 1
        windows = []
        for text in texts:
            ids = tokenizer.encode(text, markers=True).ids or [lead]
            pieces = ([lead, *ids[start : start + room]] for start in range(0, len(ids), room))
            windows.append([Window(p, [0] * len(p), (slice(1, None),)) for p in pieces])
        means = {row: s.mean(axis=0) for row, [s] in _states_by_text(network, windows, texts=1)}
        return [means[row] for row in range(len(texts))]


def _composed(text: str) -> _Text:
    cuts = [0, *(token.end for token in tokens.with_offsets(text)), len(text)]
    parts = [unicodedata.normalize("NFC", text[a:b]) for a, b in itertools.pairwise(cuts)]
    return _Text("".join(parts), tuple(itertools.accumulate(map(len, parts[:-1]))))


def _states_by_text(
    network: "Network", windows: list[list[Window]], texts: int
) -> Iterator[tuple[int, list[np.ndarray]]]:
    """Each row's number and its texts' states, [subwords, width], once all its windows have run."""
    places = [(row, index) for row, own in enumerate(windows) for index in range(len(own))]
    waiting: dict[int, dict[int, np.ndarray]] = {}
    for place, [states] in network.run([window for own in windows for window in own]):
        row, index = places[place]
        waiting.setdefault(row, {})[index] = states
        if len(waiting[row]) == len(windows[row]):
            done = waiting.pop(row)
            parts = ([done[i][span] for span in w.spans] for i, w in enumerate(windows[row]))
            yield row, [np.concatenate(side) for side in zip(*parts, strict=True)]
    empty = [np.zeros((0, network.width), np.float32)] * texts
    yield from ((row, empty) for row, own in enumerate(windows) if not own)


def _by_word(subwords: np.ndarray, offsets: list[tuple[int, int]], text: _Text) -> np.ndarray:
    """The mean state of the subwords that begin in each word, [words, width].

    A word that lies inside another's subword shares that word's state.
    """
    words = len(text.word_ends)
    if not (words and len(subwords)):
        return np.zeros((words, subwords.shape[1]), np.float32)
    begins = [begin for begin, _ in offsets]
    word_of = np.minimum(np.searchsorted(text.word_ends, begins, "right"), words - 1)
    firsts = np.flatnonzero(np.diff(word_of, prepend=-1))
    counts = np.diff(firsts, append=len(subwords)).astype(np.float32)
    means = np.add.reduceat(subwords, firsts) / counts[:, None]
    return means[np.maximum(np.searchsorted(word_of[firsts], np.arange(words), "right") - 1, 0)]
