"""`predict`: score segments with a saved model or the ready-made one, a block at a time."""

from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from qe_tf.cli import file_flags, model_flags, output
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.core.segments import Segments
from qe_tf.data.selection import catalogue_split
from qe_tf.estimator import Estimator
from qe_tf.inputs.jobs import Job
from qe_tf.outputs import formats, scoring
from qe_tf.outputs.copies import folder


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
    estimator = model_flags.estimator(flags)
    blocks = scoring.scored(estimator, _blocks(estimator, job, flags), **options)
    folder.write(blocks, job, Path(flags.out))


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
        blocks = scoring.scored(estimator, _blocks(estimator, job, flags), **options)
        writer.write(blocks, estimator, Path(flags.model_dir), path)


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


def _blocks(estimator: Estimator, job: Job, flags: Flags) -> Iterable[Segments]:
    if not flags.dataset:
        return job.stream(estimator.readable_inputs)
    split = catalogue_split(flags.dataset, flags.split)
    return [split.replace(files=[flags.dataset] * len(split))]
