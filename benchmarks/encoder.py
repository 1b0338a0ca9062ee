"""The whole `predict` command with an encoder, beside another checkout's, on WMT17 en-de.

python -m benchmarks.encoder --baseline=CHECKOUT --baseline_python=PYTHON --models=FOLDER
"""

import sys
import tempfile
import time
import timeit
from pathlib import Path

import numpy as np
from absl import app, flags
from onnx import helper, numpy_helper

import qe_tf
from benchmarks.checkouts import Checkout, file_flags, processor
from qe_tf.encoders import hub, runtime
from qe_tf.encoders.checkpoint import TOKENIZER, Checkpoint
from qe_tf.encoders.spec import EncoderSpec
from qe_tf.encoders.subwords import Tokenizer

_BASELINE = flags.DEFINE_string("baseline", None, "A checkout to compare with.", required=True)
_PYTHON = flags.DEFINE_string("baseline_python", sys.executable, "A Python with its dependencies.")
_MODELS = flags.DEFINE_string("models", None, "Keeps each checkout's model.", required=True)
_ENCODER = flags.DEFINE_string("encoder", "xlmr", "Its name or folder.")
_TRAINING_ROWS = flags.DEFINE_integer("training_rows", 500, "Segments to train a missing model on.")
_ROWS = flags.DEFINE_integer("rows", 2000, "Segments to score.", lower_bound=2)
_REPEATS = flags.DEFINE_integer("repeats", 2, "Runs of each command; the fastest counts.")


def measure(checkouts, training, scored, scratch):
    """Each checkout's least cost for one segment and for all of them. They take turns."""
    models = {checkout: Path(_MODELS.value) / checkout.name for checkout in checkouts}
    training_flags = file_flags(training, scratch / "training", ("src", "mt", "pe"))
    one = file_flags(scored.take([0]), scratch / "one", ("src", "mt"))
    every = file_flags(scored, scratch / "every", ("src", "mt"))
    for checkout, model in models.items():
        if not model.exists():
            checkout.run("train", f"--encoder={_ENCODER.value}", f"--out={model}", *training_flags)
    costs = {checkout: ([], []) for checkout in checkouts}
    for _ in range(_REPEATS.value):
        for checkout, model in models.items():
            for found, files in zip(costs[checkout], (one, every), strict=True):
                found.append(checkout.run("predict", f"--model_dir={model}", *files))
    return [tuple(map(min, costs[checkout])) for checkout in checkouts]


def figures(one, every, rows):
    """The table's column for one checkout."""
    return {
        "Segments a second, after start-up": (rows - 1) / (every.seconds - one.seconds),
        "The same, a processor-second": (rows - 1)
        / (every.processor_seconds - one.processor_seconds),
        f"Segments a second, over all of a {rows:,}-segment job": rows / every.seconds,
        "Start-up: seconds to score one segment": one.seconds,
        "Peak memory, GB": every.peak_gigabytes,
    }


def operations(segments):
    """The multiplications and additions in the encoder's matrix products, for these segments."""
    checkpoint = Checkpoint(hub.locate(_ENCODER.value)[0], _ENCODER.value)
    tokenizer = Tokenizer(checkpoint.folder / TOKENIZER)
    longest = len(checkpoint.positions())
    width, inner = checkpoint.dense("0.intermediate")[0].shape
    lengths = [
        len(window.ids)
        for src, mt in zip(segments.src, segments.mt, strict=True)
        for window in tokenizer.windows(
            tokenizer.encode(src).ids, tokenizer.encode(mt).ids, longest
        )
    ]
    products = sum(n * width * (4 * width + 2 * inner + 2 * n) for n in lengths)
    return 2 * products * EncoderSpec.resolve(_ENCODER.value).layer


def bare_rate(operator, left_type, right_type, rows=256, inputs=1024, outputs=2048):
    """Operations a processor-second in one of ONNX Runtime's matrix products, on one core."""
    left, right = np.ones((rows, inputs), left_type), np.ones((inputs, outputs), right_type)
    graph = helper.make_graph(
        [helper.make_node(operator, ["left", "right"], ["product"])],
        "product",
        [helper.make_tensor_value_info("left", helper.np_dtype_to_tensor_dtype(left.dtype), None)],
        [helper.make_empty_tensor_value_info("product")],
        [numpy_helper.from_array(right, "right")],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 20)], ir_version=9)
    options = runtime.onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = runtime.onnxruntime.InferenceSession(model.SerializeToString(), options)
    timer = timeit.Timer(lambda: session.run(None, {"left": left}), timer=time.process_time)
    return 2 * rows * inputs * outputs / min(timer.repeat(repeat=50, number=1))


def main(_):
    data = qe_tf.load_dataset("wmt17-en-de").train
    training = data.take(slice(_TRAINING_ROWS.value))
    scored = data.take(slice(-_ROWS.value, None))
    checkouts = [
        Checkout("baseline", Path(_BASELINE.value).resolve(), _PYTHON.value),
        Checkout("current", Path(qe_tf.__file__).parents[1], sys.executable),
    ]
    with tempfile.TemporaryDirectory() as scratch:
        costs = measure(checkouts, training, scored, Path(scratch))
    before, now = (figures(*cost, len(scored)) for cost in costs)
    print(f"{_ENCODER.value} on {processor()}\n")
    print("| | Baseline | Current | Ratio |\n|---|---|---|---|")
    for name in now:
        print(f"| {name} | {before[name]:.2f} | {now[name]:.2f} | {now[name] / before[name]:.2f} |")
    one, every = costs[1]
    rate = operations(scored) / (every.processor_seconds - one.processor_seconds)
    print(f"\nAfter start-up, predict does {rate / 1e9:.0f} G operations a processor-second:")
    for kind, bare in (
        ("8 bits", bare_rate("MatMulInteger", np.uint8, np.int8)),
        ("float32", bare_rate("MatMul", np.float32, np.float32)),
    ):
        print(f"  {rate / bare:.0%} of a bare product's {bare / 1e9:.0f} G in {kind}")


if __name__ == "__main__":
    app.run(main)
