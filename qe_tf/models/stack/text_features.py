"""The bottom of the stack: text to columns for each translated word and each segment."""

import dataclasses
import functools
from collections.abc import Callable
from typing import NamedTuple, Self

import numpy as np

from qe_tf.core import threads
from qe_tf.core.state import Fitted
from qe_tf.models.stack import surface
from qe_tf.models.stack.columns import Columns, matrix
from qe_tf.models.stack.edit_memory import EditMemory
from qe_tf.models.stack.ngram_ridge import NgramCounts, NgramRidges, count_ngrams
from qe_tf.models.stack.source_memory import SourceMemory
from qe_tf.text.bitext import Bitext
from qe_tf.text.corpus import Corpus

# Rows described at a time in training, which bounds the memory that their links take.
_BLOCK_ROWS = 4096
# The segment's columns that each of its words is given too; zeros if there are no sources.
_CONTEXT = (
    "mt/word_1gram/in_pe",
    "mt/word_2gram/in_pe",
    "mt/word_3gram/in_pe",
    "src/lexicon/forward",
    "src/lexicon/backward",
)


@dataclasses.dataclass(frozen=True)
class TrainingText:
    """What `TextFeatures` learns from.

    Attributes:
        text: Sources and translations.
        pe: Their post-edits, if known.
        targets: The standardised labels, [rows].
        edited: How much each translated word was changed, or NaN if that is not known, [words].
        ngram_counts: `count_ngrams(text)`, which the folds share.
    """

    text: Bitext
    pe: Corpus | None
    targets: np.ndarray
    edited: np.ndarray
    ngram_counts: dict[str, NgramCounts]

    @classmethod
    def of(
        cls, text: Bitext, pe: Corpus | None, labels: np.ndarray, edited: np.ndarray | None
    ) -> Self:
        """Without `edited`, each word carries its segment's label."""
        targets = (labels - labels.mean()) / (labels.std() or 1)
        edited = targets[text.mt.row] if edited is None else edited
        return cls(text, pe, targets, edited, count_ngrams(text))

    def take(self, rows: np.ndarray) -> "TrainingText":
        """The rows at these positions."""
        return TrainingText(
            self.text.take(rows),
            None if self.pe is None else self.pe.take(rows),
            self.targets[rows],
            self.edited[self.text.mt.tokens_of(rows)],
            {name: counts.take(rows) for name, counts in self.ngram_counts.items()},
        )

    def without(self, is_held: np.ndarray) -> "TrainingText":
        """The other rows, with their labels shifted to the mean of all rows.

        Their own mean would tell the next level the held rows' mean, and it would learn to read it.
        """
        rest = self.take(np.flatnonzero(~is_held))
        return dataclasses.replace(
            rest,
            targets=rest.targets - _known_mean(rest.targets),
            edited=rest.edited + (_known_mean(self.edited) - _known_mean(rest.edited)),
        )


def _known_mean(values: np.ndarray) -> float:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else 0.0


@dataclasses.dataclass(frozen=True, eq=False)
class TextFeatures(Fitted):
    """The parts that remember the training text. Apply them only to other rows.

    Attributes:
        edit_memory: Of the translations' n-grams.
        source_memory: Of the sources' words, if there were sources.
        ridges: On both sides' n-grams.
    """

    edit_memory: EditMemory
    source_memory: SourceMemory | None
    ridges: NgramRidges

    @classmethod
    def fit(cls, train: TrainingText) -> Self:
        """Learns from all the rows."""
        unknown = train.text.mt.maximum(np.isnan(train.edited))
        known = train.take(np.flatnonzero(~unknown)) if unknown.any() else train
        text = known.text
        memory = EditMemory.fit(text.mt, known.pe, known.edited)
        sources = SourceMemory.fit(text, known.pe, known.edited, memory) if text.src.types else None
        return cls(memory, sources, NgramRidges.fit(train.ngram_counts, train.targets))

    def columns(self, text: Bitext) -> tuple[Columns, Columns]:
        """Columns for each word of the translations, and for each segment."""
        mt, src = text.mt, text.src
        mt_words, src_words = self.edit_memory.columns(mt), Columns()
        if self.source_memory:
            aligned, src_words = self.source_memory.columns(
                text, self.edit_memory.mean_edit, mt_words["word_1gram/edit_rate"]
            )
            mt_words |= aligned
        mt_surface, src_surface, segment_surface = surface.columns(text)
        mt_words |= mt_surface
        src_words |= src_surface
        ridges = self.ridges.columns(text)

        segments = {f"mt/{name}": mt.mean(column) for name, column in mt_words.items()}
        segments |= {f"src/{name}": src.mean(column) for name, column in src_words.items()}
        segments |= segment_surface | ridges
        context = {"ridge": np.mean(list(ridges.values()), axis=0)}
        context |= {name: segments.get(name, np.zeros(len(text))) for name in _CONTEXT}
        mt_words |= {f"segment/{name}": column[mt.row] for name, column in context.items()}
        return mt_words, segments


class Described(NamedTuple):
    """Some rows' columns, with the words' packed into one matrix.

    Attributes:
        word_names: The names of the columns of `words`.
        words: [translated words, word_names], in single precision.
        segments: The segments' columns.
    """

    word_names: tuple[str, ...]
    words: np.ndarray
    segments: Columns


def cross_fit(train: TrainingText, fold: np.ndarray) -> tuple[TextFeatures, Described]:
    """Features fitted on all rows, and each row's columns by features that never saw its `fold`."""
    blocks: list[tuple[np.ndarray, Described]] = []

    def describe(held: int) -> None:
        features = TextFeatures.fit(train.without(fold == held))
        rows = np.flatnonzero(fold == held)
        for block in np.array_split(rows, len(rows) // _BLOCK_ROWS + 1):
            words, segments = features.columns(train.text.take(block))
            names = tuple(words)
            blocks.append((block, Described(names, matrix(words, names, np.float32), segments)))

    tasks: list[Callable] = [functools.partial(describe, held) for held in np.unique(fold)]
    whole, *_ = threads.each(lambda task: task(), [lambda: TextFeatures.fit(train), *tasks])
    return whole, _in_row_order(train.text.mt, blocks)


def _in_row_order(mt: Corpus, blocks: list[tuple[np.ndarray, Described]]) -> Described:
    """Joins blocks, each with its rows' positions. It empties the list, to free them as it goes."""
    _, first = blocks[0]
    words = np.empty((len(mt.row), len(first.word_names)), np.float32)
    segments = {name: np.empty(len(mt)) for name in first.segments}
    while blocks:
        rows, block = blocks.pop()
        words[mt.tokens_of(rows)] = block.words
        for name, column in block.segments.items():
            segments[name][rows] = column
    return Described(first.word_names, words, segments)
