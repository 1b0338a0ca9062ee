"""The audit's figures, as SVG. Each panel shows one column, and is narrow enough for a phone."""

import io
from collections.abc import Callable, Iterable, Sequence

import matplotlib
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from qe_tf.reproduction.audit.findings import Audit
from qe_tf.reproduction.papers.cuong_xu import NON_LINEAR
from qe_tf.reproduction.papers.results import Result

# Draws one column of the audit.
Draw = Callable[[Axes, Audit, str], None]

_BLUE, _ORANGE, _GREY = "#1f5fae", "#d9640a", "#6b7280"
_MARKERS = "os^vDPX*p"
_BASELINES = {"mean": ("training mean", "--"), "linear_intercept": ("linear, with intercept", ":")}
_PANEL_INCHES = (3.4, 3.7)
_ROW_INCHES = (11, 3.7)


def panels(audit: Audit) -> dict[str, dict[str, str]]:
    """The SVG of each panel for which there are runs, by figure and then by column."""
    figures: dict[str, tuple[Draw, Iterable[str]]] = {
        "table1": (_ours_and_printed, _table1_columns(audit)),
        "coverage": (_coverage, [row.column for row in audit.error_bars]),
        "lengthscales": (_lengthscales, audit.lengthscales),
        "time": (_error_and_time, [row.column for row in audit.training_times]),
    }
    return {
        name: {c: _svg(draw, audit, [c], _PANEL_INCHES) for c in dict.fromkeys(columns)}
        for name, (draw, columns) in figures.items()
    }


def table1(audit: Audit) -> str | None:
    """Table 1's panels side by side in one SVG; None if it has no runs."""
    columns = _table1_columns(audit)
    return _svg(_ours_and_printed, audit, columns, _ROW_INCHES) if columns else None


def _svg(draw: Draw, audit: Audit, columns: Sequence[str], inches: tuple[float, float]) -> str:
    # Text stays text, and a fixed salt makes the same audit give the same file.
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "qe-tf", "font.size": 9}):
        figure = Figure(inches, layout="constrained")
        row = figure.subplots(1, len(columns), squeeze=False, sharey=True)[0]
        for axes, column in zip(row, columns, strict=True):
            axes.set_title(column)
            axes.spines[["top", "right"]].set_visible(False)
            draw(axes, audit, column)
        handles, labels = row[0].get_legend_handles_labels()
        if handles:
            across = len(handles) if len(columns) > 1 else 2 if len(handles) <= 4 else 3
            figure.legend(handles, labels, loc="outside lower center", ncols=across, frameon=False)
        out = io.StringIO()
        figure.savefig(out, format="svg", metadata={"Date": None, "Creator": None})
    return out.getvalue()


def _table1_results(audit: Audit) -> list[Result]:
    return [c.result for c in audit.cells if c.table == "table1" and not c.result.problem]


def _table1_columns(audit: Audit) -> list[str]:
    results = _table1_results(audit)
    return list(dict.fromkeys(r.cell.column for r in results if r.cell.model in NON_LINEAR))


def _ours_and_printed(axes: Axes, audit: Audit, column: str) -> None:
    results = {r.cell.model: r for r in _table1_results(audit) if r.cell.column == column}
    shown = [result for model, result in results.items() if model in NON_LINEAR]
    rows = [NON_LINEAR.index(result.cell.model) for result in shown]
    for row, result in zip(rows, shown, strict=True):
        if interval := result.estimate().interval():
            axes.plot(interval, [row, row], color=_BLUE, alpha=0.45, linewidth=2.5)
    axes.plot([r.value for r in shown], rows, "o", color=_BLUE, label="ours, 95% interval")
    printed = [result.cell.reported or 0 for result in shown]
    axes.plot(printed, rows, "x", color=_ORANGE, markeredgewidth=2, label="the paper")
    for model, (label, line) in _BASELINES.items():
        if model in results:
            axes.axvline(results[model].value, color=_GREY, linestyle=line, label=label)
    axes.set_yticks(range(len(NON_LINEAR)), NON_LINEAR)
    axes.set(xlabel="RMSE × 100", ylim=(len(NON_LINEAR) - 0.5, -0.5))


def _model_style(model: str) -> dict[str, str]:
    """A model has the same marker and colour in every panel."""
    index = NON_LINEAR.index(model)
    return {"marker": _MARKERS[index], "color": f"C{index}", "label": model}


def _coverage(axes: Axes, audit: Audit, column: str) -> None:
    for row in audit.error_bars:
        if row.column == column:
            (line,) = axes.plot(
                [*row.coverage], [*row.coverage.values()], markersize=4, linewidth=1
            )
            line.update(_model_style(row.model))
    axes.plot([0, 1], [0, 1], color=_GREY, linestyle="--", linewidth=1, label="honest")
    axes.set(xlabel="promised coverage", ylabel="actual coverage")


def _lengthscales(axes: Axes, audit: Audit, column: str) -> None:
    scales = audit.lengthscales[column]
    axes.plot([*scales.values()], [*scales], "o", color=_BLUE)
    axes.set(xscale="log", xlabel="lengthscale")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.xaxis.set_minor_formatter("")
    axes.grid(axis="y", alpha=0.3)
    axes.invert_yaxis()


def _error_and_time(axes: Axes, audit: Audit, column: str) -> None:
    for row in audit.training_times:
        if row.column == column:
            (point,) = axes.plot(row.seconds, row.rmse, markersize=7, linestyle="")
            point.update(_model_style(row.model))
    axes.set(xlabel="training time, processor-seconds", ylabel="test RMSE × 100")
