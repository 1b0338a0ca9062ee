"""The service on loopback against the command: python -m benchmarks.serve [--model_dir=DIR]

Both score the same segments. The clients each send one at a time, on a connection that they keep.
Rates are given by the clock, and by the processor time of the command or the server alone, which
a busy machine disturbs less.
"""

import asyncio
import csv
import json
import re
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
from absl import app, flags

import qe_tf

_MODEL = flags.DEFINE_string("model_dir", "", "The model; without one, the ready-made model.")
_DATASET = flags.DEFINE_string("dataset", "wmt19-en-de", "Its training rows are the segments.")
_ROWS = flags.DEFINE_integer("rows", 10_000, "How many segments to score.")
_CLIENTS = flags.DEFINE_list("clients", ["16", "1"], "How many send at once, in each run.")
# A lone client is slow, and needs no more than this to show its latency.
_ROWS_A_CLIENT = 1000


def _qe_tf(command, *arguments):
    model = [f"--model_dir={_MODEL.value}"] if _MODEL.value else []
    return [sys.executable, "-m", "qe_tf", command, *model, *arguments]


def _predict(pairs):
    """The command's scores, with its seconds by the clock and of processor time."""
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "job.csv")
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows([("source", "mt"), *pairs])
        start = _children_seconds()
        done = subprocess.run(_qe_tf("predict", f"--input={path}"), capture_output=True, check=True)
        seconds = _children_seconds() - start
    rows = csv.DictReader(done.stdout.decode().splitlines(), delimiter="\t")
    return np.array([float(row["score"]) for row in rows]), seconds


def _children_seconds():
    return np.array([time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])])


async def _send(port, pairs, clients):
    """Each segment's score and latency. An HTTP library would take more time than the server."""
    scores, latencies = np.zeros((2, len(pairs)))
    waiting = iter(enumerate(pairs))

    async def client():
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for row, (src, mt) in waiting:
            body = json.dumps({"segments": [{"src": src, "mt": mt}]})
            start = time.perf_counter()
            writer.write(
                "POST /v1/score HTTP/1.1\r\nHost: 127.0.0.1\r\nContent-Type: application/json\r\n"
                f"Content-Length: {len(body)}\r\n\r\n{body}".encode()
            )
            head = await reader.readuntil(b"\r\n\r\n")
            reply = await reader.readexactly(int(re.search(rb"content-length: (\d+)", head)[1]))
            latencies[row] = time.perf_counter() - start
            scores[row] = json.loads(reply)["segments"][0]["score"]
        writer.close()

    await asyncio.gather(*(client() for _ in range(clients)))
    return scores, latencies


def _serve(server, port, pairs, clients):
    """Scores, latencies, both kinds of seconds, and the server's MB after each quarter."""

    def now():
        return np.array([time.perf_counter(), sum(server.cpu_times()[:2])])

    start, parts, megabytes = now(), [], []
    for rows in np.array_split(np.arange(len(pairs)), 4):
        parts.append(asyncio.run(_send(port, [pairs[row] for row in rows], clients)))
        megabytes.append(server.memory_info().rss // 2**20)
    return *np.concatenate(parts, axis=1), now() - start, megabytes


def _rates(rates):
    return f"{rates[0]:,.0f} segments a second by the clock, {rates[1]:,.0f} by processor time"


def main(_):
    train = qe_tf.load_dataset(_DATASET.value).train
    pairs = list(zip(train.src, train.mt, strict=True))[: _ROWS.value]
    (_, start_up), (expected, seconds) = _predict(pairs[:1]), _predict(pairs)
    bulk = {"whole": len(pairs) / seconds, "less start-up": len(pairs) / (seconds - start_up)}
    for name, rates in bulk.items():
        print(f"predict on {len(pairs):,} rows, {name}: {_rates(rates)}")
    with psutil.Popen(_qe_tf("serve", "--port=0"), stderr=subprocess.PIPE, text=True) as server:
        try:
            listening = next(line for line in server.stderr if line.startswith("Listening"))
            port = int(re.search(r":(\d+);", listening)[1])
            for clients in map(int, _CLIENTS.value):
                sent = pairs[: clients * _ROWS_A_CLIENT]
                scores, latencies, seconds, megabytes = _serve(server, port, sent, clients)
                rates = len(sent) / seconds
                print(f"serve, {clients} at once: {_rates(rates)}")
                for name, (clock, processor) in ((n, rates / r) for n, r in bulk.items()):
                    print(f"  share of predict's, {name}: {clock:.2f} and {processor:.2f}")
                median, slow = 1e3 * np.percentile(latencies, [50, 99])
                print(f"  latency: median {median:.1f} ms, 99th percentile {slow:.1f} ms")
                print(f"  memory after each quarter: {', '.join(map(str, megabytes))} MB")
                print(f"  largest change in a score: {abs(scores - expected[: len(sent)]).max():g}")
        finally:
            server.terminate()


if __name__ == "__main__":
    app.run(main)
