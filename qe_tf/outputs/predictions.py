"""Predictions as plain text: our own TSV, and WMT submissions."""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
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
    """A header, then each segment's output columns, and any `id` and `file`."""
    write_columns(
        (
            {name: texts(column) for name, column in prediction.columns().items()} | names(segments)
            for segments, prediction in blocks
        ),
        out,
    )


def names(segments: Segments) -> dict[str, list[str]]:
    """The cells of the columns `id` and `file`, where the segments have them."""
    columns = {"id": segments.ids, "file": segments.files}
    return {name: [*map(as_cell, cells)] for name, cells in columns.items() if cells is not None}


def write_columns(blocks: Iterable[Mapping[str, list[str]]], out: TextIO) -> None:
    """Writes blocks of named columns as tab-separated rows, under one header."""
    header: list[str] = []
    for columns in blocks:
        if not header:
            header = list(columns)
            out.write("\t".join(header) + "\n")
        lines = zip(*(columns[name] for name in header), strict=True)
        out.write("".join("\t".join(cells) + "\n" for cells in lines))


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
