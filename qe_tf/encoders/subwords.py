"""Text as a transformer reads it: subwords, between the markers that it was trained with."""

import dataclasses
import math
from collections.abc import Sequence
from pathlib import Path

import regex
import tokenizers
from tokenizers import pre_tokenizers

from qe_tf.core.errors import DataError


@dataclasses.dataclass(frozen=True)
class Window:
    """One input to the network.

    Attributes:
        ids: Its subwords and markers.
        segments: The segment id of each.
        spans: Where each text's subwords lie in it.
    """

    ids: list[int]
    segments: list[int]
    spans: tuple[slice, ...]


class Tokenizer:
    """A model's tokenizer.json.

    Args:
        path: The file.
        format1_inputs: Whether to read as models saved in format 1 were trained to: with every
            segment id zero, and with a marker such as `</s>` in the text taken for that marker.
    """

    def __init__(self, path: Path, format1_inputs: bool = False) -> None:
        try:
            self._tokenizer = tokenizers.Tokenizer.from_buffer(path.read_bytes())
        except ValueError as error:
            raise DataError(f"{path} is damaged ({error}); fetch it again") from error
        self._tokenizer.no_truncation()
        self._tokenizer.no_padding()
        if not format1_inputs:
            _keep_markers_as_text(self._tokenizer)

        example = self._tokenizer.encode("a", "a")
        self._second_segment = 0 if format1_inputs else example.type_ids[-1]
        # The markers before, between and after two texts.
        self._markers: list[list[int]] = [[], [], []]
        place = 0
        for token, sequence in zip(example.ids, example.sequence_ids, strict=True):
            if sequence is None:
                self._markers[place].append(token)
            else:
                place = sequence + 1

    def encode(self, text: str, markers: bool = False) -> tokenizers.Encoding:
        """A text's subwords and their offsets, with the markers of a single text if asked."""
        # A lone surrogate is not Unicode, and the tokenizer would refuse it.
        text = text.encode(errors="replace").decode()
        return self._tokenizer.encode(text, add_special_tokens=markers)

    def id_of(self, subword: str) -> int | None:
        """A subword's id, if it is in the vocabulary."""
        return self._tokenizer.token_to_id(subword)

    def windows(self, first: Sequence[int], second: Sequence[int], longest: int) -> list[Window]:
        """Two texts' subwords as inputs of at most `longest` ids.

        A pair too long for one is cut at the same proportions on both sides.
        """
        before, between, after = self._markers
        room = longest - len(before + between + after) - 2  # Each side's share may round up.
        count = math.ceil((len(first) + len(second)) / room)
        windows = []
        for index in range(count):
            left, right = (
                ids[len(ids) * index // count : len(ids) * (index + 1) // count]
                for ids in (first, second)
            )
            start, end = [*before, *left, *between], [*right, *after]
            segments = [0] * len(start) + [self._second_segment] * len(end)
            spans = (
                slice(len(before), len(before) + len(left)),
                slice(len(start), len(start) + len(right)),
            )
            windows.append(Window(start + end, segments, spans))
        return windows

    def single_windows(self, ids: Sequence[int], longest: int) -> list[Window]:
        """One text's subwords as inputs. Their spans are the opening marker and the subwords."""
        before, _, after = self._markers
        count = max(math.ceil(len(ids) / (longest - len(before + after))), 1)
        windows = []
        for index in range(count):
            piece = ids[len(ids) * index // count : len(ids) * (index + 1) // count]
            whole = [*before, *piece, *after]
            spans = slice(0, 1), slice(len(before), len(before) + len(piece))
            windows.append(Window(whole, [0] * len(whole), spans))
        return windows


def _keep_markers_as_text(tokenizer: tokenizers.Tokenizer) -> None:
    tokenizer.encode_special_tokens = True
    added = tokenizer.get_added_tokens_decoder().values()
    markers = [token.content for token in added if token.special]
    if markers and isinstance(tokenizer.model, tokenizers.models.Unigram):
        # Its vocabulary holds the markers too, so each is split after its first character.
        starts = "|".join(f"{regex.escape(m[0])}(?={regex.escape(m[1:])})" for m in markers)
        split = pre_tokenizers.Split(tokenizers.Regex(starts), "merged_with_previous")
        steps = [tokenizer.pre_tokenizer, split]
        tokenizer.pre_tokenizer = pre_tokenizers.Sequence([s for s in steps if s is not None])
