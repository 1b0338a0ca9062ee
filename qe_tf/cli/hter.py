"""`hter`: one line a segment."""

import math
from collections.abc import Sequence

from qe_tf.cli import file_flags, output
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.inputs import post_edits


def main(arguments: Sequence[str]) -> None:
    flags = Flags()
    flags.add_job("input")
    flags.add_files(["mt", "pe", *file_flags.LAYOUT, "pe_column", "pre_edit"])
    flags.add(
        "out", "", "The file to write. A segment of --input that is left out is an empty line."
    )
    flags.parse(arguments)
    if not (flags.input or (flags.mt and flags.pe)):
        raise SettingError("give --mt and --pe, or --input")
    with flags.job() as job, output.text(flags.out, job.paths, one_column=True) as out:
        for _, rates in job.each(post_edits.hter_blocks):
            out.writelines("\n" if math.isnan(rate) else f"{rate:.6f}\n" for rate in rates.tolist())
