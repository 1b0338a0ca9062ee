"""`predict`: score segments with a saved model or the ready-made one, a block at a time."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from qe_tf.cli import file_flags, model_flags, output
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.prediction import Prediction
from qe_tf.core.segments import Segments
from qe_tf.data.selection import catalogue_split
from qe_tf.estimator import Estimator
from qe_tf.inputs.jobs import Job
from qe_tf.outputs import formats
from qe_tf.outputs.copies import folder
from qe_tf.outputs.decisions import DecisionCount

_log = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    flags = _flags()
    flags.parse(arguments)
    options = model_flags.options(flags)
    with flags.job() as job:
        if bool(job.files) == bool(flags.dataset):
            raise SettingError("give --input, --src and --mt, --features or --dataset")
        write = _write_copies if folder.is_meant(flags.out, flags.format, job) else _write
        write(job, flags, options)


def _write_copies(job: Job, flags: Flags, options: dict[str, Any]) -> None:
    folder.check(Path(flags.out), job)
    folder.write(_scored(model_flags.estimator(flags), job, flags, options), job, Path(flags.out))


def _write(job: Job, flags: Flags, options: dict[str, Any]) -> None:
    out = Path(flags.out)
    writer = formats.Writer(
        flags.format, out.suffix.lower(), job, flags.coverage, flags.method, flags.language_pair
    )
    if writer.format == "copy" and job.takes_from(out):
        raise SettingError(
            f"{out} would be taken for a file of the job next time; put it elsewhere"
        )
    with output.draft(flags.out, job.paths) as path:
        estimator = model_flags.estimator(flags)
        writer.write(
            _scored(estimator, job, flags, options), estimator, Path(flags.model_dir), path
        )


def _flags() -> Flags:
    flags = Flags()
    model_flags.add_folder(flags)
    flags.add_job("input")
    flags.add("out", "", "A file, whose extension chooses the format, or a folder for copies.")
    model_flags.add_options(flags)
    flags.add_choice(
        "format",
        formats.FORMATS,
        "`copy` is --input with new columns or notes; `html` the review page; `summary` the words, "
        "work and warnings by file, as JSON; `jsonl` adds suspect words; `wmt` is a submission.",
    )
    flags.section("Other inputs, and how to read them")
    flags.add_files([*file_flags.SCORING, "features"])
    flags.add("dataset", "", "Score a catalogue data set instead.")
    flags.add_choice("split", ["test", "dev", "train"], "Which part of it.")
    model_flags.add_details(flags)
    flags.section("WMT submissions")
    flags.add("method", "qe-tf", "The system's name.")
    flags.add("language_pair", "", "The pair in a WMT20 or WMT21 submission, such as en-de.")
    return flags


def _scored(
    estimator: Estimator, job: Job, flags: Flags, options: dict[str, Any]
) -> Iterator[tuple[Segments, Prediction]]:
    count = None if flags.max_hter is None else DecisionCount()
    blocks: Iterable[Segments] = job.stream(estimator.readable_inputs)
    if flags.dataset:
        split = catalogue_split(flags.dataset, flags.split)
        blocks = [split.replace(files=[flags.dataset] * len(split))]
    last_file = None
    for segments in blocks:
        try:
            prediction = estimator.predict(segments, **options)
        except DataError as error:
            raise DataError(f"scoring {segments.first_file}: {error}") from error
        if segments.first_file != last_file and (warning := estimator.file_warning(segments)):
            _log.warning("%s: %s", segments.first_file, warning)
        last_file = segments.first_file
        if count:
            count.add(prediction)
        yield segments, prediction
    if not estimator.has_scale:
        _log.info(
            "These scores are for ranking: the ready-made model has not seen your engine, so they "
            "are not HTER. For intervals and skips, train with --encoder=general."
        )
    elif not estimator.calibrators:
        _log.warning("No intervals: this model was trained without calibration.")
    if count:
        _log.info("%s", count.text())
