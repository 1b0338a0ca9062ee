"""Picks the command, and turns failures into plain messages."""

import csv
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

import qe_tf
from qe_tf.core import backend
from qe_tf.core.errors import QEError

_MAX_CELL_CHARACTERS = 2**20
# Each command's module and summary.
COMMANDS = {
    "demo": ("demo", "Train, predict and evaluate on a small synthetic sample, offline."),
    "train": ("train", "Train a model on post-edits, scores, a data set or a table's cell."),
    "predict": ("predict", "Score new segments, with the ready-made model or your own."),
    "check": ("check", "Check numbers, tags and placeholders, with no model."),
    "serve": ("serve", "Keep a model loaded, and score segments over HTTP."),
    "evaluate": (
        "evaluate",
        "Judge a model on a finished job, or predictions against gold labels.",
    ),
    "compare": ("compare", "Compare models on any data, with seeds, tests and a learning curve."),
    "hter": ("hter", "Compute HTER from translations and post-edits."),
    "features": ("features", "Compute the 17 baseline features from text."),
    "rebuild": ("rebuild", "Train the ready-made model again from public data. It takes hours."),
    "table1": ("reproduce", "Cuong and Xu 2018, Table 1: ten models on 17 features."),
    "table2": ("reproduce", "Its Table 2: depth, width and feature weighting."),
    "table3": ("reproduce", "Its Table 3: 70 and 140 features."),
    "table3_extras": ("reproduce", "Its footnotes and side experiments."),
    "simplenets": ("reproduce", "Paetzold and Specia 2016, Tables 1 to 3, and QATS 2016."),
    "search": ("reproduce", "Its architecture search; --quick for a small one."),
    "anomalies": ("reproduce", "Small experiments on what looks odd in the papers."),
    "all": ("reproduce", "Every table of both papers, and the reruns that the audit needs."),
    "audit": ("audit", "Report which numbers and claims hold, from stored runs."),
    "beyond": ("reproduce", "Our own model beside the papers and the published systems."),
}


def usage() -> str:
    commands = "".join(f"  {name:<15}{summary}\n" for name, (_, summary) in COMMANDS.items())
    return (
        "qe-tf: sentence-level quality estimation for machine translation\n\n"
        f"usage: qe-tf COMMAND [--flag=value ...]\n\n{commands}\n"
        "`qe-tf COMMAND --help` lists a command's flags."
    )


def run(arguments: Sequence[str]) -> None:
    name = arguments[0] if arguments else "--help"
    if name in ("--help", "-h", "help", "--version"):
        print(f"qe-tf {qe_tf.__version__}" if name == "--version" else usage())
    elif name in COMMANDS:
        importlib.import_module(f"qe_tf.cli.{COMMANDS[name][0]}").main(arguments)
    else:
        raise QEError(f"there is no command {name!r}; choose from {', '.join(COMMANDS)}")


class _Messages(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(record.getMessage(), file=sys.stderr)


def main(arguments: Sequence[str] | None = None) -> None:
    backend.configure_process()
    csv.field_size_limit(_MAX_CELL_CHARACTERS)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="replace")
    log = logging.getLogger("qe_tf")
    log.handlers, log.propagate = [_Messages()], False
    log.setLevel(logging.INFO)
    # Being told to stop cleans up as Ctrl-C does: workers end, and drafts go.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        run(sys.argv[1:] if arguments is None else arguments)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has had enough, as `head` does.
        _drop_output()
        sys.exit(128 + signal.SIGPIPE)
    except KeyboardInterrupt:
        print("\ninterrupted; whatever had finished is kept", file=sys.stderr)
        sys.exit(128 + signal.SIGINT)
    except QEError as error:
        sys.exit(f"error: {error}")
    except MemoryError:
        sys.exit("error: out of memory; try fewer rows or a smaller model")
    except OSError as error:
        if not error.filename:
            _drop_output()
        place = f"{error.filename}: " if error.filename else ""
        sys.exit(f"error: {place}{error.strerror or error}")


def _drop_output() -> None:
    """Keeps Python from failing again as it flushes on the way out."""
    if sys.stdout is sys.__stdout__:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
