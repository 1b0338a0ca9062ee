"""Files with one segment a line, held in line with each other."""

import dataclasses
import itertools
from collections.abc import Iterable, Iterator, Sequence
from typing import cast

from qe_tf.core.errors import DataError
from qe_tf.core.segments import MAX_SEGMENT_CHARACTERS, TEXTS, TYPED
from qe_tf.inputs.lines import TextFile
from qe_tf.inputs.numbers import NumberFile
from qe_tf.inputs.records import Record


@dataclasses.dataclass
class Source:
    """One file's share of each segment.

    Attributes:
        name: The file.
        records: Its rows.
        kind: `export` for a table or XLIFF, `text` or `numbers`.
        empty_line: For numbers, the empty line before the latest row; 0 if there is none.
    """

    name: str
    records: Iterator[Record]
    kind: str = "export"
    empty_line: int = 0


def text_source(file: TextFile, role: str) -> Source:
    """Each line as a record with the key `role`."""
    name, typed = str(file.path), TYPED.get(role, role)
    records = (
        cast(Record, {typed: line, role: line.strip(), "place": f"{name}, line {number}"})
        for number, line in enumerate(file, 1)
    )
    return Source(name, records, "text")


def number_source(file: NumberFile, role: str) -> Source:
    """Each row as a record with the key `features` or `labels`."""

    def records() -> Iterator[Record]:
        previous = None
        for line, row in file:
            source.empty_line = 0 if previous in (None, line - 1) else line - 1
            previous = line
            yield {"features": row} if role == "features" else {"labels": row[0]}

    source = Source(str(file.path), records(), "numbers")
    return source


def joined(sources: Sequence[Source]) -> Iterator[Record]:
    """The files' rows side by side. Raises DataError if they could be out of line."""
    streams = [
        source.records if source.kind == "numbers" else map(_within_limit, source.records)
        for source in sources
    ]
    return streams[0] if len(streams) == 1 else _zipped(sources, streams)


def _zipped(sources: Sequence[Source], streams: list[Iterator[Record]]) -> Iterator[Record]:
    numeric = [source for source in sources if source.kind == "numbers"]
    gaps: dict[str, int] = {}  # Each file's first empty line that the others do not share.
    for count, parts in enumerate(itertools.zip_longest(*streams)):
        if None in parts:
            lengths = [
                count + _rows_left(source, [] if part is None else itertools.chain([part], stream))
                for source, part, stream in zip(sources, parts, streams, strict=True)
            ]
            if max(lengths) > count:
                raise _lengths_differ(sources, lengths, gaps)
            return
        if numeric:
            _note_gaps(numeric, gaps)
        record: Record = {}
        for part in parts:
            record.update(part)
        yield record


def _within_limit(record: Record) -> Record:
    for text in (record.get("src"), record.get("mt"), record.get("pe")):
        if text and len(text) > MAX_SEGMENT_CHARACTERS:
            raise DataError(
                f"{record['place']}: {len(text):,} characters; "
                f"the limit for a segment is {MAX_SEGMENT_CHARACTERS:,}"
            )
    return record


def _note_gaps(numeric: list[Source], gaps: dict[str, int]) -> None:
    skipping = [source for source in numeric if source.empty_line]
    if len(skipping) == len(numeric) > 1:
        return
    for source in skipping:
        gaps.setdefault(source.name, source.empty_line)
    if len(gaps) > 1:
        places = " and ".join(f"{name}, line {line}" for name, line in gaps.items())
        raise DataError(
            f"empty lines at {places} may put the files out of line; fill or remove them"
        )


def _rows_left(source: Source, rest: Iterable[Record]) -> int:
    """Empty lines at the end of a text file do not count."""
    filled = (
        count
        for count, record in enumerate(rest, 1)
        if source.kind != "text" or any(map(record.get, TEXTS))
    )
    return max(filled, default=0)


def _lengths_differ(
    sources: Sequence[Source], lengths: list[int], gaps: dict[str, int]
) -> DataError:
    sizes = ", ".join(f"{s.name} has {n:,}" for s, n in zip(sources, lengths, strict=True))
    hint = "".join(f"; line {line} of {name} is empty" for name, line in gaps.items())
    return DataError(
        f"the files differ in length, from row {min(lengths) + 1:,} on: {sizes} rows{hint}"
    )
