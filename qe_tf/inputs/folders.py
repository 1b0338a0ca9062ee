"""Which files a user means by paths, patterns and folders."""

import dataclasses
import glob
import itertools
import os
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from qe_tf.core.errors import DataError, QEError
from qe_tf.inputs import bilingual, columns, formats, header
from qe_tf.inputs.tables import WORKBOOKS, Table

# A subfolder with this file holds our copies of the other files, and is no part of the job.
COPIES_MARK = ".qe-tf-copies"
# Hidden files, Office's lock files, and the folder that macOS adds to a zip archive.
_CLUTTER = (".", "~$", "__MACOSX")
# Files with these endings are a job's, even those that are then refused with advice.
_JOB_SUFFIXES = (".csv", *WORKBOOKS, *formats.OTHER_SPREADSHEETS, *bilingual.SUFFIXES)
# These may be tables of segments, or else our own results.
_RESULT_SUFFIXES = (".tsv", ".jsonl", ".ndjson")
# These are more often notes or settings.
_GENERAL_SUFFIXES = (".txt", ".json")
_CHECK_COLUMNS = {"segment", "warning", "reason"}
_RECORD_KEYS = {"score", "words", "findings"}


@dataclasses.dataclass
class Listing:
    """What was found.

    Attributes:
        files: The job's files by name, in the order of the names. A name is the path from the
            deepest folder that holds all that the user gave.
        folders: The folders that were searched.
        passed_over: What else is in them, but for hidden and lock files.
    """

    files: dict[str, Path]
    folders: list[Path]
    passed_over: list[Path]


def expanded(value: str) -> list[Path]:
    """The path `value` or, if there is none, those that its commas and wildcards stand for."""
    if os.path.lexists(value):
        return [Path(value)]
    paths: list[Path] = []
    for piece in filter(None, value.split(",")):
        matches = [] if os.path.lexists(piece) else glob.glob(piece, recursive=True)  # noqa: PTH207
        paths += [Path(m) for m in matches if not Path(m).name.startswith(_CLUTTER)] or [
            Path(piece)
        ]
    return paths


def find(given: Collection[Path], others: Iterable[Path] = (), encoding: str = "") -> Listing:
    """The given files, and those in the given folders at any depth, each once.

    Args:
        given: Files and folders.
        others: Files and folders that have another role, such as a glossary, and are not searched.
        encoding: That of text files, some of which are opened to see what they hold.
    """
    folders = [path for path in given if path.is_dir()]
    # A pipe such as /dev/stdin does not resolve to a name that can be opened, so paths are kept.
    files = {path.resolve(): path for path in given if path not in folders}
    seen = {path.resolve() for path in (*others, *given)}
    passed_over = []
    for path in itertools.chain.from_iterable(_walk(folder, seen) for folder in folders):
        if not path.is_dir() and _is_job_file(path, encoding):
            files[path.resolve()] = path
        else:
            passed_over.append(path)
    if not files:
        raise DataError(
            f"there is no CSV, TSV, xlsx, JSON Lines, XLIFF or TMX file of segments in "
            f"{', '.join(map(str, folders))}"
        )
    homes = [path if path in folders else path.parent for path in given]
    root = os.path.commonpath([*map(os.path.abspath, homes)])
    named = {Path(os.path.relpath(path, root)).as_posix(): path for path in files.values()}
    return Listing(dict(sorted(named.items())), folders, passed_over)


def _walk(folder: Path, seen: set[Path]) -> Iterator[Path]:
    """The files below a folder, and its folders of copies. Links to what is `seen` are skipped."""
    for path in sorted(folder.iterdir(), key=lambda path: (path.is_symlink(), path)):
        if path.name.startswith(_CLUTTER) or (real := path.resolve()) in seen:
            continue
        seen.add(real)
        if path.is_dir() and not (path / COPIES_MARK).exists():
            yield from _walk(path, seen)
        else:
            yield path


def _is_job_file(path: Path, encoding: str) -> bool:
    """Whether to read it. A file that ought to hold segments is read, and any fault reported."""
    suffix = path.suffix.lower()
    if suffix == ".xml":
        return bilingual.is_export(path)
    if suffix not in (*_RESULT_SUFFIXES, *_GENERAL_SUFFIXES):
        return suffix in _JOB_SUFFIXES
    if not path.is_file() or not path.stat().st_size:  # The shell has just made it, for our output.
        return False
    names = header.Names(columns.USUAL_NAMES)
    try:
        table = formats.open_table(path, names, encoding=encoding)
    except QEError:
        return suffix in _RESULT_SUFFIXES
    if _is_result(table):
        return False
    # A spreadsheet's text export has tabs, whereas any prose has commas.
    is_table = names.count(table.header) > 1 and (suffix != ".txt" or table.separator == "\t")
    return is_table or suffix in _RESULT_SUFFIXES


def _is_result(table: Table) -> bool:
    """Whether `predict` or `check` wrote it. A copy is not a result: it is the user's own file."""
    names = {*table.header} - {"id", "file"}
    own = {table.header[column] for column in table.own_columns}
    return names in (own, {"score"}, _CHECK_COLUMNS) or names >= _RECORD_KEYS
