"""Standard input as a file, since some formats are read twice, or from their end."""

import codecs
import contextlib
import sys
import tempfile
from collections.abc import Iterator
from pathlib import Path

from qe_tf.core.errors import DataError
from qe_tf.inputs.lines import MAX_FILE_BYTES, check_size

_CHUNK_BYTES = 2**20
# With no name to go by, the first characters tell the format. All else is delimited text.
_SUFFIXES = {b"PK\x03\x04": ".xlsx", b"<": ".xml", b"{": ".jsonl"}


@contextlib.contextmanager
def saved() -> Iterator[Path]:
    """Yields a file in a private folder, named `stdin` with its format's extension."""
    source = sys.stdin.buffer
    if not (chunk := source.read(_CHUNK_BYTES)):
        raise DataError("standard input is empty")
    # Without the marks and zero bytes of UTF-8 and UTF-16.
    start = chunk.lstrip(codecs.BOM_UTF8 + codecs.BOM_UTF16 + b"\0 \t\r\n")
    suffix = next((suffix for sign, suffix in _SUFFIXES.items() if start.startswith(sign)), ".txt")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"stdin{suffix}")
        with path.open("wb") as file:
            while chunk:
                file.write(chunk)
                check_size(Path("standard input"), file.tell(), MAX_FILE_BYTES)
                chunk = source.read(_CHUNK_BYTES)
        yield path
