"""The few sentences that open the report. Each term is explained where it first appears."""

import collections
import dataclasses
from collections.abc import Sequence

from qe_tf.metrics.estimates import MIN_SEEDS
from qe_tf.reproduction.audit import comparisons
from qe_tf.reproduction.audit.cells import MISSES, CellFinding, Standing
from qe_tf.reproduction.audit.comparisons import Outcome
from qe_tf.reproduction.audit.findings import Audit
from qe_tf.reproduction.audit.summaries import TableSummary
from qe_tf.reproduction.audit.verdicts import ClaimFinding, Verdict
from qe_tf.reproduction.papers.results import TOLERANCE, Status
from qe_tf.reproduction.reports.audit.wording import (
    MODELS,
    NO_RUNS,
    STANDINGS,
    STATUSES,
    TABLES,
    VERDICT_COUNTS,
    counted,
    joined,
)

# Beyond this many, a sentence counts cells and leaves their names to the table below it.
_MOST_NAMED = 20
_JUDGED = (Status.REPRODUCED, Status.WITHIN_SPREAD, Status.BETTER, Status.WORSE)
# What the words in a quoted claim mean.
_TERMS = {
    "HTER": "HTER, which the models predict, measures how much editing a translation needs.",
    "SVR": "SVR is support vector regression.",
    "GP": "A GP is a Gaussian process.",
    "RMSE": "RMSE and MAE measure error.",
    "Pearson": "Pearson measures correlation.",
}


@dataclasses.dataclass(frozen=True)
class Part:
    """A paragraph with a few words that lead it, and the points listed under that."""

    lead: str
    text: str
    points: Sequence[str] = ()


def parts(audit: Audit) -> list[Part]:
    """Whether each table reproduced, which cells did not and why, and which claims fail."""
    cells = [_cells(audit.cells)] if any(cell.standing for cell in audit.cells) else []
    return [_in_short(audit), _tables(audit.table_summaries), *cells, _claims(audit.claims)]


def _in_short(audit: Audit) -> Part:
    printed = [c.result for c in audit.cells if c.result.cell.reported is not None]
    judged = [result for result in printed if result.status in _JUDGED]
    matched = sum(result.status == Status.REPRODUCED for result in judged)
    verdicts = collections.Counter(finding.verdict for finding in audit.claims)
    upheld, contradicted = verdicts[Verdict.UPHELD], verdicts[Verdict.CONTRADICTED]
    experiments = {(r.runs[0].fit.key, r.runs[0].key, r.cell.metric) for r in judged}
    repeats = len(judged) - len(experiments)
    overlap = f" Of the {len(judged)}, {repeats} repeat another's experiment." if repeats else ""
    text = (
        "We reran two papers on estimating the quality of machine translation: Cuong and Xu 2018, "
        f"and Paetzold and Specia 2016. We matched {matched} of the {len(judged)} printed numbers "
        f"that we have run with the papers' own inputs, out of {len(printed)} in all.{overlap} "
        f"Of the {verdicts.total()} claims that we list, our runs uphold {upheld}, contradict "
        f"{contradicted} and leave {verdicts.total() - upheld - contradicted} undecided."
    )
    decided = [f for f in audit.claims if f.verdict in (Verdict.UPHELD, Verdict.CONTRADICTED)]
    if shortened := sum(bool(finding.shortcut_models) for finding in decided):
        text += f" Training shortened for speed lies behind {counted(shortened, 'verdict')}."
    if not audit.provenance.runs:
        text += f" {NO_RUNS}"
    if not all(result.has_enough_seeds for result in judged):
        text += " Some models were trained too few times to rule out chance."
    return Part("In short.", text)


def _tables(summaries: Sequence[TableSummary]) -> Part:
    text = (
        "A cell, one number that a paper prints, is "
        f"reproduced if ours is within {TOLERANCE['rmse']} of its error (× 100). Coming out better "
        "is a failure to reproduce too. A seed fixes a training run's random choices; we average "
        f"over seeds, and give no verdict with under {MIN_SEEDS}. Where Cuong and Xu seem to have "
        "swapped two columns, we swap them back."
    )
    points = [table_sentence(summary) for summary in summaries]
    if any(Status.SUBSTITUTE in summary.counts for summary in summaries):
        text += " A substitute replaces an input that we lack, so its cells are not judged."
    return Part("Did the tables reproduce?", text, points)


def table_sentence(summary: TableSummary) -> str:
    """Whether a table reproduced, with its count of cells by status."""
    counts, name = collections.Counter(summary.counts), TABLES[summary.table]
    tally = joined(
        [f"{counts[status]} {text}" for status, text in STATUSES.items() if counts[status]]
    )
    if counts.keys() == {Status.NOT_RUN}:
        return f"{name}: not run yet."
    sentence = f"{name}: {_table_verdict(summary)}. Of {counted(counts.total(), 'cell')}, {tally}."
    if counts[Status.REPRODUCED] and (summary.control or 0) > counts.total() / 2:
        sentence += (
            " A match shows little here: one model's result, put in every cell, would match "
            f"{summary.control}."
        )
    return sentence


def _table_verdict(summary: TableSummary) -> str:
    counts = collections.Counter(summary.counts)
    judged = sum(counts[status] for status in _JUDGED)
    if not summary.seeds:
        return "not run yet"
    if not judged and not counts[Status.NOT_RUN]:
        return "cannot be judged"
    if not summary.has_enough_seeds:
        return f"no verdict yet, with {counted(summary.seeds, 'seed')}"
    if counts[Status.NOT_RUN]:
        return "only partly run"
    if counts[Status.REPRODUCED] == counts.total():
        return "reproduced"
    return "reproduced in part" if counts[Status.REPRODUCED] else "not reproduced"


def _cells(findings: Sequence[CellFinding]) -> Part:
    text = (
        "Columns en-de and de-en train and test on one language pair; a da- column trains on other "
        "data for that pair, and a kt- column on another pair. Our runs save time by shortcuts, "
        "such as shorter training."
    )
    printed = [f for f in findings if f.rerun_state and f.result.cell.reported is not None]
    reruns = [finding.rerun for finding in printed if finding.rerun]
    if printed:
        count = len(reruns) or "none"
        text += f" Of the {len(printed)} cells that take any, we have rerun {count} without"
        matched = sum(rerun.status == Status.REPRODUCED for rerun in reruns)
        text += f", and matched {matched} of those." if reruns else "."
    points = [
        f"{counted(len(members), 'cell')} {STANDINGS[standing][len(members) > 1]}: "
        f"{_named(members)}."
        for standing in Standing
        if (members := [finding for finding in findings if finding.standing == standing])
    ]
    return Part("Which cells missed, and why?", text, points)


def _named(findings: Sequence[CellFinding]) -> str:
    """Each model with its columns, or for many cells, how many lie in each column."""
    cells = [finding.result.cell for finding in findings]
    if len(cells) > _MOST_NAMED:
        columns = collections.Counter(cell.column for cell in cells)
        return joined([f"{count} in {column}" for column, count in columns.most_common()])
    by_model = collections.defaultdict(list)
    for finding, cell in zip(findings, cells, strict=True):
        model = MODELS.get(cell.model, f"row {cell.model}")
        place = "" if finding.table == "table1" else f" in {TABLES[finding.table]}"
        by_model[model + place].append(finding)
    return joined([f"{model} ({_by_side(members)})" for model, members in by_model.items()])


def _by_side(findings: Sequence[CellFinding]) -> str:
    """Such as "better on en-de, de-en; worse on kt-de-en"."""
    columns = collections.defaultdict(list)
    for finding in findings:
        missed = next(r for r in (finding.result, finding.rerun) if r and r.status in MISSES)
        columns[missed.status].append(missed.cell.column)
    return "; ".join(f"{side} on {', '.join(names)}" for side, names in columns.items())


def claims_sentence(findings: Sequence[ClaimFinding]) -> str:
    """The count of claims by verdict."""
    counts = collections.Counter(finding.verdict for finding in findings)
    tally = joined([f"{counts[v]} {VERDICT_COUNTS.get(v, v)}" for v in Verdict if counts[v]])
    return f"Of {len(findings)} claims: {tally}."


def _claims(findings: Sequence[ClaimFinding]) -> Part:
    points = [f"“{f.claim.text}” {reasons}" for f in findings if (reasons := why_it_fails(f))]
    meanings = [meaning for term, meaning in _TERMS.items() if term in " ".join(points)]
    listed = ["These fail, in whole or in part:"] if points else []
    text = " ".join([claims_sentence(findings), *meanings, *listed])
    return Part("Which claims fail?", text, points)


def why_it_fails(finding: ClaimFinding) -> str:
    """Whose numbers speak against the claim; empty if neither ours nor the paper's do."""
    reasons = []
    if finding.verdict == Verdict.CONTRADICTED:
        each = comparisons.outcomes(finding.measured)
        against = each.count(Outcome.AGAINST)
        extent = f" in {against} of its {len(each)} comparisons" * (against < len(each))
        shortcuts = ", with shortcuts" * bool(finding.shortcut_models)
        reasons.append(f"Our runs contradict it{extent}{shortcuts}.")
    elif finding.verdict == Verdict.INCONCLUSIVE and finding.outcome == Outcome.MIXED:
        reasons.append("Our runs contradict it in some cases, and support it in others.")
    if finding.printed_outcome == Outcome.AGAINST:
        reasons.append("The paper's own numbers contradict it.")
    elif finding.printed_outcome == Outcome.MIXED:
        reasons.append("The paper's own numbers contradict it in some cases.")
    return " ".join(reasons)
