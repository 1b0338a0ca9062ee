"""The lower levels of `stack`: text to one row of columns a segment.

An edit memory and n-gram ridge regressions describe each word and segment, and boosted trees
turn that into each word's chance of being edited. Every training row is described by parts that
never saw it, so that the level above learns how far to trust them on new text.
"""

import numpy as np

from qe_tf import threads
from qe_tf.data import splits
from qe_tf.data.arrays import Arrays, prefixed, section
from qe_tf.data.segments import Segments
from qe_tf.features import bags, edits, surface
from qe_tf.features.bitext import Bitext
from qe_tf.features.corpus import Corpus
from qe_tf.features.edit_memory import EditMemory
from qe_tf.models import trees

_RIDGE_PENALTY = 0.4
_MOST_TAGGER_WORDS = 400_000
_BLOCK_ROWS = 4096


class TextEvidence:
    def __init__(self, arrays: Arrays) -> None:
        self._memory = EditMemory(section("memory", arrays))
        self._ridges = arrays["ridges"]
        self._taggers = [
            trees.Trees(packed) for _, packed in sorted(section("tagger", arrays).items())
        ]

    @classmethod
    def fit(cls, train: Segments, fold: np.ndarray, seed: int) -> tuple[Arrays, np.ndarray]:
        """What was learned, and the training rows' columns."""
        text = Bitext.of(train)
        pe = None if train.pe is None else Corpus.of_text(train.pe)
        targets = (train.labels - train.labels.mean()) / (train.labels.std() or 1)
        # Without post-edits, each word carries its segment's label.
        edited = targets[text.mt.row] if pe is None else edits.word_edits(text.mt, pe)
        every_bag = _bags(text)

        def learn(kept: np.ndarray) -> Arrays:
            rows = np.flatnonzero(kept)
            memory = EditMemory.learn(
                text.take(rows), pe and pe.take(rows), edited[kept[text.mt.row]]
            )
            ridges = [
                bags.ridge(bag.take(rows), targets[rows], _RIDGE_PENALTY) for bag in every_bag
            ]
            return prefixed("memory", memory.arrays) | {"ridges": np.array(ridges)}

        learned: Arrays = {}
        described: dict[int, list] = {}

        def work(held: int) -> None:
            if held < 0:
                learned.update(learn(np.ones(len(text), bool)))
                return
            unseen = cls(learn(fold != held))
            rows = np.flatnonzero(fold == held)
            blocks = np.array_split(rows, len(rows) // _BLOCK_ROWS + 1)
            described[held] = [(block, *unseen._described(text.take(block))) for block in blocks]

        threads.each(work, [-1, *np.unique(fold)])
        blocks = [block for held in sorted(described) for block in described.pop(held)]
        order = np.concatenate([rows for rows, _, _ in blocks])
        words, segments = (np.concatenate([block[part] for block in blocks]) for part in (1, 2))
        del blocks
        if pe is not None and len(words):
            # Everything is in fold order from here, which spares reordering the large word matrix.
            shuffled = text.mt.take(order)
            labels = edited[shuffled.position + text.mt.starts[order][shuffled.row]]
            half = splits.folds(splits.units(train), 2, seed)[order][shuffled.row]
            taggers, risk = _fit_taggers(words, labels, half, seed)
            learned |= prefixed("tagger", taggers)
            segments = np.hstack([segments, _summarised(shuffled, risk)])
        return learned, segments[np.argsort(order)]

    def _described(self, text: Bitext) -> tuple[np.ndarray, np.ndarray]:
        """[words, columns] and [segments, columns]."""
        mt, src = text.mt, text.src
        remembered, source_remembered = self._memory.columns(text)
        seen, source_seen, of_segment = surface.columns(text)
        ridges = [bag.dot(weights) for bag, weights in zip(_bags(text), self._ridges, strict=True)]
        means = [mt.mean(column) for column in remembered + seen]
        source_means = [src.mean(column) for column in source_remembered + source_seen]
        context = [np.mean(ridges, axis=0), means[1], means[4], means[10], *source_means[:2]]
        words = np.array([*remembered, *seen, *(column[mt.row] for column in context)], np.float32)
        return words.T.copy(), np.column_stack([*means, *source_means, *of_segment, *ridges])

    def __call__(self, text: Bitext) -> tuple[np.ndarray, list[np.ndarray] | None]:
        """The segments' columns and, if post-edits were learned from, their words' risks."""
        words, segments = self._described(text)
        if not self._taggers:
            return segments, None
        risk = np.mean([tagger(words) for tagger in self._taggers], axis=0)
        return np.hstack([segments, _summarised(text.mt, risk)]), text.mt.split(np.clip(risk, 0, 1))


def _bags(text: Bitext) -> list[bags.Bag]:
    return [
        make(side)
        for side in (text.mt, text.src)
        for make in (bags.Bag.of_words, bags.Bag.of_characters)
    ]


def _fit_taggers(
    words: np.ndarray, labels: np.ndarray, half: np.ndarray, seed: int
) -> tuple[Arrays, np.ndarray]:
    """A tagger for each half of the words, and each word's risk by the other half's."""
    risk = np.zeros(len(words))

    def fit(index: int) -> np.ndarray:
        rows = np.flatnonzero(half != index) if (half != index).any() else np.arange(len(words))
        rows = rows[splits.sample(len(rows), _MOST_TAGGER_WORDS, seed)]
        rounds = int(np.clip(len(rows) // 300, 30, 100))
        packed = trees.fit(
            words[rows], labels[rows], seed + index, rounds, learning_rate=0.12, num_leaves=31
        )
        risk[half == index] = trees.Trees(packed)(words[half == index])
        return packed

    return dict(zip("01", threads.each(fit, (0, 1)), strict=True)), risk


def _summarised(mt: Corpus, risk: np.ndarray) -> np.ndarray:
    return np.column_stack(
        [
            *(mt.mean(values) for values in (risk, risk**2, risk > 0.5, risk < 0.1)),
            mt.mean(np.log1p(-np.clip(risk, 0, 0.95))),
            mt.maximum(risk),
            mt.maximum(-risk),
            mt.total(risk),
        ]
    )
