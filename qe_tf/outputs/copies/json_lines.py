"""Copies as JSON Lines."""

import json
import re
from collections.abc import Collection
from pathlib import Path

from qe_tf.outputs.copies import lines
from qe_tf.outputs.copies.additions import Copy
from qe_tf.outputs.json_records import dumps

_PUNCTUATION = re.compile(r"\s*[:,]?\s*")
_DECODER = json.JSONDecoder()


def extend(copy: Copy, path: Path) -> None:
    """Writes each object's own text with our members added, so that even `1.10` stays."""
    earlier = {copy.table.header[position] for position in copy.earlier}
    rows = (row for row in copy.rows if row.added)
    row = next(rows, None)
    with lines.source_and_copy(copy.table, path) as (source, out):
        for number, line in enumerate(source, 1):
            if row and row.line == number:
                start, end = line.index("{") + 1, line.rindex("}")
                kept = _without(line[start:end], earlier) if earlier else line[start:end]
                added = dumps(dict(zip(copy.names, row.added, strict=True)))[1:-1]
                line = f"{line[:start]}{kept}{', ' if kept.strip() else ''}{added}{line[end:]}"
                row = next(rows, None)
            out.write(line)


def write(copy: Copy, path: Path) -> None:
    """Writes a table that came in another format."""
    rows = copy.plain_rows()
    keys: list[str] = []
    for number, name in enumerate(map(str, next(rows)), 1):
        # An object would keep only the last of the columns that share a name.
        keys.append(f"{name} (column {number})".lstrip() if not name or name in keys else name)
    with path.open("w", encoding="utf-8", newline="") as out:
        out.writelines(dumps(dict(zip(keys, row, strict=True))) + "\n" for row in rows)


def _without(members: str, unwanted: Collection[str]) -> str:
    """The text between an object's braces, less the members that have one of the keys."""
    kept, start, last = [], 0, len(members.rstrip())
    while start < last:
        key, end = _next_value(members, start)
        _, end = _next_value(members, end)
        if key not in unwanted:
            kept.append(members[start:end])
        start = end
    text = "".join(kept) + members[start:]
    return text.lstrip()[1:] if text.lstrip().startswith(",") else text


def _next_value(text: str, start: int) -> tuple[object, int]:
    """The first JSON key or value from `start` on, and where it ends."""
    punctuation = _PUNCTUATION.match(text, start)
    return _DECODER.raw_decode(text, punctuation.end() if punctuation else start)
