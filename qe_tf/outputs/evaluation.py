"""What `evaluate` prints of a model's record on a finished job."""

import textwrap

from qe_tf.calibration.monitoring import Evaluation, Level, MissedSkip, Skips
from qe_tf.metrics import sentence
from qe_tf.outputs.comparison import TITLES, shown
from qe_tf.outputs.grid import Grid
from qe_tf.outputs.training_report import worst_fifth_text

_MAX_LISTED, _MAX_TEXT_CHARACTERS = 10, 60


def text(found: Evaluation) -> str:
    """The figures, any skips that missed, and last the verdict."""
    rows = [[f"the model, on {found.segments:,} segments", *_figures(found.model)]]
    if any(found.length.values()):
        rows.append(["length alone", *_figures(found.length)])
    notes = [worst_fifth_text(found.worst_fifth)] if found.worst_fifth else []
    if found.level:
        notes += [*_level(found.level), _skips(found.skips)]
    notes += [f"{name}: {warning}" if name else warning for name, warning in found.warnings.items()]
    parts = [Grid("", ["", *(TITLES[m] for m in sentence.MAIN)], rows, notes=notes).terminal()]
    if found.skips and found.skips.missed:
        parts.append(_missed(found.skips.missed).terminal())
    return "\n".join([*parts, _verdict(found)])


def _figures(values: dict[str, float | None]) -> list[str]:
    return ["" if values.get(metric) is None else shown(values[metric]) for metric in sentence.MAIN]


def _level(level: Level) -> list[str]:
    bias = (
        f"Bias: {level.bias:+.3g}. The mean score is {level.mean_score:.3g}, and the mean label "
        f"{level.mean_label:.3g}."
    )
    if level.work_ratio is not None:
        bias += f" The job took {level.work_ratio:.0%} of the expected work."
    share, promised = level.coverage, level.promised_coverage
    return [bias, f"Coverage: {share:.1%} of labels are within their {promised:.0%} intervals."]


def _skips(skips: Skips | None) -> str:
    if skips is None:
        return "Skips: not judged. Give the --max_hter and --risk that you predict with."
    terms = f"Skips, at --max_hter={skips.limit:g} and --risk={skips.risk:g}"
    if not skips.skipped:
        return f"{terms}: none, since {skips.obstacle or 'no segment was safe enough'}."
    missed = len(skips.missed)
    return f"{terms}: {missed:,} of {skips.skipped:,} missed ({missed / skips.skipped:.1%})."


def _missed(missed: list[MissedSkip]) -> Grid:
    listed, rest = missed[:_MAX_LISTED], missed[_MAX_LISTED:]
    columns = {
        "file": [_short(each.file) for each in listed],
        "id": [_short(each.id) for each in listed],
        "score": [f"{each.score:.3f}" for each in listed],
        "label": [f"{each.label:.3f}" for each in listed],
        "translation": [_short(each.mt) for each in listed],
    }
    columns = {name: cells for name, cells in columns.items() if any(cells)}
    return Grid(
        "The skips that missed, worst first",
        list(columns),
        list(zip(*columns.values(), strict=True)),
        notes=[f"--format=json lists the other {len(rest):,} too."] if rest else [],
    )


def _short(cell: str) -> str:
    """The start of a user's text, on one line, with nothing that could steer a terminal."""
    cell = "".join(letter if letter.isprintable() else " " for letter in cell)
    return cell if len(cell) <= _MAX_TEXT_CHARACTERS else f"{cell[: _MAX_TEXT_CHARACTERS - 1]}…"


def _verdict(found: Evaluation) -> str:
    if not found.train_again:
        return "Keep the model: nothing in this job shows that it needs training again.\n"
    reasons = (
        textwrap.fill(f"- {reason}", 100, subsequent_indent="  ") for reason in found.reasons
    )
    return "\n".join(["Train again, on jobs like this one.", *reasons, ""])
