"""The learning curve of `--encoder=general`: python -m benchmarks.adaptation --trials=DIR

The folder holds MTPEdocs as `mtpedocs-*.csv`, with the columns job, source, mt and pe.
"""

from pathlib import Path

import numpy as np
from absl import app, flags, logging

import qe_tf
from qe_tf.core import backend
from qe_tf.data import labelling, splits
from qe_tf.encoders import cache
from qe_tf.metrics import sentence
from qe_tf.outputs.grid import Grid

_UNTRAINED, _PLAIN = "ready-made", "plain"
_TRIALS = flags.DEFINE_string("trials", None, "The folder of MTPEdocs, if there is one.")
_ROWS = flags.DEFINE_list("rows", "50,200,500,2000,7000", "Training rows from WMT19, up to 7,000.")
_MODELS = flags.DEFINE_list(
    "models", [_UNTRAINED, _PLAIN, "general"], "The first two, or encoders for `stack`."
)
_SPLIT = flags.DEFINE_enum("split", "dev", ["dev", "test"], "Which part of WMT19 to score.")
_FOLDS, _MTPEDOCS_ROWS = 3, (50, 200, 0)
_WMT19_ROWS = 7000  # Smaller sets are samples of these.
# With so few rows, much depends on which are drawn.
_FEWEST_ROWS, _DRAWS = 50, 3
# A dev set spares the refits that calibrate the intervals. One so small moves no score.
_DEV_ROWS = 30


def _by_document(path):
    """Each third of the documents to test on, with the rest to learn from."""
    job = labelling.labelled(qe_tf.read(path, training=True, group_column="job"), None)
    document = np.unique(job.groups, return_inverse=True)[1]
    fold = document * _FOLDS // (document.max() + 1)
    return [(job.take(fold != held), job.take(fold == held)) for held in range(_FOLDS)]


def _pearson(model, rows, seed, train, test):
    if model == _UNTRAINED:
        estimator = qe_tf.load()
    else:
        sample = train.take(splits.sample(len(train), rows, seed))
        encoder = "" if model == _PLAIN else model
        estimator = qe_tf.train(sample, dev=test.take(slice(_DEV_ROWS)), encoder=encoder)
    # A model that found nothing to learn gives one score to all.
    return np.nan_to_num(sentence.pearson(test.gold, estimator.predict(test).score))


def _curve(name, folds, sizes):
    """The table's rows for a data set. A size of 0 is all the training rows."""
    scores = {}
    for rows in sizes:
        for model in _MODELS.value:
            if model != _UNTRAINED or model not in scores:
                draws = range(_DRAWS if rows == _FEWEST_ROWS and model != _UNTRAINED else 1)
                scores[model] = np.mean(
                    [_pearson(model, rows, seed, *fold) for seed in draws for fold in folds]
                )
        size = rows or round(np.mean([len(train) for train, _ in folds]))
        row = [name, f"{size:,}", *(f"{score:.3f}" for score in scores.values())]
        logging.info("%s", row)
        yield row


def main(_):
    backend.configure_process()
    wmt19, sizes, rows = qe_tf.load_dataset("wmt19-en-de"), [*map(int, _ROWS.value)], []
    with cache.scope(keep=True):
        for path in sorted(Path(_TRIALS.value).glob("mtpedocs-*.csv")) if _TRIALS.value else ():
            rows += _curve(path.stem, _by_document(path), _MTPEDOCS_ROWS)
        train, test = wmt19.train.take(slice(_WMT19_ROWS)), getattr(wmt19, _SPLIT.value)
        rows += _curve("wmt19-en-de", [(train, test)], sizes)
    header = ["data", "training rows", *_MODELS.value]
    print(Grid("", header, rows, notes=["Pearson with HTER."]).markdown())


if __name__ == "__main__":
    app.run(main)
