"""Every command and model as a user runs it, start-up included: python -m benchmarks.commands

Rows are WMT17 en-de's. Beyond its 23,000, each is half of one segment joined to half of another,
so that no cache or repeat flatters a time. With --jobs it times the commands on a folder instead,
through run_all.sh, the command and Python.
"""

import csv
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from absl import app, flags

import qe_tf
from qe_tf.cli.evaluate import TRAIN_AGAIN
from qe_tf.models import MODELS
from qe_tf.outputs.grid import Grid

# Training rows, and rows to predict.
SIZES = {"small": (100, 100), "usual": (23_000, 100_000), "large": (250_000, 1_000_000)}
_SIZES = flags.DEFINE_list("sizes", list(SIZES), "Of small, usual and large.")
_MODELS = flags.DEFINE_list("models", list(MODELS), "Models to train, load and predict with.")
_OTHERS = flags.DEFINE_boolean("others", True, "Also time hter, features and evaluate.")
_ENCODER = flags.DEFINE_string("encoder", "", "Give stack this encoder.")
_JOBS = flags.DEFINE_boolean("jobs", False, "Time the commands on a folder, and not the models.")
_INTERFACES = flags.DEFINE_list("interfaces", ["script", "command", "python"], "For --jobs.")
_STEPS = flags.DEFINE_list("steps", [], "For --jobs: only these, such as summary,jsonl.")

JOB_ROWS = {"small": 100, "usual": 10_000, "large": 100_000}
_FILE_ROWS = 250
_COMMAND = [sys.executable, "-m", "qe_tf"]
_PREDICT = "predict --model_dir=../model --max_hter=0.2 --risk=0.1 --nomeaning"
_SCORE = """
import json, qe_tf
model, job = qe_tf.load("../model"), qe_tf.read("job")
scores = model.predict(job, max_hter=0.2, risk=0.1, meaning=False)
"""
_TRAIN = "import qe_tf; qe_tf.train(qe_tf.read('job', training=True)).save('trained')"
# Each step's arguments, and the same in Python where there is a call for it.
_JOB_STEPS = {
    "train": ("train --input=job --out=trained", _TRAIN),
    "check": ("check --input=job", ""),
    "tsv": (f"{_PREDICT} --input=job", _SCORE),
    "summary": (
        f"{_PREDICT} --input=job --format=summary",
        f"{_SCORE}summary = qe_tf.Summary(model); summary.add(job, scores); summary.to_dict()",
    ),
    "jsonl": (
        f"{_PREDICT} --input=job --format=jsonl",
        f"{_SCORE}for record in qe_tf.records(job, scores): print(json.dumps(record))",
    ),
    "copies": (f"{_PREDICT} --input=job --out=copies", ""),
    "html": (f"{_PREDICT} --input=job --format=html", ""),
    "stdin": (f"{_PREDICT} --input=-", ""),
    "evaluate": ("evaluate --model_dir=../model --input=job --max_hter=0.2 --nomeaning", ""),
}


def _write(parent, name, rows):
    folder = Path(parent, name)
    folder.mkdir()
    real = qe_tf.load_dataset("wmt17-en-de").train
    first = np.arange(rows) % len(real)
    second = np.where(
        np.arange(rows) < len(real), first, np.random.default_rng(0).integers(len(real), size=rows)
    )
    for side in ("src", "mt", "pe"):
        words = [text.split() for text in getattr(real, side)]
        heads, tails = (
            [" ".join(part(w, len(w) // 2)) for w in words]
            for part in (lambda w, n: w[:n], lambda w, n: w[n:])
        )
        with (folder / side).open("w", encoding="utf-8") as file:
            file.writelines(f"{heads[a]} {tails[b]}\n" for a, b in zip(first, second, strict=True))
    labels = (real.labels[first] + real.labels[second]) / 2
    np.savetxt(
        folder / "features", (real.features[first] + real.features[second]) / 2, "%.6g", "\t"
    )
    np.savetxt(folder / "labels", labels, "%.6f")
    np.savetxt(folder / "grades", np.digitize(labels, [0.15, 0.35]), "%d")


def _write_job(parent, name, rows):
    """The rows as one table, all.csv, and as a folder of short ones."""
    _write(parent, name, rows)
    folder = Path(parent, name)
    sides = [(folder / side).read_text("utf-8").split("\n")[:-1] for side in ("src", "mt", "pe")]
    table = list(zip(*sides, strict=True))
    parts = {f"job/{n:06}.csv": table[n : n + _FILE_ROWS] for n in range(0, rows, _FILE_ROWS)}
    (folder / "job").mkdir()
    for file_name, part in (parts | {"all.csv": table}).items():
        with (folder / file_name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("source", "mt", "pe"), *part])


def _apart(function, *arguments):
    """Calls a function in another process, since a child's peak memory starts from its parent's."""
    call = f"import benchmarks.commands as c; c.{function.__name__}(*{arguments!r})"
    _timed(".", [sys.executable, "-c", call])


def _timed(folder, command, stdin=os.devnull, **variables):
    """Seconds, processor seconds, and the largest process's peak memory in GB."""
    start = time.perf_counter()
    with tempfile.TemporaryFile("w+") as errors, Path(folder, stdin).open("rb") as source:
        process = subprocess.Popen(
            command,
            stdin=source,
            cwd=folder,
            env=os.environ | variables,
            stdout=subprocess.DEVNULL,
            stderr=errors,
        )
        _, status, usage = os.wait4(process.pid, 0)
        if os.waitstatus_to_exitcode(status) not in (0, TRAIN_AGAIN):
            errors.seek(0)
            sys.exit(f"{' '.join(command)} failed: {errors.read()}")
    return time.perf_counter() - start, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 2**20


def _steps(train_rows, new_rows):
    """Each step's name, rows and arguments."""
    if _OTHERS.value:
        yield "hter", train_rows, "hter --mt=train/mt --pe=train/pe"
        yield "features", train_rows, "features --src=train/src --mt=train/mt"
        yield (
            "evaluate",
            train_rows,
            "evaluate --gold=train/labels --pred=train/grades --pred_scale=1",
        )
    for model in _MODELS.value:
        reads_text = model == "stack" or model.startswith("simplenets")
        given = "--src={0}/src --mt={0}/mt" if reads_text else "--features={0}/features"
        labels = {"stack": "--pe=train/pe", "simplenets_union": "--labels=train/grades"}.get(
            model, "--labels=train/labels"
        )
        encoder = f"--encoder={_ENCODER.value}" if model == "stack" else ""
        arguments = f"--model={model} {given.format('train')} {labels} {encoder} --out={model}"
        yield f"train {model}", train_rows, f"train {arguments}"
        for name, rows in (("one", 1), ("new", new_rows)):
            yield f"predict {model}", rows, f"predict --model_dir={model} {given.format(name)}"


def _model_runs(parent):
    """Each run's size, step, rows, folder and command."""
    for size in _SIZES.value:
        with tempfile.TemporaryDirectory(dir=parent) as folder:
            for name, count in zip(("train", "new", "one"), (*SIZES[size], 1), strict=True):
                _apart(_write, folder, name, count)
            for name, count, arguments in _steps(*SIZES[size]):
                yield size, name, count, folder, [*_COMMAND, *arguments.split()]


def _job_runs(parent):
    """As `_model_runs`. Every size is scored by one model, trained on 2,000 rows."""
    _apart(_write_job, parent, "done", 2000)
    _timed(parent, [*_COMMAND, "train", "--input=done/job", "--out=model"])
    script = str(Path(__file__).parents[1] / "run_all.sh")
    for size in _SIZES.value:
        _apart(_write_job, parent, size, JOB_ROWS[size])
        for step in _STEPS.value or _JOB_STEPS:
            arguments, code = _JOB_STEPS[step]
            commands = {
                "script": [script, *arguments.split()],
                "command": [*_COMMAND, *arguments.split()],
                "python": code and [sys.executable, "-c", code],
            }
            for way in filter(commands.get, _INTERFACES.value):
                yield size, f"{step}, {way}", JOB_ROWS[size], Path(parent, size), commands[way]


def main(_):
    rows = []
    baseline, *_ = _timed(".", [sys.executable, "-c", "import sklearn.linear_model"])
    runs = _job_runs if _JOBS.value else _model_runs
    with tempfile.TemporaryDirectory() as parent:
        for size, name, count, folder, command in runs(parent):
            stdin = "all.csv" if "--input=-" in command else os.devnull
            seconds, busy, peak = _timed(folder, command, stdin, QE_TF_CACHE=f"{folder}/cache")
            times = (f"{value:.1f}" for value in (seconds, seconds / baseline, busy))
            rows.append([size, name, f"{count:,}", *times, f"{peak:.2f}"])
            print(*rows[-1], sep="\t", file=sys.stderr)
    header = ["size", "step", "rows", "seconds", "× baseline", "processor seconds", "peak GB"]
    note = f"The baseline is Python importing scikit-learn: {baseline:.2f} s."
    print(Grid("", header, rows, notes=[note]).markdown())


if __name__ == "__main__":
    app.run(main)
