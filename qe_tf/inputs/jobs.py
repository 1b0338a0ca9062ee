"""A job: one file or many, read in the order of their names."""

import contextlib
import dataclasses
import itertools
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeVar

from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import Segments
from qe_tf.inputs import columns, folders, pooling, reading, standard_input
from qe_tf.inputs.left_out import NoSegmentsError
from qe_tf.inputs.reading import Files

STANDARD_INPUT = "-"
# This many segments are read before any is scored, so that a bad file stops most jobs at once.
_READ_AHEAD_ROWS = 100_000
_MAX_LISTED = 20
_log = logging.getLogger(__name__)

Part = TypeVar("Part")
PathLike = str | os.PathLike[str]


@dataclasses.dataclass(frozen=True)
class Job:
    """A job's files, and how each is read.

    Attributes:
        files: By name, in order. Parallel text counts as one file.
        paths: Every file that is read, with those that have another role.
        is_several: Whether it was given as several files, a pattern or a folder, if only of one.
        folders: The folders that were searched.
        passed_over: What else is in them.
    """

    files: Mapping[str, Files]
    paths: Sequence[Path]
    is_several: bool = False
    folders: Sequence[Path] = ()
    passed_over: Sequence[Path] = ()

    @property
    def only_file(self) -> Files | None:
        """How to read it, if it was given as one file or as parallel text."""
        return None if self.is_several else next(iter(self.files.values()), None)

    def takes_from(self, path: Path) -> bool:
        """Whether a path is within one of its folders."""
        return any(path.resolve().is_relative_to(folder.resolve()) for folder in self.folders)

    def stream(self, use: Sequence[str] = ()) -> Iterator[Segments]:
        """Segments to score, with `files`, in blocks that never span two files.

        `use` names the inputs that will be used; by default, all.
        """
        parts = self.each(lambda files: reading.stream(dataclasses.replace(files, use=use)))
        blocks = itertools.starmap(_named, parts)
        return _read_ahead(blocks) if self.is_several else blocks

    def read(self, training: bool = True, use: Sequence[str] = ()) -> Segments:
        """Every segment, with `files`; `use` is as for `stream`.

        For `training`, those unfit to learn from are left out, and each of several files is a
        group unless a column gives the groups.
        """
        found = self.each(lambda f: [reading.read(dataclasses.replace(f, use=use), training)])
        parts = {name: _named(name, segments) for name, segments in found}
        if len(parts) == 1:
            return parts.popitem()[1]
        if not training:
            return pooling.joined(parts, use)
        for name, part in parts.items():
            if part.groups is None and self.files[name].group_column != columns.NONE:
                parts[name] = part.replace(groups=part.files)
        return pooling.for_training(parts, use)

    def each(self, read: Callable[[Files], Iterable[Part]]) -> Iterator[tuple[str, Part]]:
        """Whatever `read` gives for each file, with the file's name.

        Of several files, one without segments is noted and passed over. After a bad one, the
        rest are only read, so that one DataError names all that need mending.
        """
        if not self.is_several:
            yield from ((name, part) for name, files in self.files.items() for part in read(files))
            return
        faults: list[str] = []
        empty = 0
        for name, files in self.files.items():
            try:
                yield from ((name, part) for part in read(files) if not faults)
            except NoSegmentsError as error:
                _log.warning("%s.", error)
                empty += 1
            except (DataError, OSError) as error:
                faults.append(str(error) if files.input in str(error) else f"{name}: {error}")
        if faults:
            raise DataError(
                f"{len(faults):,} of the {len(self.files):,} files cannot be used, so none is:\n  "
                + _listed(faults, "\n  ")
                + "\nMend them or move them away, or choose files, as in --input='job/*.xliff'"
            )
        if empty == len(self.files):
            raise DataError("none of the files has a segment to use")
        self._log_account(empty)

    def _log_account(self, empty: int) -> None:
        account = f"Files read: {len(self.files):,}"
        account += f", of which {empty:,} gave no segment." if empty else "."
        if self.passed_over:
            account += f" Passed over: {_listed([*map(str, self.passed_over)], ', ')}."
        _log.log(logging.WARNING if self.passed_over else logging.INFO, "%s", account)


def read(paths: PathLike | Iterable[PathLike], training: bool = False, **options: Any) -> Segments:
    """Reads a job as the command's `--input` does.

    Args:
        paths: A file, a folder or a pattern, or several.
        training: Whether to read post-edits and labels, and leave out rows unfit to learn from.
            Each of several files is then a group. Otherwise every row is kept, to be scored.
        **options: The flags that say how to read, such as `mt_column`, `pre_edit` and `use`.

    Returns:
        The segments of all files in the order of their names, which `files` gives.
    """
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    values = [os.fspath(path) for path in given]
    if not values:
        raise DataError("no file is given")
    options = {k: os.fspath(v) if isinstance(v, os.PathLike) else v for k, v in options.items()}
    template = Files(**options)
    try:
        with opened(values, template) as job:
            return job.read(training, template.use)
    except OSError as error:
        raise DataError(str(error)) from error


@contextlib.contextmanager
def opened(values: Sequence[str], template: Files, others: Sequence[str] = ()) -> Iterator[Job]:
    """Yields a job, which can be read until the block ends.

    Args:
        values: Each is a file, a folder or a pattern, or several between commas; or else `-`
            alone. With none, the job is `template`'s parallel files, if it has any.
        template: How to read each file.
        others: Like `values`: files that have another role, and are not taken from a folder.
    """
    other_paths = [path for value in others for path in folders.expanded(value)]
    with contextlib.ExitStack() as stack:
        if STANDARD_INPUT in values:
            if len(values) > 1:
                raise SettingError("--input=- reads standard input, and goes with no other --input")
            values = [str(stack.enter_context(standard_input.saved()))]
            # If it is redirected from a file, that file is protected as any input is.
            other_paths.append(Path("/dev/stdin"))
        job = _found(values, template, other_paths)
        yield dataclasses.replace(job, paths=[*job.paths, *other_paths])


def _found(values: Sequence[str], template: Files, others: Sequence[Path]) -> Job:
    given = [path for value in values for path in folders.expanded(value)]
    if not given:
        main = template.mt or template.src or template.features or template.labels or template.pe
        return Job({Path(main).name: template} if main else {}, template.paths)
    is_several = given != [Path(values[0])] or given[0].is_dir()
    if is_several:
        _check_suits_several(template)
    listing = folders.find(given, [*others, *template.paths], template.encoding)
    files = {
        name: _for_file(template, name, path, is_several) for name, path in listing.files.items()
    }
    paths = [path for each in files.values() for path in each.paths]
    return Job(files, paths, is_several, listing.folders, listing.passed_over)


def _check_suits_several(template: Files) -> None:
    for name in ("src", "mt", "pe", "features", "labels"):
        if getattr(template, name):
            raise SettingError(f"--{name} lines up with one file, but --input names several")
    if template.pre_edit and not Path(template.pre_edit).is_dir():
        raise SettingError(
            f"with several files, --pre_edit is a folder of files with the same names; "
            f"{template.pre_edit} is not a folder"
        )


def _for_file(template: Files, name: str, path: Path, is_several: bool) -> Files:
    """How to read one file: with its own earlier export, and the column flags if it has columns."""
    files = dataclasses.replace(template, input=str(path), in_job=is_several)
    if template.pre_edit and Path(template.pre_edit).is_dir():
        earlier = Path(template.pre_edit, name)
        # Among several, a file may keep its own machine translations.
        keeps_own = is_several and not earlier.exists()
        files = dataclasses.replace(files, pre_edit="" if keeps_own else str(earlier))
    if is_several and files.is_bilingual:
        flags: dict[str, Any] = {role.flag: "" for role in columns.ROLES.values() if role.flag}
        if files.group_column in ("file", columns.NONE):
            del flags["group_column"]
        files = dataclasses.replace(files, **flags)
    return files


def _named(name: str, segments: Segments) -> Segments:
    return segments.replace(files=[name] * len(segments))


def _read_ahead(blocks: Iterator[Segments]) -> Iterator[Segments]:
    ahead, rows = [], 0
    while rows < _READ_AHEAD_ROWS and (block := next(blocks, None)):
        ahead.append(block)
        rows += len(block)
    yield from ahead
    yield from blocks


def _listed(items: Sequence[str], separator: str) -> str:
    more = [f"and {len(items) - _MAX_LISTED:,} more"] if len(items) > _MAX_LISTED else []
    return separator.join([*items[:_MAX_LISTED], *more])
