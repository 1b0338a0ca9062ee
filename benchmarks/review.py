"""The review page's size and speed: python -m benchmarks.review --model_dir=DIR --input=FILE

The file is scored once, and its rows are repeated. Times are processor seconds: Python's for
writing, and those of Chromium's main thread until the next frame for the rest.
"""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from absl import app, flags
from playwright.sync_api import sync_playwright

import qe_tf
from qe_tf.outputs import review

_MODEL_DIR = flags.DEFINE_string("model_dir", None, "A trained model.", required=True)
_INPUT = flags.DEFINE_string("input", None, "A job to score.", required=True)
_ROWS = flags.DEFINE_list("rows", ["100", "10000", "100000"], "The pages' sizes, in segments.")
_SET = "([id, value]) => { byId(id).value = value; form.requestSubmit(); }"
_STEPS = {
    "sort": ("order", "document"),
    "first search": ("search", "the"),
    "next search": ("search", "of"),
}


def _write(path, estimator, segments, rows):
    repeated = np.arange(rows) % len(segments)
    blocks = [(segments.take(repeated), estimator.predict(segments).take(repeated))]
    start = time.process_time()
    with path.open("w", encoding="utf-8") as out:
        review.write(blocks, out, estimator, 0.9)
    return {"MB": path.stat().st_size / 1e6, "write": time.process_time() - start}


def _use(path, browser):
    page = browser.new_page()
    session = page.context.new_cdp_session(page)
    session.send("Performance.enable", {"timeDomain": "threadTicks"})

    def clock():
        page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")
        metrics = session.send("Performance.getMetrics")["metrics"]
        return next(metric["value"] for metric in metrics if metric["name"] == "ThreadTime")

    page.goto(path.as_uri(), timeout=0)
    times = {"open": clock()}
    for name, setting in _STEPS.items():
        start = clock()
        page.evaluate(_SET, setting)
        times[name] = clock() - start
    page.close()
    return times


def main(_):
    estimator = qe_tf.load(_MODEL_DIR.value)
    segments = qe_tf.read(_INPUT.value)
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as driver:
        browser = driver.chromium.launch(
            executable_path=shutil.which("chromium"), args=["--disable-background-networking"]
        )
        path = Path(folder, "review.html")
        for rows in map(int, _ROWS.value):
            figures = _write(path, estimator, segments, rows) | _use(path, browser)
            print(rows, *(f"{name} {value:.2f}" for name, value in figures.items()), sep="\t")


if __name__ == "__main__":
    app.run(main)
