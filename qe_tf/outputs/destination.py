"""Where a result may be written, and who may then read it."""

import contextlib
from collections.abc import Iterator, Sequence
from pathlib import Path

from qe_tf import saving
from qe_tf.core import files
from qe_tf.core.errors import SettingError
from qe_tf.inputs import bilingual

# Extensions that promise something other than plain or tab-separated text.
_STRUCTURED_SUFFIXES = (
    *(".csv", ".json", ".jsonl", ".ndjson", ".yaml", ".yml", ".parquet", ".zip", ".gz", ".po"),
    *(".xlsx", ".xlsm", ".xls", ".xlsb", ".ods", ".numbers", ".doc", ".docx", ".pdf"),
    *(".html", ".htm", *bilingual.SUFFIXES),
)


def names_a_format(suffix: str) -> bool:
    """Whether this is a file's extension, and not the end of a folder's name such as `v1.2`."""
    return suffix.lower() in (".tsv", ".txt", *_STRUCTURED_SUFFIXES)


def check_plain(suffix: str, advice: str = "name a .tsv or .txt file") -> None:
    """Raises SettingError if a file of plain text would belie this extension."""
    if suffix.lower() in _STRUCTURED_SUFFIXES:
        raise SettingError(f"this is not written as {suffix}; {advice}")


@contextlib.contextmanager
def draft(target: Path, inputs: Sequence[Path]) -> Iterator[Path]:
    """Yields a private file to write, which becomes `target` only if the block succeeds.

    A file that is replaced keeps its permissions. A new one is open to nobody who could not read
    the inputs. A model is private because of its training text, so it does not count for this.

    Args:
        target: The file to write.
        inputs: Every file that the result is made from.

    Raises:
        QEError: If `target` is a folder, an input under any name, part of a model, or read-only.
    """
    if target.is_dir():
        raise SettingError(f"{target} is a folder; name a file to write")
    inputs = [path for path in inputs if path.is_file()]
    if target.exists() and any(map(target.samefile, inputs)):
        raise SettingError(f"{target} is an input, and would be overwritten; name another file")
    if saving.is_model_file(target):
        raise SettingError(f"{target} is part of a saved model; name another file")
    texts = [path for path in inputs if not saving.is_model_file(path)]
    with files.atomic(target, sources=texts) as path:
        yield path
