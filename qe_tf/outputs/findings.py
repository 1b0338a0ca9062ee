"""What the checks found, as tab-separated rows."""

import collections
from collections.abc import Iterable, Iterator
from typing import TextIO

from qe_tf.checks.protocol import Findings
from qe_tf.core.findings import warning_text
from qe_tf.core.segments import Segments
from qe_tf.outputs.predictions import as_cell, names, write_columns


def write_tsv(blocks: Iterable[tuple[Segments, Findings]], out: TextIO) -> None:
    """Each segment's number in its file, any `id` and `file`, its `warning` and the `reason`."""

    def columns() -> Iterator[dict[str, list[str]]]:
        done: collections.Counter[str] = collections.Counter()
        for segments, findings in blocks:
            file = segments.first_file
            yield {
                "segment": [str(done[file] + row) for row in range(1, len(segments) + 1)],
                **names(segments),
                "warning": [warning_text(found) for found in findings],
                "reason": [as_cell(" ".join(f.message for f in found)) for found in findings],
            }
            done[file] += len(segments)

    write_columns(columns(), out)
