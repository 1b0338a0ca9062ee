"""Predictions as plain text: our own TSV, and WMT submissions."""

import math
import re
from collections.abc import Iterable, Iterator
from typing import Any, TextIO

import numpy as np

from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.outputs.grid import inert

Blocks = Iterable[tuple[Segments, Prediction]]
_BREAKS = re.compile(r"[\t\n\r\x0b\x0c\x1c-\x1e\x85\u2028\u2029]")


def texts(column: Any) -> list[str]:
    if isinstance(column, np.ndarray):
        return ["" if math.isnan(value) else f"{value:.6f}" for value in column.tolist()]
    return list(column)


def _numbers(column: np.ndarray) -> list[float | None]:
    return [
        None if math.isnan(value) else value for value in column.astype(float).round(6).tolist()
    ]


def rows(blocks: Blocks) -> Iterator[dict[str, Any]]:
    """Each segment's output columns, by name. An empty number is None."""
    for _, prediction in blocks:
        columns = {
            name: _numbers(column) if isinstance(column, np.ndarray) else column
            for name, column in prediction.columns().items()
        }
        for values in zip(*columns.values(), strict=True):
            yield dict(zip(columns, values, strict=True))


def write_tsv(blocks: Blocks, out: TextIO) -> None:
    for index, (segments, prediction) in enumerate(blocks):
        columns = {name: texts(column) for name, column in prediction.columns().items()}
        if segments.ids is not None:
            columns["id"] = [as_cell(name) for name in segments.ids]
        if not index:
            out.write("\t".join(columns) + "\n")
        out.write("".join("\t".join(row) + "\n" for row in zip(*columns.values(), strict=True)))


def as_cell(text: str) -> str:
    """A user's text as one cell of a tab-separated row, which no spreadsheet will run."""
    text = inert(_BREAKS.sub(" ", text))
    # A spreadsheet would take an opening quote to enclose the rows that follow.
    return f"'{text}" if text.startswith('"') else text


def write_wmt16(blocks: Blocks, out: TextIO, method: str, sign: int) -> None:
    """A WMT16 or WMT17 submission: numbered from 1, with the best segment ranked first."""
    scores = np.concatenate([prediction.score for _, prediction in blocks])
    ranks = np.argsort(np.argsort(sign * scores, kind="stable")) + 1
    for number, (score, rank) in enumerate(zip(texts(scores), ranks, strict=True), 1):
        out.write(f"{method}\t{number}\t{score}\t{rank}\n")


def write_wmt20(blocks: Blocks, out: TextIO, method: str, language_pair: str) -> None:
    """The lines of a WMT20 or WMT21 submission: numbered from 0."""
    scores = (score for _, prediction in blocks for score in texts(prediction.score))
    for number, score in enumerate(scores):
        out.write(f"{language_pair}\t{method}\t{number}\t{score}\n")
