"""Results go to standard output or to `--out`, whole or not at all."""

import contextlib
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TextIO

from qe_tf.core import files
from qe_tf.outputs import destination

_STANDARD_OUTPUT = ("", "-", "/dev/stdout")


@contextlib.contextmanager
def draft(out: str, inputs: Sequence[Path]) -> Iterator[Path]:
    """A path to write. Nothing is shown until all is well: a late error may void early rows."""
    target, to_stdout = Path(out), out in _STANDARD_OUTPUT
    # A device or a pipe cannot be replaced by a finished file.
    if not (to_stdout or target.is_fifo() or target.is_char_device()):
        with destination.draft(target, inputs) as path:
            yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "output")
        path.touch(files.PRIVATE_FILE)
        yield path
        with path.open("rb") as written, contextlib.ExitStack() as stack:
            sys.stdout.flush()
            sink = sys.stdout.buffer if to_stdout else stack.enter_context(target.open("wb"))
            shutil.copyfileobj(written, sink)


@contextlib.contextmanager
def text(
    out: str, inputs: Sequence[Path], is_plain: bool = True, *, one_column: bool = False
) -> Iterator[TextIO]:
    """As `draft`, opened for UTF-8 text.

    Plain text is refused a name such as `x.xlsx`, and `x.csv` too unless it is `one_column`.
    """
    suffix = Path(out).suffix.lower()
    if is_plain and not (one_column and suffix == ".csv"):
        destination.check_plain(suffix)
    with (
        draft(out, inputs) as path,
        path.open("w", encoding="utf-8", errors="replace", newline="\n") as file,
    ):
        yield file
