"""The files that `audit` writes."""

import json

from qe_tf.reproduction.audit.findings import Audit
from qe_tf.reproduction.reports import figures, latex
from qe_tf.reproduction.reports.audit import grids, markdown, page

_FIGURE = "audit.svg"


def contents(audit: Audit) -> dict[str, str]:
    """Each file's text, by its path in the results folder."""
    svg = figures.table1(audit)
    texts = {
        "audit.json": json.dumps(audit.as_json(), indent=1, allow_nan=False),
        "audit.html": page.html(audit),
        "audit.md": markdown.page(audit, _FIGURE if svg else ""),
    }
    if svg:
        texts[_FIGURE] = svg
    tables = {name: grids.cells_in_full(audit, name) for name in audit.tables} | {
        "reruns": grids.reruns(audit),
        "columns": grids.columns(audit),
        "claims": grids.claims(audit),
        "error_bars": grids.error_bars(audit),
        "departures": grids.departures(audit.provenance),
        "data": grids.data(audit.provenance),
        "runs": grids.runs(audit.provenance),
    }
    for name, grid in tables.items():
        forms = {"md": grid.markdown(), "csv": grid.csv(), "tex": grid.latex()}
        texts |= {f"tables/{name}.{suffix}": text for suffix, text in forms.items()}
    for name, table in audit.tables.items():  # These take the paper's own shape.
        summaries = [cell.result.summary() for cell in audit.cells if cell.table == name]
        texts[f"tables/{name}.tex"] = latex.document(table, summaries)
    return texts
