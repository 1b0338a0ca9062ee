"""What `train` prints when it ends."""

from collections.abc import Mapping, Sequence

from qe_tf.metrics import sentence
from qe_tf.metrics.effort import WorstFifth
from qe_tf.metrics.held_out import Report, Skippable
from qe_tf.outputs.comparison import TITLES, shown
from qe_tf.outputs.grid import Grid


def text(scores: Mapping[str, Mapping[str, float | None]], report: Report | None) -> str:
    """The held-out report, with a row for each set in `scores`. Empty if there is neither."""
    if report:
        scores = {
            f"held out: {report['segments']:,} distinct segments": report["model"],
            "  the training mean on those": report["training_mean"],
            **scores,
        }
    if not scores:
        return ""
    header = ["", *(TITLES[metric] for metric in sentence.MAIN)]
    rows = [[name, *(shown(row[m]) for m in sentence.MAIN)] for name, row in scores.items()]
    grids = [Grid("", header, rows, notes=_verdict(report) if report else [])]
    if report and report["beats_mean"] and "skippable" in report:
        grids.append(_skippable_words(report["skippable"]))
    return "\n".join(grid.terminal() for grid in grids)


def worst_fifth_text(found: WorstFifth) -> str:
    """What the ranking is worth to a reviewer, in a sentence."""
    return (
        f"The worst-scored fifth of the words holds {found['model']:.0%} of the editing. "
        f"Ranking by length alone finds {found['length']:.0%}."
    )


def _verdict(report: Report) -> list[str]:
    if not report["beats_mean"]:
        return [
            "The model is no better than the training mean, as far as the held-out segments show. "
            "Do not rely on its scores. It will mark no segment `skip`."
        ]
    notes = ["The model beats the training mean on held-out segments."]
    if missed := report["editing_missed"]:
        notes.append(
            f"Skipping the best-scored {', '.join(missed)} of segments would miss "
            f"{', '.join(f'{share:.1%}' for share in missed.values())} of the editing."
        )
    if "worst_fifth" in report:
        notes.append(worst_fifth_text(report["worst_fifth"]))
    return notes


def _skippable_words(cells: Sequence[Skippable]) -> Grid:
    by_limit: dict[float, dict[float, str]] = {}
    for cell in cells:
        share = cell["words"]
        shown_share = "none" if not share else "<1%" if share < 0.01 else f"{share:.0%}"
        by_limit.setdefault(cell["limit"], {})[cell["risk"]] = shown_share
    return Grid(
        "Words that can be skipped, in a job like the held-out segments",
        ["", *(f"--risk={risk:g}" for risk in by_limit[cells[0]["limit"]])],
        [[f"--max_hter={limit:g}", *row.values()] for limit, row in by_limit.items()],
        notes=["The risk is the most that may need more editing, as a share of skipped segments."],
    )
