"""The audit as one Markdown page, which leaves the cell-by-cell tables to the HTML report."""

from collections.abc import Iterable, Iterator

from qe_tf.reproduction.audit.findings import Audit
from qe_tf.reproduction.reports.audit import answer, claim_entries, grids, wording


def page(audit: Audit, figure_file: str = "") -> str:
    """The page. `figure_file` names Table 1's figure, if there is one beside it."""
    return "\n\n".join(block.strip() for block in _blocks(audit, figure_file) if block) + "\n"


def _bullets(lines: Iterable[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _blocks(audit: Audit, figure_file: str) -> Iterator[str]:
    yield "# Reproducibility audit"
    for part in answer.parts(audit):
        yield f"**{part.lead}** {part.text}"
        yield _bullets(part.points)
    if audit.missing:
        yield "## Still to run"
        yield _bullets(f"`{each.command}` {wording.gain(each)}." for each in audit.missing)
    yield "## Terms and method"
    yield _bullets(f"**{term}.** {meaning}" for term, meaning in wording.GLOSSARY.items())
    yield from wording.METHOD

    yield "## Cells"
    if figure_file:
        yield f"![Table 1: our RMSE with intervals, beside the paper's]({figure_file})"
    tables = grids.misses(audit), grids.reruns(audit), grids.columns(audit)
    yield from (grid.markdown() for grid in tables if grid.rows)

    yield "## Claims"
    for verdict, entries in claim_entries.by_verdict(audit.claims).items():
        yield f"### {verdict.capitalize()} ({len(entries)})"
        yield wording.VERDICTS[verdict]
        for entry in entries:
            yield f"**{entry.text}** ({entry.source})"
            yield _bullets(f"{label}: {'; '.join(lines)}" for label, lines in entry.details.items())

    yield "## Anomalies"
    for anomaly in audit.anomalies:
        inferred = f" Inferred: {anomaly.inferred}" if anomaly.inferred else ""
        label = wording.BORNE_OUT[anomaly.holds]
        yield f"{label}: **{anomaly.title}.** {anomaly.measured}{inferred}"

    if audit.error_bars:
        yield "## Beyond the papers"
        yield grids.error_bars(audit).markdown()
    yield "## Provenance"
    yield (
        "`./run_all.sh audit` writes this page from stored runs, beside an HTML report with every "
        "cell and figure."
    )
    yield wording.machines(audit.provenance)
    yield grids.departures(audit.provenance).markdown()
