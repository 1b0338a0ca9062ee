"""Our own model beside the papers' best and the published systems. Not part of the reproduction."""

from typing import NamedTuple

from qe_tf.data import catalogue
from qe_tf.reproduction.experiments.runs import Fit, Run, Sample
from qe_tf.reproduction.papers.cells import Cell, Supplied, Table

_TEXT = ("src", "mt")
_WMT_METRICS = {"wmt16-en-de": "pearson", "wmt17-en-de": "rmse", "wmt17-de-en": "rmse"}
MLQE_PE = tuple(f"mlqe-pe-{pair}" for pair in catalogue.MLQE_PAIRS)
_WITH_XLMR = (*_WMT_METRICS, "mlqe-pe-ro-en")


class Published(NamedTuple):
    """Another system: what it is, and its figure on each test set in that column's metric."""

    description: str
    scores: dict[str, float]


def _on_mlqe_pe(*pearsons: float) -> dict[str, float]:
    return dict(zip(MLQE_PE, pearsons, strict=True))


PUBLISHED = {
    "the two papers": Published(
        "the best of the models that this project reproduces",
        {"wmt16-en-de": 0.320, "wmt17-en-de": 17.35, "wmt17-de-en": 16.37},
    ),
    "YSDA": Published("the winner of the WMT16 task", {"wmt16-en-de": 0.525}),
    "Martins et al. 2017": Published(
        "a word tagger stacked with automatic post-editing", {"wmt16-en-de": 0.656}
    ),
    "Bilingual Expert": Published(
        "a single model, pretrained on parallel text; ensembles scored higher on WMT17",
        {"wmt17-en-de": 14.41, "wmt17-de-en": 13.94},
    ),
    "TransQuest": Published(
        "XLM-R base, fully fine-tuned on each pair, as the ConRegQE paper reports it",
        _on_mlqe_pe(0.475, 0.336, 0.831, 0.639, 0.537, 0.598, 0.398),
    ),
    "ConRegQE": Published(
        "XLM-R base, fully fine-tuned on each pair",
        _on_mlqe_pe(0.507, 0.372, 0.836, 0.671, 0.556, 0.623, 0.459),
    ),
}


def table(_: Supplied) -> Table:
    """The default model on each test set, without an encoder and with one."""
    cells = []
    for dataset in (*_WMT_METRICS, *MLQE_PE):
        plain = Fit("stack", dataset, inputs=_TEXT if dataset in MLQE_PE else (*_TEXT, "features"))
        fits = {"stack_plain": plain}
        if dataset in _WITH_XLMR:
            fits["stack_xlmr"] = plain.having(encoder="xlmr")
        fits["stack_xlmr_large"] = plain.having(encoder="xlmr-large")
        cells += _column(dataset, fits, _WMT_METRICS.get(dataset, "pearson"))
    title = "Beyond the papers: Pearson, or RMSE × 100 on WMT17"
    return Table("beyond", title, cells)


def _column(test: str, fits: dict[str, Fit], metric: str) -> list[Cell]:
    return [Cell(row, test, None, Run(fit, Sample(test)), metric) for row, fit in fits.items()]
