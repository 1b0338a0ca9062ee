"""`demo`: a team's path from post-edits to scores, on synthetic text."""

import contextlib
import csv
import tempfile
from collections.abc import Sequence
from pathlib import Path

from qe_tf.cli import main as entry
from qe_tf.cli.flags import Flags
from qe_tf.core.errors import SettingError
from qe_tf.core.segments import TEXTS
from qe_tf.data import synthetic

# The meaning check needs a download, and the demo runs offline.
_PREDICT = "predict --model_dir=model --input=new.csv --max_hter=0.1 --risk=0.1 --nomeaning"
_STEPS = (
    "train --input=jobs.csv --out=model",
    f"{_PREDICT} --out=scores.tsv",
    f"{_PREDICT} --out=review.html",
    "hter --input=new.csv --out=gold.txt",
    "evaluate --gold=gold.txt --pred=scores.tsv",
)


def main(arguments: Sequence[str]) -> None:
    flags = Flags()
    flags.add("out", "", "Keep the demo's files in this new or empty folder.")
    flags.parse(arguments)
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(flags.out or scratch)
        folder.mkdir(parents=True, exist_ok=True)
        if any(folder.iterdir()):
            raise SettingError(f"{folder} is not empty; name a new folder")
        with contextlib.chdir(folder):
            _run()
    print(
        f"\nThe files are in {flags.out}." if flags.out else "\nAdd --out=FOLDER to keep the files."
    )


def _run() -> None:
    print("The text is synthetic, so these figures say nothing about real translations.")
    for name, rows, seed in (("jobs.csv", 2500, 0), ("new.csv", 300, 1)):
        job = synthetic.job(rows, seed)
        with Path(name).open("w", encoding="utf-8", newline="") as file:
            table = zip(*(job.columns()[role] for role in ("ids", *TEXTS)), strict=True)
            csv.writer(file).writerows([("id", "source", "mt", "post-edit"), *table])
    for step in _STEPS:
        print(f"\n$ qe-tf {step}", flush=True)
        entry.run(step.split())
        if step.endswith("--out=scores.tsv"):
            print(*Path("scores.tsv").read_text(encoding="utf-8").splitlines()[:6], "...", sep="\n")
