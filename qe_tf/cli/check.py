"""`check`: the rule checks alone, with no model."""

import collections
import logging
from collections.abc import Iterator, Sequence

from qe_tf.checks import rules
from qe_tf.checks.protocol import Findings
from qe_tf.cli import file_flags, glossary_flags, output
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import DataError, SettingError
from qe_tf.core.findings import warning_text
from qe_tf.core.segments import Segments
from qe_tf.inputs.jobs import Job
from qe_tf.outputs import findings

_log = logging.getLogger(__name__)


def main(arguments: Sequence[str]) -> None:
    flags = Flags()
    flags.add_job("input")
    flags.add_files(file_flags.SCORING)
    glossary_flags.add(flags)
    flags.add("out", "", "The tab-separated file to write.")
    flags.parse(arguments)
    if not (flags.input or flags.mt):
        raise SettingError("give --input, or --src and --mt")
    warnings: collections.Counter[str] = collections.Counter()
    with flags.job() as job, output.text(flags.out, job.paths) as out:
        findings.write_tsv(_blocks(job, flags, warnings), out)
    _log.info("%s", _summary(warnings))


def _blocks(
    job: Job, flags: Flags, warnings: collections.Counter[str]
) -> Iterator[tuple[Segments, Findings]]:
    """Checks the files, and counts the segments by their `warning`."""
    glossary = glossary_flags.read(flags)
    for segments in job.stream(use=("src", "mt")):
        if segments.src is None:
            raise DataError(
                f"{segments.first_file} has no source to check against; give --src or --src_column"
            )
        found = rules.check(segments, glossary)
        warnings.update(map(warning_text, found))
        yield segments if job.is_several else segments.replace(files=None), found


def _summary(warnings: collections.Counter[str]) -> str:
    """One line: how many segments were warned, and by which checks."""
    checks = collections.Counter(name for cell in warnings.elements() for name in cell.split(";"))
    clean, locked = checks.pop("", 0), checks.pop("locked", 0)
    checked = warnings.total() - locked
    kinds = ", ".join(f"{name} {count:,}" for name, count in checks.most_common())
    summary = f"Warned on {checked - clean:,} of {checked:,} segments"
    summary += f" ({kinds})." if kinds else "."
    return f"{summary} Locked and not checked: {locked:,}." if locked else summary
