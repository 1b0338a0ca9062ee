"""`predict` with the ready-made model, beside a network of CometKiwi's size, on MLQE-PE en-de.

python -m benchmarks.general_speed --torch_python=PYTHON

That Python needs torch and transformers. The network is XLM-R large, whole, as CometKiwi's encoder
is. This compares running cost alone: CometKiwi's own weights are not used.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from absl import app, flags

import qe_tf
from benchmarks.checkouts import Checkout, file_flags, processor
from qe_tf.encoders import hub

_PYTHON = flags.DEFINE_string("torch_python", None, "A Python with PyTorch.", required=True)
_ROWS = flags.DEFINE_integer("rows", 2000, "Segments for the ready-made model.", lower_bound=2)
_BASELINE_ROWS = flags.DEFINE_integer("baseline_rows", 160, "The first of them, for the network.")
# As COMET scores by default: batches of 16, sorted by length, in float32. Loading is not timed.
_NETWORK = """
import json, sys, time, torch, transformers
pairs = sorted(json.load(sys.stdin), key=lambda pair: len(pair[0] + pair[1]))
tokenizer = transformers.AutoTokenizer.from_pretrained(sys.argv[1])
network = transformers.AutoModel.from_pretrained(sys.argv[1], add_pooling_layer=False).eval()
with torch.inference_mode():
    network(**tokenizer("warm", "up", return_tensors="pt"))
    start = time.perf_counter(), time.process_time()
    for first in range(0, len(pairs), 16):
        network(**tokenizer(pairs[first : first + 16], padding=True, return_tensors="pt"))
print(json.dumps([time.perf_counter() - start[0], time.process_time() - start[1]]))
"""


def network_rates(segments):
    """Segments a second, and a processor-second."""
    pairs = json.dumps(list(zip(segments.mt, segments.src, strict=True)))
    command = [_PYTHON.value, "-c", _NETWORK, str(hub.locate("xlmr-large")[0])]
    output = subprocess.run(command, input=pairs, stdout=subprocess.PIPE, text=True, check=True)
    return [len(segments) / seconds for seconds in json.loads(output.stdout)]


def main(_):
    segments = qe_tf.load_dataset("mlqe-da-en-de").train.take(slice(_ROWS.value))
    ours = Checkout("qe-tf", Path(qe_tf.__file__).parents[1], sys.executable)
    with tempfile.TemporaryDirectory() as scratch:
        first = file_flags(segments.take([0]), Path(scratch, "one"), ("src", "mt"))
        ours.run("predict", *first)  # Downloads and converts the encoder, if need be.
        one = min(ours.run("predict", *first) for _ in range(3))
        job = ours.run("predict", *file_flags(segments, Path(scratch, "job"), ("src", "mt")))
    rates = len(segments) / job.seconds, len(segments) / job.processor_seconds
    theirs = network_rates(segments.take(slice(_BASELINE_ROWS.value)))
    print(f"{processor()}\n")
    print("| Segments | XLM-R large, once loaded | `general`, with start-up | Ratio |")
    print("|---|---|---|---|")
    for unit, base, rate in zip(("A second", "A processor-second"), theirs, rates, strict=True):
        print(f"| {unit} | {base:.1f} | {rate:.1f} | {rate / base:.1f} |")
    print(f"\nOne segment takes {one.seconds:.1f} s. The job takes {job.peak_gigabytes:.2f} GB.")


if __name__ == "__main__":
    app.run(main)
