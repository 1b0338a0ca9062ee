"""Users' files as `Segments`."""

import collections
import dataclasses
import itertools
import logging
import typing
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

from qe_tf.core import labels
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.segments import COLUMNS, TEXTS, TYPED, Segments
from qe_tf.inputs import (
    bilingual,
    columns,
    formats,
    header,
    languages,
    left_out,
    parallel,
    pre_edit,
    table_records,
)
from qe_tf.inputs.lines import TextFile
from qe_tf.inputs.numbers import NumberFile
from qe_tf.inputs.records import NOT_EDITED, Record
from qe_tf.inputs.tables import Table

BLOCK_ROWS = 16_384
_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Files:
    """Where segments come from, as the flags of the same names say. "" is a flag not given.

    Attributes:
        use: The inputs that will be used; if empty, all. Only their absence raises a question.
        in_job: Whether `input` is one of a job's several files. Rows without ids are then numbered,
            its own languages stand, and `--group_column=file` needs no such column.
    """

    input: str = ""
    pre_edit: str = ""
    src: str = ""
    mt: str = ""
    pe: str = ""
    features: str = ""
    labels: str = ""
    src_column: str = ""
    mt_column: str = ""
    pe_column: str = ""
    label_column: str = ""
    id_column: str = ""
    group_column: str = ""
    sheet: str = ""
    encoding: str = ""
    src_language: str = ""
    tgt_language: str = ""
    target_language: str = ""
    use: Sequence[str] = ()
    in_job: bool = False

    def __post_init__(self) -> None:
        given = {self.tgt_language, self.target_language} - {""}
        if len(given) > 1:
            raise SettingError("--target_language is another name for --tgt_language; give one")
        for name in ("tgt_language", "target_language"):
            object.__setattr__(self, name, min(given, default=""))

    @property
    def paths(self) -> list[Path]:
        """Every file that is read."""
        names = (self.input, self.pre_edit, self.src, self.mt, self.pe, self.features, self.labels)
        return [Path(name) for name in names if name]

    @property
    def chosen(self) -> dict[str, str]:
        """The columns that the user named, by role."""
        names = {key: getattr(self, role.flag) for key, role in columns.ROLES.items() if role.flag}
        return {role: name for role, name in names.items() if name}

    @property
    def is_bilingual(self) -> bool:
        """Whether `input` is XLIFF or TMX."""
        return Path(self.input).suffix.lower() in bilingual.SUFFIXES

    def table(self) -> Table:
        """`input`, opened as a table."""
        names = header.Names(columns.USUAL_NAMES, set(self.chosen.values()) - {columns.NONE})
        return formats.open_table(Path(self.input), names, self.sheet, self.encoding)


def read(files: Files, training: bool = True) -> Segments:
    """Every segment. For `training`, those unfit to learn from are left out and counted."""
    return Reader(files, training).read()


def stream(files: Files, rows: int = BLOCK_ROWS) -> Iterator[Segments]:
    """Segments to score, `rows` at a time."""
    reader = Reader(files, training=False)
    records = reader.records()
    while block := list(itertools.islice(records, rows)):
        yield reader.segments(block)


class Reader:
    """Reads the files once, and logs what it takes from them.

    Attributes:
        columns: How `input` is read, if it is a table.
        label_name: What the labels are called, if there are any.
    """

    def __init__(self, files: Files, training: bool, table: Table | None = None) -> None:
        """`training` asks for post-edits and labels too. `table` stands in for `files.input`."""
        self._files, self._training = files, training
        self._name = str(table.path) if table else files.input or files.pe
        self._is_export = bool(table or files.input)
        self._feature_names: Sequence[str] = ()
        self.label_name = ""
        self._sources: list[parallel.Source] = []
        self.columns: columns.Columns | None = None
        if self._is_export:
            records = self._export_records() if files.is_bilingual else self._table_records(table)
            self._sources.append(parallel.Source(self._name, self._with_drafts(records)))
        elif files.chosen or files.pre_edit:
            raise DataError("--pre_edit and the column flags describe --input, which is not given")
        self._add_parallel_files()

    def _export_records(self) -> Iterator[Record]:
        files = self._files
        by_document = files.group_column == "file"
        if files.chosen.keys() - {"groups"} or files.group_column not in ("", "file", columns.NONE):
            raise DataError(f"{files.input} has no columns; only --group_column=file applies")
        path = Path(files.input)
        for record in bilingual.records(
            path, self._training, files.tgt_language, files.src_language
        ):
            if by_document:
                record["groups"] = record["document"]
            yield record

    def _table_records(self, table: Table | None) -> Iterator[Record]:
        files = self._files
        table = table or files.table()
        supplied = {role for role in (*TEXTS, "labels") if getattr(files, role)}
        supplied |= {"mt"} if files.pre_edit else set()
        chosen = files.chosen
        if files.in_job and files.group_column == "file":
            has_column = "file" in map(header.plain, table.header)
            chosen["groups"] = "file" if has_column else columns.NONE
        request = columns.Request(chosen, self._training, supplied, files.use or TEXTS)
        found = self.columns = columns.find(table, request)
        _log.info("%s", found)
        if "labels" in found.roles:
            graded = table_records.LabelColumn(table, found.roles["labels"]).has_grades
            self.label_name = labels.GRADE if graded else found.name("labels")
        return table_records.records(found, table.rows)

    def _with_drafts(self, records: Iterator[Record]) -> Iterator[Record]:
        files = self._files
        if not files.pre_edit:
            return records
        earlier = Files(
            input=files.pre_edit,
            sheet=files.sheet,
            encoding=files.encoding,
            src_language=files.src_language,
            tgt_language=files.tgt_language,
            use=files.use,
        )
        if not earlier.is_bilingual:
            earlier = dataclasses.replace(
                earlier,
                src_column=files.src_column,
                mt_column=files.mt_column,
                id_column=files.id_column,
            )
        # TMX rarely has ids, and programs reorder it.
        by_id = Path(files.input).suffix.lower() != ".tmx"
        return pre_edit.joined(records, Reader(earlier, training=False).records(), by_id)

    def _add_parallel_files(self) -> None:
        files = self._files
        for role in TEXTS:
            if name := getattr(files, role):
                text = TextFile(Path(name), files.encoding)
                self._sources.append(parallel.text_source(text, role))
        if files.features:
            features = NumberFile(Path(files.features), encoding=files.encoding)
            self._feature_names = features.names
            self._sources.append(parallel.number_source(features, "features"))
        if files.labels:
            values = NumberFile(Path(files.labels), single=True, encoding=files.encoding)
            self.label_name = values.label_name
            self._sources.append(parallel.number_source(values, "labels"))

    def records(self) -> Iterator[Record]:
        """Every segment, in order. Raises DataError if there is none."""
        records = parallel.joined(self._sources)
        if (first := next(records, None)) is None:
            names = ", ".join(source.name for source in self._sources)
            raise left_out.NoSegmentsError(f"{names}: no segments")
        records = itertools.chain([first], records)
        if self._files.in_job and "ids" not in first:
            records = (record | {"ids": str(number)} for number, record in enumerate(records, 1))
        for side in typing.get_args(languages.Side):
            if flag := getattr(self._files, side):
                records = languages.filled(records, side, flag, overrides=not self._files.in_job)
        return records

    def judged(self, keeps_empty: bool = False) -> Iterator[tuple[Record, str]]:
        """Every segment, with why it is not to be learned from, or "". Counts them at the end.

        With `keeps_empty`, a table's empty translation counts as the engine's output.
        """
        counts: collections.Counter[str] = collections.Counter()
        needs_post_edit = not self._has_labels or labels.is_hter(self.label_name)
        needs_translation = bool(self._files.pre_edit) or self._files.is_bilingual
        has_translation = False
        for record in self.records():
            if self._is_export:
                reason = left_out.reason(record, needs_translation, needs_post_edit, keeps_empty)
            else:
                reason = NOT_EDITED if record.get("pe") == "" and not self._has_labels else ""
            has_translation = has_translation or "mt" in record
            counts[reason] += 1
            yield record, reason
        if needs_translation and not has_translation:
            raise self._no_translation()
        left_out.report(counts, self._name, needs_some=not self._files.in_job)

    @property
    def _has_labels(self) -> bool:
        return bool(self._files.labels or (self.columns and "labels" in self.columns.roles))

    def _no_translation(self) -> DataError:
        files = self._files
        return DataError(
            f"no segment of {files.pre_edit} has the id and source of one in {files.input}"
            if files.pre_edit
            else f"{files.input} holds final translations but no machine translation. Give "
            "the export from before editing as --pre_edit."
        )

    def read(self) -> Segments:
        """Every segment; for training, only those fit to learn from."""
        if not self._training:
            return self.segments(list(self.records()))
        records = [record for record, reason in self.judged() if not reason]
        if not records:
            raise left_out.NoSegmentsError(f"{self._name}: nothing to learn from")
        _check_groups(records)
        return self.segments(records)

    def segments(self, records: Sequence[Record]) -> Segments:
        """Some of this reader's records, as columns. All must have the same keys."""
        rows: Sequence[Any] = records
        wanted = [name for name in COLUMNS if not (self._training and name in TYPED.values())]
        found = {name: [row[name] for row in rows] for name in wanted if name in rows[0]}
        segments = Segments(**found, feature_names=self._feature_names)  # type: ignore[arg-type]
        if segments.labels is None:
            return segments
        name = labels.checked_name(self.label_name, segments.labels)
        return segments.replace(label_name=name, higher_is_better=labels.known_direction(name))


def _check_groups(records: Sequence[Record]) -> None:
    """A job named on its first row alone would leave its other rows in one nameless group."""
    blank = [record for record in records if record.get("groups") == ""]
    if 2 * len(blank) > len(records) > len(blank):
        raise DataError(
            f"{blank[0]['place']}: the group is empty, as on {len(blank):,} of {len(records):,} "
            "rows. Fill it in on every row, or leave --group_column out"
        )
    if blank:
        _log.warning("%s rows have no group, and count as one group.", f"{len(blank):,}")
