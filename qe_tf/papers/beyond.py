"""Our own model beside the papers' best and the published systems. Not part of the reproduction."""

from qe_tf.experiments.runs import Fit, Run, Sample
from qe_tf.papers.cells import Cell, Supplied, Table

_TEXT = ("src", "mt")
# Each test set's metric, and the inputs that it has.
_SETS = {
    "wmt16-en-de": ("pearson", (*_TEXT, "features")),
    "wmt17-en-de": ("rmse", (*_TEXT, "features")),
    "wmt17-de-en": ("rmse", ("mt", "features")),
    "mlqe-pe-en-de": ("pearson", _TEXT),
    "mlqe-pe-ro-en": ("pearson", _TEXT),
    "mlqe-pe-et-en": ("pearson", _TEXT),
}
PUBLISHED = {
    "best in the two papers": {"wmt16-en-de": 0.320, "wmt17-en-de": 17.35, "wmt17-de-en": 16.37},
    "WMT16 winner": {"wmt16-en-de": 0.525},
    "Martins et al. 2017": {"wmt16-en-de": 0.656},
    "Bilingual Expert (reads de-en's source)": {"wmt17-en-de": 14.41, "wmt17-de-en": 13.94},
}


def table(_: Supplied) -> Table:
    cells = []
    for dataset, (metric, inputs) in _SETS.items():
        fit = Fit("stack", dataset, inputs=inputs)
        cells.append(Cell("stack", dataset, None, Run(fit, Sample(dataset)), metric))
    return Table("beyond", "Beyond the papers: Pearson, or RMSE × 100 on WMT17", cells)
