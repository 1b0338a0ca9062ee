"""Accuracy of the ready-made model and its meaning check: python -m benchmarks.general --trials=DIR

Warnings are counted as `predict` gives them, rule checks included.
"""

import collections
from pathlib import Path

import numpy as np
import pandas as pd
from absl import app, flags
from scipy import stats

import qe_tf
from qe_tf.core import backend
from qe_tf.data import catalogue, labelling
from qe_tf.encoders import cache
from qe_tf.metrics import words
from qe_tf.models.general.building import corpus

_TRIALS = flags.DEFINE_string("trials", None, "The folder of the trial sets, if there is one.")
_SPLIT = flags.DEFINE_enum("split", "dev", ["dev", "test"], "Which part of MLQE-PE to score.")
_PARTS = flags.DEFINE_list("parts", "editing,errors,languages,critical", "Which tables to make.")


def trial(name):
    return pd.read_csv(Path(_TRIALS.value) / f"{name}.csv", keep_default_na=False)


def post_edited_sets():
    for pair in catalogue.MLQE_PAIRS:
        seen = "" if pair in corpus.POST_EDITED_PAIRS else ", unseen"
        yield f"mlqe-pe-{pair}{seen}", getattr(qe_tf.load_dataset(f"mlqe-pe-{pair}"), _SPLIT.value)
    for name in ("mtpedocs-jaen-deepl", "mtpedocs-jaen-google") if _TRIALS.value else ():
        rows = trial(name)
        segments = qe_tf.Segments(list(rows.source), list(rows.mt), pe=list(rows.pe))
        yield f"{name}, unseen", labelling.labelled(segments, None)


def editing(model):
    print("| Post-edits | Pearson | Spearman |\n|---|---|---|")
    for name, segments in post_edited_sets():
        pair = model.predict(segments, meaning=False).score, segments.gold
        print(f"| {name} | {stats.pearsonr(*pair)[0]:.3f} | {stats.spearmanr(*pair)[0]:.3f} |")


def warned(warnings):
    """Two cells: the share with any warning, and with `meaning`."""
    fired = [(bool(warning), "meaning" in warning) for warning in warnings]
    return " | ".join(f"{share:.1%}" for share in np.mean(fired, axis=0))


def errors(model):
    print("| Trial set | Kind | Rows | Any warning | `meaning` |\n|---|---|---|---|---|")
    for name in ("demetr", "severe-ende", "human-ende", "human-enja") if _TRIALS.value else ():
        rows = trial(name)
        warnings = model.predict(qe_tf.read(Path(_TRIALS.value) / f"{name}.csv")).warning
        by_kind = collections.defaultdict(list)
        for kind, warning in zip(rows.get("kind", ["correct"] * len(rows)), warnings, strict=True):
            for group in {kind, "correct" if kind == "correct" else "all errors"}:
                by_kind[group].append(warning)
        if "language" in rows:
            for language, own in rows[rows.kind != "correct"].groupby("language"):
                by_kind[f"errors from {language}"] = [warnings[row] for row in own.index]
        for kind, own in sorted(by_kind.items()):
            print(f"| {name} | {kind} | {len(own)} | {warned(own)} |")


def languages(model):
    print("| NTREX's held-out lines, English to | Any warning | `meaning` |\n|---|---|---|")
    parallel = corpus.Corpus.load(held_out=True).parallel
    english = parallel.pop("en")
    for language, lines in parallel.items():
        warnings = model.predict(qe_tf.Segments(english, lines)).warning
        print(f"| {language} | {warned(warnings)} |")


def critical(model):
    """Each pair's threshold comes from the part of its training set that the model never saw."""
    print("| WMT21 critical errors, dev | Threshold | MCC | MCC at 0.5 |\n|---|---|---|---|")
    for pair, held in corpus.critical_errors(held_out=True).items():
        threshold = words.best_threshold(held.gold > 0, model.predict(held).meaning)
        dev = qe_tf.load_dataset(f"wmt21-critical-{pair}").dev
        meaning = model.predict(dev).meaning
        best, default = (words.mcc(dev.gold > 0, meaning, cut) for cut in (threshold, 0.5))
        print(f"| {pair} | {threshold:.2f} | {best:.3f} | {default:.3f} |")


def main(_):
    backend.configure_process()
    model = qe_tf.load()
    tables = {table.__name__: table for table in (editing, errors, languages, critical)}
    with cache.scope(keep=True):
        for part in _PARTS.value:
            tables[part](model)
            print(flush=True)


if __name__ == "__main__":
    app.run(main)
