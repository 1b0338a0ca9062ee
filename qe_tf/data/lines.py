"""Text files as lines, which end at a line feed and nowhere else."""

from collections.abc import Iterator
from pathlib import Path

from qe_tf.errors import DataError

MAX_FILE_BYTES = 4 * 2**30
MAX_LINE_BYTES = 2**20


def check_size(path: Path, size: int, limit: int, what: str = "size") -> None:
    if size > limit:
        raise DataError(
            f"{path}: its {what} is {size / 2**20:,.0f} MB; the limit is {limit / 2**20:,.0f} MB. "
            "Split it into smaller files."
        )


def lines(path: Path) -> Iterator[str]:
    """Without their ends. A stray carriage return becomes a space."""
    check_size(path, path.stat().st_size, MAX_FILE_BYTES)
    with path.open("rb") as file:
        for number, raw in enumerate(iter(lambda: file.readline(MAX_LINE_BYTES + 1), b""), 1):
            if number == 1 and raw.count(b"\r") > 1 and not raw.endswith(b"\n"):
                raise DataError(f"{path}: lines end in carriage returns; save it with LF or CRLF")
            if len(raw) > MAX_LINE_BYTES:
                raise DataError(f"{path}, line {number}: longer than the limit of 1 MB")
            try:
                line = raw.decode().lstrip("\ufeff")
            except UnicodeDecodeError:
                line = "\0"
            if "\0" in line:
                raise DataError(f"{path}, line {number}: not UTF-8 text; save the file as UTF-8")
            yield line.rstrip("\r\n\x1a").replace("\r", " ")
