"""Paetzold and Specia 2016, "SimpleNets: Machine Translation Quality Estimation with
Resource-Light Neural Networks"."""

import dataclasses
import itertools
from typing import Any

from qe_tf.reproduction.experiments.runs import Fit, Run, Sample
from qe_tf.reproduction.papers import cuong_xu
from qe_tf.reproduction.papers.cells import Cell, Supplied, Table

WMT16, QATS = "wmt16-en-de", "qats2016"
METRICS = ("pearson", "mae", "rmse")
TABLE_1 = {
    "svr": (0.351, 13.53, 18.39),
    "simplenets_src": (0.320, 13.92, 18.23),
    "simplenets_tgt": (0.283, 14.35, 18.22),
}
NGRAM_CORRELATIONS = {"simplenets_src": 0.151, "simplenets_tgt": 0.127}
_INPUTS = {"simplenets_src": ("src",), "simplenets_tgt": ("mt",), "simplenets_union": ("src", "mt")}
_OWN_VECTORS = "word vectors trained on the training text"
# Of labse, minilm and xlmr, it had the best dev Pearson over both sides, after one epoch.
_PRETRAINED, _PRETRAINED_VECTORS = "labse", "word vectors from LaBSE"


def fit(model: str, supplied: Supplied, **changes: Any) -> Fit:
    """A model as the paper ran it. Any but a SimpleNet is a baseline on the 17 features."""
    if model not in _INPUTS:
        return cuong_xu.fit(model, WMT16)
    vectors = supplied.tgt_vectors if model == "simplenets_tgt" else supplied.src_vectors
    dataset = QATS if model == "simplenets_union" else WMT16
    settings = {"calibrate": False, "clip": False, "vectors": vectors, "embedding": _PRETRAINED}
    return Fit(model, dataset, inputs=_INPUTS[model]).having(**settings | changes)


def _stand_in(trained: Fit) -> str:
    """The paper's vectors were never released, so any others stand in for them."""
    if trained.model not in _INPUTS:
        return ""
    return "the user's word vectors" if trained.settings["vectors"] else _PRETRAINED_VECTORS


def simplenets(supplied: Supplied) -> Table:
    """Table 1's baseline and two SimpleNets, and the QATS 2016 entry."""
    cells = []
    for model, values in [*TABLE_1.items(), ("mean", (None,) * 3)]:
        run = Run(fit(model, supplied), Sample(WMT16))
        cells += [
            Cell(model, metric, value, run, metric, _stand_in(run.fit), reference=value is None)
            for metric, value in zip(METRICS, values, strict=True)
        ]
    union = Run(fit("simplenets_union", supplied), Sample(QATS))
    cells += [
        Cell("simplenets_union", f"qats-{metric}", value, union, metric, _stand_in(union.fit))
        for metric, value in (("accuracy", 47.62), ("pearson", 0.112))
    ]
    preface = [
        "Substitute: the paper's word vectors (7 billion words) were not released. Unless "
        "--src_vectors and --tgt_vectors are given, ours come from LaBSE's embeddings, "
        "which were also learned from billions of words."
    ]
    notes = [
        "svr is the task's baseline. The winner had Pearson 0.525, MAE 12.30 and RMSE 16.41.",
        "QATS 2016, overall aspect: the paper's value is that of the entry SimpleNets-RNN3. "
        "SimpleNets-RNN2 had 52.38% and 0.232, and the majority class 43.65%.",
    ]
    title = "Paetzold and Specia 2016, Table 1 (WMT16 en-de; errors × 100), and QATS 2016"
    return Table("simplenets", title, cells, preface, notes)


def search(supplied: Supplied, quick: bool) -> Table:
    """Section 5's architecture search. It scores the dev set only."""
    depths, widths = ((1, 3), (100, 200)) if quick else (range(1, 6), range(100, 501, 100))
    budget = {"train_rows": 3000, "epochs": 1} if quick else {}
    cells = []
    for layers, width, embedding in itertools.product(depths, widths, ("cbow", "skipgram")):
        for model in NGRAM_CORRELATIONS:
            own = dataclasses.replace(supplied, src_vectors="", tgt_vectors="")
            trained = fit(model, own, layers=layers, width=width, embedding=embedding, **budget)
            run = Run(trained, Sample(WMT16, "dev"))
            cells.append(
                Cell(f"{layers}x{width}_{embedding}", model, None, run, "pearson", _OWN_VECTORS)
            )
    preface = [f"Substitute: {_OWN_VECTORS}, since the search compares ways to train them."]
    if quick:
        preface.append("Quick mode: 8 of the 50 architectures, one epoch on 3,000 sentences.")
    notes = ["Rows are layers x units. The paper chose 3x200_cbow for both sides."]
    return Table("search", "SimpleNets architecture search: dev Pearson", cells, preface, notes)
