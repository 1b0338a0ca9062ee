"""A copy of each of a job's files, under its own name in another folder."""

import contextlib
import filecmp
import itertools
import logging
import shutil
from pathlib import Path

from qe_tf.core import files
from qe_tf.core.errors import SettingError
from qe_tf.inputs.folders import COPIES_MARK
from qe_tf.inputs.jobs import Job
from qe_tf.outputs import copies, destination, predictions

_log = logging.getLogger(__name__)


def is_meant(out: str, requested: str, job: Job) -> bool:
    """Whether `--out` and `--format` ask for a folder of copies."""
    if requested not in ("auto", "copy") or not any(each.input for each in job.files.values()):
        return False
    path = Path(out)
    if out.endswith("/") or (out and path.is_dir()):
        return True
    is_file = out in ("", "-") or path.exists() or destination.names_a_format(path.suffix)
    return job.is_several and not is_file


def check(folder: Path, job: Job) -> None:
    """Raises SettingError if copies in this folder would replace or mix with the job's files."""
    home = folder.resolve()
    inputs = {path.resolve() for path in job.paths}
    mixes = job.takes_from(folder) and any(path.is_relative_to(home) for path in inputs)
    if mixes or any((home / name).resolve() in inputs for name in job.files):
        raise SettingError(f"{folder} holds files of the job; name another folder for the copies")


def write(blocks: predictions.Blocks, job: Job, folder: Path) -> None:
    """Writes every copy, or none. A file without segments is copied as it is.

    Raises:
        QEError: If the folder holds a different file under a copy's name. The user did not name
            that file, and it may be a copy that someone has worked in since.
    """
    scored = itertools.groupby(blocks, lambda block: block[0].first_file)
    next_name, next_blocks = next(scored)
    with contextlib.ExitStack() as drafts:
        if job.takes_from(folder):
            mark = drafts.enter_context(files.atomic(folder / COPIES_MARK))
            mark.write_text("qe-tf passes over this folder when it reads the one around it.\n")
        for name, source in job.files.items():
            target = folder / name
            draft = drafts.enter_context(destination.draft(target, source.paths))
            if name == next_name:
                copies.write(source, next_blocks, target.suffix.lower(), draft)
                next_name, next_blocks = next(scored, ("", iter(())))
            else:
                shutil.copyfile(source.input, draft)
            if target.exists() and not filecmp.cmp(target, draft, shallow=False):
                raise SettingError(
                    f"{target} exists, and may hold someone's work, so nothing is written; name "
                    "a new folder, or remove the earlier files"
                )
    _log.info("Copies written to %s: %s.", folder, f"{len(job.files):,}")
