"""A copy of the user's file with the predictions added, in its own format or in another."""

import itertools
from pathlib import Path

from qe_tf.core.errors import SettingError
from qe_tf.inputs import bilingual
from qe_tf.inputs.jobs import Job
from qe_tf.inputs.reading import Files
from qe_tf.inputs.tables import JSON_LINES, WORKBOOKS, Table
from qe_tf.outputs import predictions
from qe_tf.outputs.copies import additions, delimited, json_lines

# The extensions that ask for a copy by themselves.
TABLE_SUFFIXES = (".csv", *WORKBOOKS, ".jsonl", ".ndjson")


def check_one_file(job: Job, suffix: str) -> None:
    """Raises SettingError unless the job can be copied into one file with this extension."""
    if job.is_several and suffix not in (*TABLE_SUFFIXES, ".tsv"):
        raise SettingError("copies of several files go to a folder; give --out=FOLDER")
    if suffix in bilingual.SUFFIXES and not (job.only_file and job.only_file.is_bilingual):
        raise SettingError(
            f"a {suffix} file is a copy of an XLIFF or TMX --input, which is not given"
        )


def write(files: Files | None, blocks: predictions.Blocks, suffix: str, path: Path) -> None:
    """Writes a copy of the file that was scored or, if it was not one file, a new table.

    Args:
        files: What was scored.
        blocks: Its segments and their predictions.
        suffix: The extension that names the format. For any other, it is the file's own.
        path: The file to write.
    """
    if files and files.is_bilingual and suffix not in (*TABLE_SUFFIXES, ".tsv"):
        from qe_tf.outputs import bilingual_copy

        bilingual_copy.write(files, predictions.rows(blocks), path)
    elif files and files.input and not files.is_bilingual:
        write_table(files.table(), predictions.rows(blocks), suffix, path)
    else:
        write_segments(blocks, suffix, path)


def write_segments(blocks: predictions.Blocks, suffix: str, path: Path) -> None:
    """Writes the segments' files, ids, text and predictions, for input that was not one table."""
    blocks = iter(blocks)
    first = next(blocks)
    for_text, for_scores = itertools.tee(itertools.chain([first], blocks))
    names = {"files": "file", "ids": "id", "src": "source", "mt": "mt"}
    # Of several files, a later one may have the source that the first lacks.
    present = {*first[0].columns(), *(["src"] if first[0].files else [])}
    names = {role: name for role, name in names.items() if role in present}
    cells = (
        [column[row] if (column := getattr(segments, role)) else "" for role in names]
        for segments, _ in for_text
        for row in range(len(segments))
    )
    numbered = ((n, [str(n), *row]) for n, row in enumerate(cells, 1))
    table = Table(Path(), ["row", *names.values()], 0, numbered)
    _convert(additions.add(table, predictions.rows(for_scores)), suffix, path)


def write_table(table: Table, rows: additions.Predictions, suffix: str, path: Path) -> None:
    """Writes a table with our columns, which replace any that an earlier copy got.

    Args:
        table: The user's table, not yet read.
        rows: The output columns of each of its segments, by name.
        suffix: The extension that names the format. For any other, it is the table's own.
        path: The file to write.
    """
    copy = additions.add(table, rows)
    if not _is_own_format(table, suffix):
        _convert(copy, suffix, path)
    elif table.sheet:
        from qe_tf.outputs.copies import workbook

        workbook.extend(copy, path)
    elif table.path.suffix.lower() in JSON_LINES:
        json_lines.extend(copy, path)
    else:
        delimited.extend(copy, path)


def _is_own_format(table: Table, suffix: str) -> bool:
    source = table.path.suffix.lower()
    if suffix == source or suffix not in (".csv", ".tsv", *WORKBOOKS, *JSON_LINES):
        return True
    if suffix in WORKBOOKS and source in WORKBOOKS:
        # Excel will not open a workbook whose content and extension disagree.
        raise SettingError(f"a copy of {table.path} must end in {source} too")
    if source in (*WORKBOOKS, *JSON_LINES):
        return source in JSON_LINES and suffix in JSON_LINES
    return suffix == (".tsv" if table.separator == "\t" else ".csv")


def _convert(copy: additions.Copy, suffix: str, path: Path) -> None:
    if suffix == ".xlsm":
        raise SettingError("a new workbook has no macros, so its name must end in .xlsx")
    if suffix == ".xlsx":
        from qe_tf.outputs.copies import new_workbook

        new_workbook.write(copy, path)
    elif suffix in JSON_LINES:
        json_lines.write(copy, path)
    else:
        delimited.write(copy, "\t" if suffix == ".tsv" else ",", path)
