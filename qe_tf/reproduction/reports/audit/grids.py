"""The audit's tables of text."""

import collections
from collections.abc import Sequence

from qe_tf.outputs.grid import Grid, figure
from qe_tf.reproduction.audit.cells import CellFinding, RerunState
from qe_tf.reproduction.audit.findings import Audit
from qe_tf.reproduction.audit.provenance import Provenance
from qe_tf.reproduction.papers.departures import SHORTCUT_NOTES
from qe_tf.reproduction.papers.results import Result, Status


def _ours(result: Result) -> str:
    """The mean over seeds, with their standard deviation if there are several."""
    if result.problem:
        return "–"
    metric, values = result.cell.metric, result.by_seed()
    spread = f" ± {figure(values.std(ddof=1), metric)}" if len(values) > 1 else ""
    return figure(result.summary()["measured"], metric) + spread


def _cell_row(finding: CellFinding) -> list[str]:
    result, cell = finding.result, finding.result.cell
    return [
        cell.model,
        cell.column,
        figure(cell.reported, cell.metric),
        _ours(result),
        result.status,
    ]


def misses(audit: Audit) -> Grid:
    """The cells that came out better or worse than the paper's, with what is known of why."""
    rows = [
        [finding.table, *_cell_row(finding), finding.standing, finding.note]
        for finding in audit.cells
        if finding.standing
    ]
    header = ["table", "model", "column", "paper", "ours", "status", "standing", "note"]
    notes = [
        "± is the standard deviation over seeds. The standing says what a literal rerun showed: "
        "confirmed misses the same way, reversed misses the other way, due to shortcuts does not "
        "miss, and hidden by shortcuts misses only then. The others have had no rerun."
    ]
    return Grid("Cells that missed", header, rows, notes=notes)


def reruns(audit: Audit) -> Grid:
    """For each row that takes shortcuts, the columns that have and have not been run without."""
    by_row = collections.defaultdict(list)
    for finding in audit.cells:
        if finding.rerun_state:
            by_row[finding.table, finding.result.cell.model].append(finding)

    def entry(finding: CellFinding) -> str:
        cell, result, rerun = finding.result.cell, finding.result, finding.rerun
        values = [figure(each.value, cell.metric) for each in (result, rerun) if each]
        return f"{cell.column} {' → '.join(values)}" if rerun else cell.column

    rows = [
        [*row, *(", ".join(entry(f) for f in found if f.rerun_state == s) for s in RerunState)]
        for row, found in by_row.items()
    ]
    notes = [
        "A rerun that is done shows the mean with shortcuts, and then without. One that is too "
        "slow does not fit in the time that is set aside for reruns."
    ]
    return Grid("Literal reruns", ["table", "model", *RerunState], rows, notes=notes)


def cells_in_brief(audit: Audit, name: str) -> Grid:
    """The table's cells that have been run, and a note on those that have not."""
    table, findings = audit.tables[name], _of_table(audit, name)
    finished = [finding for finding in findings if not finding.result.problem]
    rows = [[*_cell_row(f), str(len(f.result.runs)), f.note] for f in finished]
    notes = list(table.notes)
    if count := sum(finding.result.status == Status.NOT_RUN for finding in findings):
        notes.append(f"Not run yet: {count} of {len(findings)} cells.")
    reasons = [f.note for f in findings if f.result.status == Status.UNAVAILABLE]
    notes += [f"{reasons.count(r)} cells cannot be run: {r}." for r in dict.fromkeys(reasons)]
    header = ["model", "column", "paper", "ours", "status", "seeds", "note"]
    return Grid(table.title, header, rows, table.preface, notes)


def cells_in_full(audit: Audit, name: str) -> Grid:
    """Every cell of the table, with one number in each field."""
    rows = []
    for finding in _of_table(audit, name):
        entry = finding.as_json()
        metric = entry["metric"]
        rows.append(
            [
                entry["model"],
                entry["column"],
                *(figure(entry.get(key), metric) for key in ("reported", "measured", "deviation")),
                " to ".join(figure(end, metric) for end in entry.get("interval") or ()) or "–",
                figure(entry.get("difference"), metric),
                entry["status"],
                *(figure(entry.get(other), other) for other in ("mae", "pearson")),
                f"{entry['mode']}, {len(entry['seeds'])}" if "mode" in entry else "",
                finding.note,
            ]
        )
    header = [
        *("model", "column", "paper", "ours", "sd", "95% interval", "difference", "status"),
        *("MAE", "Pearson", "mode, seeds", "note"),
    ]
    table = audit.tables[name]
    return Grid(table.title, header, rows, table.preface, table.notes)


def _of_table(audit: Audit, name: str) -> Sequence[CellFinding]:
    """The paper's rows first, then ours."""
    findings = [finding for finding in audit.cells if finding.table == name]
    return sorted(findings, key=lambda finding: finding.result.cell.reference)


def columns(audit: Audit) -> Grid:
    """For each column, whether models come in the paper's order, and which lead."""
    rows = [
        [
            summary.table,
            summary.column + (" †" if summary.substitute else ""),
            str(summary.models),
            figure(summary.training_mean, summary.metric),
            figure(summary.rank_agreement),
            summary.best_on_dev,
            ", ".join(summary.top_group) if summary.top_group else "too few seeds",
        ]
        for summary in audit.columns
    ]
    header = [
        *("table", "column", "models", "training mean"),
        *("rank agreement", "best on dev", "top group"),
    ]
    notes = [
        "Rank agreement is Spearman's correlation between our numbers and the paper's: 1 is the "
        "same order. A shifted column's dev set is like its training data, not its test set. The "
        "top group has the models that no other beats significantly on test, which "
        "favours one whose seeds vary widely. † rests on a substitute."
    ]
    return Grid("Columns", header, rows, notes=notes)


def claims(audit: Audit) -> Grid:
    """A row for each claim, in the papers' order."""
    header = ["paper", "section", "claim", "test", "verdict", "evidence", "printed_outcome"]
    entries = [finding.as_json() for finding in audit.claims]
    return Grid("Claims", header, [[str(entry[key] or "") for key in header] for entry in entries])


def error_bars(audit: Audit) -> Grid:
    """For each probabilistic model and column, its density score and 90% coverage."""
    entries = {
        (e.model, e.column): f"{e.nlpd:.2f}, {e.coverage[0.9]:.0%}" for e in audit.error_bars
    }
    entries |= {("constant", e.column): f"{e.constant_nlpd:.2f}" for e in audit.error_bars}
    models = dict.fromkeys(model for model, _ in entries)
    names = dict.fromkeys(column for _, column in entries)
    rows = [[model, *(entries.get((model, name), "") for name in names)] for model in models]
    notes = [
        "Some models give an interval with each prediction; these are their own, before any "
        "calibration. The first number is the negative log predictive density (lower is better), "
        "and the second is the share of labels inside the 90% interval. The row constant gives "
        "every segment the training labels' mean and deviation."
    ]
    return Grid("Error bars", ["model", *names], rows, notes=notes)


def departures(provenance: Provenance) -> Grid:
    """How our runs differ from the papers', shortcuts included."""
    rows = [[each.where, each.ours, each.why] for each in provenance.departures]
    rows += [
        [
            model,
            f"Shortcuts: {', '.join(names)}. {SHORTCUT_NOTES.get(model, '')}".strip(),
            "Speed; --literal turns them off.",
        ]
        for model, names in provenance.shortcuts.items()
    ]
    return Grid("Departures from the papers", ["where", "ours", "why"], rows)


def data(provenance: Provenance) -> Grid:
    """The data files that the runs trained on."""
    return Grid("Data", ["file", "source", "SHA-256"], [[*f.values()] for f in provenance.data])


def runs(provenance: Provenance) -> Grid:
    """A row for each trained model."""
    rows = [
        [
            *(run["model"], run["dataset"], str(run["seed"])),
            figure(100 * run["dev"]["rmse"]) if run["dev"] else "–",
            *(f"{run['parameters']:,}", f"{run['processor_seconds']:.1f}"),
            ", ".join(run["shortcuts"]) or "none",
            " ".join(f"{name}={value}" for name, value in run["settings"].items()),
        ]
        for run in provenance.runs
    ]
    header = [
        *("model", "data", "seed", "dev RMSE"),
        *("stored numbers", "processor-seconds", "shortcuts", "settings"),
    ]
    return Grid("Runs", header, rows)
