"""Each cell's status, and what lies behind those that did not reproduce."""

import dataclasses
import enum
from collections.abc import Sequence
from typing import Any

from qe_tf.metrics import sentence as metrics
from qe_tf.outputs.grid import figure
from qe_tf.reproduction.audit.reruns import RerunPlan
from qe_tf.reproduction.audit.stored import StoredResults, command
from qe_tf.reproduction.papers.results import Result, Status

MISSES = (Status.BETTER, Status.WORSE)


class Standing(enum.StrEnum):
    """What is known of the cause, where a cell missed the paper's number either way."""

    CONFIRMED = "confirmed"  # Without shortcuts, it misses on the same side.
    REVERSED = "reversed"  # Without shortcuts, it misses on the other side.
    DUE_TO_SHORTCUTS = "due to shortcuts"
    HIDDEN_BY_SHORTCUTS = "hidden by shortcuts"  # It misses only without them.
    RERUN_DUE = "rerun due"
    RERUN_TOO_SLOW = "rerun too slow"
    TOO_FEW_SEEDS = "too few seeds"


class RerunState(enum.StrEnum):
    """Whether a cell that takes shortcuts has also been run without them."""

    DONE = "done"
    DUE = "not run yet"
    TOO_SLOW = "too slow"


@dataclasses.dataclass(frozen=True)
class CellFinding:
    """What the audit found of one cell.

    Attributes:
        table: The name of its table.
        result: Its runs.
        rerun: Its runs without shortcuts, if they are others and have enough seeds.
        rerun_state: None if it has no runs, takes no shortcuts or rests on a substitute.
        standing: None unless `result` or `rerun` missed the paper's number.
        anomalies: The titles of the anomalies that bear on it.
    """

    table: str
    result: Result
    rerun: Result | None = None
    rerun_state: RerunState | None = None
    standing: Standing | None = None
    anomalies: Sequence[str] = ()

    @property
    def note(self) -> str:
        """Why it has no number, or what a reader should know beside its number."""
        result, cell = self.result, self.result.cell
        if result.problem:
            return cell.unavailable
        parts = [cell.substitute] if cell.substitute else []
        if self.rerun:
            status = "" if cell.reported is None else f": {self.rerun.status}"
            parts.append(f"Without shortcuts, {figure(self.rerun.value, cell.metric)}{status}.")
        return " ".join([*parts, *(f"See “{title}”." for title in self.anomalies)])

    def as_json(self) -> dict[str, Any]:
        """An entry of `cells` or `reference` in audit.json."""
        result, rerun = self.result, self.rerun
        entry = {"table": self.table, "reference": result.cell.reference} | result.summary()
        if result.status == Status.NOT_RUN:
            return entry | {"command": command(self.table)}
        if result.problem:
            return entry
        others = {m: metrics.number(result.by_seed(m).mean()) for m in ("rmse", "mae", "pearson")}
        literal = rerun and {"measured": metrics.number(rerun.value), "status": rerun.status}
        return (
            entry
            | others
            | {
                "interval": result.estimate().interval(),
                "literal": literal,
                "rerun": self.rerun_state,
                "standing": self.standing,
                "note": self.note,
            }
        )


def examine(table: str, result: Result, stored: StoredResults, plan: RerunPlan) -> CellFinding:
    """Looks into a cell, in the same way whether it came out better or worse than the paper's."""
    if result.problem:
        return CellFinding(table, result)
    rerun = stored.literal_rerun(result)
    state = RerunState.DONE if rerun else _pending_state(result, plan)
    return CellFinding(table, result, rerun, state, _standing(result, rerun, state))


def _pending_state(result: Result, plan: RerunPlan) -> RerunState | None:
    if result.literal or result.cell.substitute:
        return None
    return RerunState.DUE if plan.includes(result.cell) else RerunState.TOO_SLOW


def _standing(result: Result, rerun: Result | None, state: RerunState | None) -> Standing | None:
    if result.status not in MISSES:
        return Standing.HIDDEN_BY_SHORTCUTS if rerun and rerun.status in MISSES else None
    if rerun:
        if rerun.status not in MISSES:
            return Standing.DUE_TO_SHORTCUTS
        return Standing.CONFIRMED if rerun.status == result.status else Standing.REVERSED
    if not result.has_enough_seeds:
        return Standing.TOO_FEW_SEEDS
    if result.literal:
        return Standing.CONFIRMED
    return Standing.RERUN_DUE if state == RerunState.DUE else Standing.RERUN_TOO_SLOW
