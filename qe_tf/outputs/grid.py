"""A table of text, in each form that we write."""

import csv
import dataclasses
import io
import re
from collections.abc import Sequence

from qe_tf.outputs import latex

_NUMBER = re.compile(r"[-+]?[\d.,]+(?:[eE][-+]?\d+)?%?")


def inert(cell: str) -> str:
    """Text that a spreadsheet would run as a formula, marked as text."""
    risky = cell.lstrip().startswith(("=", "+", "-", "@")) and not _NUMBER.fullmatch(cell.strip())
    return f"'{cell}" if risky else cell


@dataclasses.dataclass(frozen=True)
class Grid:
    """Rows of text under a header.

    Attributes:
        title: Its heading.
        header: The columns' names.
        rows: As many cells in each as there are columns.
        preface: Paragraphs above it.
        notes: Paragraphs below it.
        rule: The row above which a rule is drawn, if any.
    """

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    preface: Sequence[str] = ()
    notes: Sequence[str] = ()
    rule: int | None = None

    def terminal(self) -> str:
        """As aligned plain text."""
        from rich import box  # Slow to import, and not needed to score.
        from rich.console import Console
        from rich.table import Table
        from rich.text import Text

        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
        for name in self.header:
            table.add_column(Text(name))
        for index, row in enumerate(self.rows):
            if index and index == self.rule:
                table.add_row()
            table.add_row(*map(Text, row))
        # Wide enough never to cut a number short; prose is wrapped apart.
        grid, prose = (
            Console(file=io.StringIO(), width=width, record=True) for width in (1000, 100)
        )
        grid.print(table)

        def wrapped(lines: Sequence[str]) -> str:
            prose.print(Text("\n".join(lines)), end="")
            return prose.export_text().rstrip()

        parts = [
            wrapped([self.title, *self.preface]),
            grid.export_text().rstrip(),
            wrapped(self.notes),
        ]
        return (
            "\n".join(line.rstrip() for line in "\n\n".join(filter(None, parts)).splitlines())
            + "\n"
        )

    def markdown(self) -> str:
        """As a Markdown table among paragraphs."""

        def line(cells: Sequence[str]) -> str:
            return "| " + " | ".join(cell.replace("|", r"\|") for cell in cells) + " |"

        body = "\n".join(map(line, [self.header, ["---"] * len(self.header), *self.rows]))
        title = [f"**{self.title}**"] if self.title else []
        return "\n\n".join([*title, *self.preface, body, *self.notes]) + "\n"

    def csv(self) -> str:
        """The header and rows alone, safe to open in a spreadsheet."""
        out = io.StringIO()
        csv.writer(out, lineterminator="\n").writerows(
            map(inert, row) for row in [self.header, *self.rows]
        )
        return out.getvalue()

    def latex(self) -> str:
        """As LaTeX floats, each of which fits a page."""
        notes = [*self.preface, *self.notes]
        return latex.plain_table(self.header, self.rows, self.rule, self.title, notes)


def figure(value: float | None, metric: str = "rmse") -> str:
    """A correlation to three places, any other metric to two, and None as a dash."""
    if value is None:
        return "–"
    return f"{value:.3f}" if metric in ("pearson", "spearman") else f"{value:.2f}"
