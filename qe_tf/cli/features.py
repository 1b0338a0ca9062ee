"""`features`: the 17 baseline features, in QuEst++'s layout."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from qe_tf.cli import corpus_flags, file_flags, output
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.features import baseline


def main(arguments: Sequence[str]) -> None:
    flags = Flags()
    flags.add_job("input")
    flags.add_files([*file_flags.SCORING, "pe"])
    corpus_flags.add(flags)
    flags.add("header", False, "Begin with the features' names.")
    flags.add("out", "", "The file to write.")
    flags.add_seed()
    flags.parse(arguments)
    with flags.job() as job:
        segments = job.read(training=False) if job.files else None
    if segments is None or segments.inputs != ("src", "mt"):
        raise SettingError("give --src and --mt, or an --input that has both")
    corpus = [Path(name) for name in (flags.corpus_src, flags.corpus_tgt) if name]
    with output.text(flags.out, [*job.paths, *corpus]) as out:
        parallel = baseline.parallel_text(corpus_flags.read(flags) or segments)
        features = baseline.out_of_fold(segments, parallel, flags.seed)
        np.savetxt(
            out,
            features,
            "%.8g",
            "\t",
            header="\t".join(baseline.NAMES) * flags.header,
            comments="",
        )
