"""The learning curve of `--encoder=general`: python -m benchmarks.adaptation --trials=FOLDER

The folder holds MTPEdocs as `mtpedocs-*.csv`, with the columns job, source, mt and pe.
"""

from pathlib import Path

import numpy as np
from absl import app, flags

import qe_tf
from qe_tf.core import backend
from qe_tf.data import splits
from qe_tf.data.selection import TrainingData
from qe_tf.encoders import cache
from qe_tf.metrics import sentence
from qe_tf.outputs.grid import Grid

_TRIALS = flags.DEFINE_string("trials", "", "The folder of MTPEdocs. Without it, only WMT19.")
_ROWS = flags.DEFINE_list("rows", "50,100,200,500,2000,7000", "Training rows from WMT19.")
_ENCODERS = flags.DEFINE_list("encoders", "none,general", "What `stack` is trained with.")
_SPLIT = flags.DEFINE_enum("split", "test", ["dev", "test"], "Which of WMT19's sets is scored.")
_FOLDS = 3
# A dev set spares the refits that calibrate the intervals. One so small moves no score.
_DEV_ROWS = 30


def _by_document(path):
    """Each third of the documents to test on, with the rest to learn from."""
    job = TrainingData(qe_tf.read(path, training=True), None).labelled(None).train
    document = np.unique(job.groups, return_inverse=True)[1]
    fold = document * _FOLDS // (document.max() + 1)
    return [(job.take(fold != held), job.take(fold == held)) for held in range(_FOLDS)]


def _curve(name, folds, sizes):
    """The table's rows for a data set. A size of 0 is all the training rows."""

    def pearson(estimator, test):
        return sentence.pearson(test.gold, estimator.predict(test, meaning=False).score)

    def trained(train, test, rows, encoder):
        sample = train.take(splits.sample(len(train), rows, seed=0))
        return qe_tf.train(sample, dev=test.take(slice(_DEV_ROWS)), encoder=encoder)

    ready_made = np.mean([pearson(qe_tf.load(), test) for _, test in folds])
    for rows in sizes:
        scores = [
            np.mean([pearson(trained(train, test, rows, encoder), test) for train, test in folds])
            for encoder in ("" if name == "none" else name for name in _ENCODERS.value)
        ]
        size = rows or round(np.mean([len(train) for train, _ in folds]))
        yield [name, f"{size:,}", *(f"{score:.3f}" for score in (ready_made, *scores))]


def main(_):
    backend.configure_process()
    wmt19, sizes, rows = qe_tf.load_dataset("wmt19-en-de"), [*map(int, _ROWS.value)], []
    with cache.scope(keep=True):
        for path in sorted(Path(_TRIALS.value).glob("mtpedocs-*.csv")) if _TRIALS.value else ():
            folds = _by_document(path)
            fewer = [size for size in sizes if 2 * size < len(folds[0][0])]
            rows += _curve(path.stem, folds, [*fewer, 0])
        test = getattr(wmt19, _SPLIT.value)
        rows += _curve("wmt19-en-de", [(wmt19.train.take(slice(max(sizes))), test)], sizes)
    header = ["data", "training rows", "ready-made", *(f"encoder {e}" for e in _ENCODERS.value)]
    print(Grid("", header, rows, notes=["Pearson with HTER."]).markdown())


if __name__ == "__main__":
    app.run(main)
