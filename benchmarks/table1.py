"""`table1` from an empty store, beside another checkout's: processor time and dev error.

python -m benchmarks.table1 --baseline=CHECKOUT --results=NEW_FOLDER

Both run at once, so that they meet the same load. Dev errors are means over the four training sets.
"""

import collections
import json
import os
import subprocess
import sys
from pathlib import Path

import numpy as np
from absl import app, flags

from qe_tf.outputs.grid import Grid

_BASELINE = flags.DEFINE_string("baseline", None, "A checkout to compare with.", required=True)
_RESULTS = flags.DEFINE_string("results", None, "A new folder for both stores.", required=True)


def start(checkout: Path, store: Path) -> subprocess.Popen:
    command = [sys.executable, "-P", "-m", "qe_tf", "table1", "--jobs=2", f"--results={store}"]
    environment = os.environ | {"PYTHONPATH": str(checkout)}
    return subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL)


def processor_seconds(process: subprocess.Popen) -> float:
    """Waits for the process. Its time includes its workers'."""
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit("table1 failed")
    return usage.ru_utime + usage.ru_stime


def dev_errors(store: Path) -> dict[str, float]:
    errors = collections.defaultdict(list)
    for path in store.glob("fits/*/fit.json"):
        record = json.loads(path.read_text())["content"]
        errors[record["model"]].append(100 * record["dev"]["rmse"])
    return {model: float(np.mean(found)) for model, found in sorted(errors.items())}


def main(_: list[str]) -> None:
    folder = Path(_RESULTS.value)
    folder.mkdir(parents=True)
    checkouts = {"baseline": Path(_BASELINE.value), "ours": Path(__file__).parents[1]}
    processes = [start(checkout, folder / name) for name, checkout in checkouts.items()]
    seconds = [processor_seconds(process) for process in processes]
    theirs, ours = (dev_errors(folder / name) for name in checkouts)
    rows = [[model, f"{theirs[model]:.2f}", f"{ours[model]:.2f}"] for model in theirs]
    print(Grid("Dev RMSE × 100", ["model", *checkouts], rows).terminal())
    print("Processor-seconds: {:.0f} and {:.0f}".format(*seconds))
    print(f"{seconds[0] / seconds[1]:.2f} times as fast")


if __name__ == "__main__":
    app.run(main)
