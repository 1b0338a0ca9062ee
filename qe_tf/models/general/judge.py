"""Runs the ready-made model's encoder and network over pairs of texts."""

import dataclasses
import itertools
import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import numpy as np
from scipy.special import expit

from qe_tf.core import threads
from qe_tf.models.general.network import Batch, Outputs
from qe_tf.models.general.pairing import Pairing
from qe_tf.models.general.parts import Weights
from qe_tf.models.general.states import StateReader
from qe_tf.text import tokens

# A longer side is read in pieces, which keeps the cost of pairing its words linear.
_LONGEST_PIECE = 400
# About this many words' states are in memory in each thread.
_BLOCK_WORDS = 4000
# The network passes a tenth of wholly unrelated pairs, in which no word stands out. Only 0.3% of
# held-out correct pairs have a lower cosine than this.
_UNRELATED_COSINE, _COSINE_FOR_A_LOG_ODD = 0.35, 0.05


class Details(NamedTuple):
    """What the ready-made model saw in one segment, for another model to learn from.

    Attributes:
        assessment: The direct assessment that it expects, as a z-score.
        cosine: Between the two sides' own states.
        src_state: The mean state of the source's words, [width].
        mt_state: That of the translated words, [width].
        mismatch: The mean absolute difference between those words and their partners, [width].
        word_states: Each translated word's state, [its words, width].
        src_columns: How well each source word is matched, [its words, `pairing.COLUMNS`].
        mt_columns: The same for the translated words.
    """

    assessment: float
    cosine: float
    src_state: np.ndarray
    mt_state: np.ndarray
    mismatch: np.ndarray
    word_states: np.ndarray
    src_columns: np.ndarray
    mt_columns: np.ndarray

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """The details of a long segment, from those of its pieces in order."""
        *whole, states, src_columns, mt_columns = zip(*pieces, strict=True)
        by_word = map(np.concatenate, (states, src_columns, mt_columns))
        return cls(*(np.mean(values, axis=0) for values in whole), *by_word)


class Judgement(NamedTuple):
    """What the ready-made model says of one segment. Words are those of `tokens.tokenise`.

    Attributes:
        score: From 0 to 1, higher where more editing is expected. It is only for ranking.
        meaning: From 0 to 1, higher where an error of meaning is likelier. From 0.5, it warns.
        edit_risk: The chance that each translated word is edited, [its words].
        src_errors: The chance that each source word's meaning is lost or changed, [its words].
        mt_errors: The chance that each translated word is wrong or invented, [its words].
        details: Only if they were asked for, since they take much memory.
    """

    score: float
    meaning: float
    edit_risk: np.ndarray
    src_errors: np.ndarray
    mt_errors: np.ndarray
    details: Details | None = None

    @classmethod
    def joined(cls, pieces: Sequence[Self]) -> Self:
        """The judgement of a long segment, from those of its pieces in order."""
        score, meaning, *by_word, details = zip(*pieces, strict=True)
        edits, src_errors, mt_errors = map(np.concatenate, by_word)
        joined = details[0] and Details.joined(details)
        return cls(float(np.mean(score)), max(meaning), edits, src_errors, mt_errors, joined)


@dataclasses.dataclass(frozen=True)
class _Piece:
    """A segment, or part of a long one. Each side has at least one token to pair."""

    row: int
    src: str
    mt: str
    words: tuple[int, int]


class Judge:
    """The ready-made model, ready to run. Threads may share it.

    Args:
        weights: Its trained parts.
        local_copy: A folder to load LaBSE from, in place of the hub's.

    Attributes:
        weights: Its trained parts.
        reader: Gives the states that it reads.

    Raises:
        UnavailableError: LaBSE has not been downloaded, and cannot be.
    """

    def __init__(self, weights: Weights, local_copy: str = "") -> None:
        self.weights = weights
        self.reader = StateReader(weights.projection, local_copy)

    def __call__(
        self, sources: Sequence[str], translations: Sequence[str], with_details: bool = False
    ) -> list[Judgement]:
        """A judgement of each pair, which does not depend on the other pairs."""
        pairs = enumerate(zip(sources, translations, strict=True))
        pieces = [piece for row, pair in pairs for piece in _pieces(row, *pair)]
        # The encoder runs texts of one length together, so those of like length share a block.
        order = np.argsort([sum(piece.words) for piece in pieces], kind="stable")
        block = np.cumsum([sum(pieces[index].words) + 2 for index in order]) // _BLOCK_WORDS
        blocks = np.split(order, np.flatnonzero(np.diff(block)) + 1) if pieces else []
        judged = threads.each(
            lambda own: self._judged([pieces[i] for i in own], with_details), blocks
        )
        found = dict(zip(order, itertools.chain.from_iterable(judged), strict=True))
        rows = itertools.groupby(range(len(pieces)), lambda index: pieces[index].row)
        return [Judgement.joined([found[index] for index in own]) for _, own in rows]

    def _judged(self, pieces: Sequence[_Piece], with_details: bool) -> list[Judgement]:
        states = list(self.reader.states([text for p in pieces for text in (p.src, p.mt)]))
        pairings = [
            Pairing.of(piece.src, piece.mt, src, mt)
            for piece, src, mt in zip(pieces, states[::2], states[1::2], strict=True)
        ]
        lengths = np.array([len(side) - 1 for side in states])
        batch = Batch.of(np.concatenate(states), lengths, pairings)
        outputs = self.weights.network.forward(batch)
        edits, errors = (
            np.split(expit(log_odds), np.cumsum(lengths)[:-1])
            for log_odds in (outputs.edit_log_odds, outputs.error_log_odds)
        )
        score = outputs.ranking
        unrelated = (_UNRELATED_COSINE - outputs.cosine) / _COSINE_FOR_A_LOG_ODD
        by_words = outputs.meaning_log_odds - self.weights.warning_log_odds
        meaning = expit(np.maximum(by_words, unrelated))
        return [
            Judgement(
                float(score[n]),
                float(meaning[n]),
                edits[2 * n + 1][: piece.words[1]],
                errors[2 * n][: piece.words[0]],
                errors[2 * n + 1][: piece.words[1]],
                _details(piece, states[2 * n], states[2 * n + 1], pairings[n], outputs, n)
                if with_details
                else None,
            )
            for n, piece in enumerate(pieces)
        ]


def _details(
    piece: _Piece, src: np.ndarray, mt: np.ndarray, pairing: Pairing, outputs: Outputs, row: int
) -> Details:
    """From the piece's states, each [1 + its words, width], and its row of `outputs`."""
    word_states = mt[1:][: piece.words[1]]
    src, mt, first_mt = src.astype(np.float32), mt.astype(np.float32), len(src) - 1
    partners = src[1:][pairing.partners[first_mt:]] * pairing.weights[first_mt:, :, None]
    return Details(
        outputs.assessment[row],
        outputs.cosine[row],
        src[1:].mean(axis=0),
        mt[1:].mean(axis=0),
        np.abs(mt[1:] - partners.sum(axis=1)).mean(axis=0),
        word_states,
        pairing.columns[: piece.words[0]],
        pairing.columns[first_mt:][: piece.words[1]],
    )


def _pieces(row: int, src: str, mt: str) -> Iterator[_Piece]:
    """The pair, cut at the same proportions on both sides. A dash stands in for a blank side."""
    sides = [(text, tokens.with_offsets(text)) for text in (src, mt)]
    count = max(math.ceil(max(len(words) for _, words in sides) / _LONGEST_PIECE), 1)
    for index in range(count):
        texts, lengths = [], []
        for text, words in sides:
            own = words[len(words) * index // count : len(words) * (index + 1) // count]
            texts.append(text[own[0].start : own[-1].end] if own else "-")
            lengths.append(len(own))
        yield _Piece(row, texts[0], texts[1], (lengths[0], lengths[1]))
