"""Converts a checkpoint for the runtime, once, and keeps the result in the cache folder."""

import logging
import shutil
from pathlib import Path

import filelock
import numpy as np

from qe_tf.core import files, fingerprints
from qe_tf.core.errors import QEError
from qe_tf.encoders import calibration_text, runtime
from qe_tf.encoders.checkpoint import Checkpoint
from qe_tf.encoders.spec import VERSION, EncoderSpec
from qe_tf.encoders.subwords import Tokenizer

_GRAPH_FILE = "model.onnx"
_log = logging.getLogger(__name__)


def network(spec: EncoderSpec, checkpoint: Checkpoint, tokenizer: Tokenizer) -> runtime.Network:
    """The network that `spec` describes, converted from `checkpoint` if this is its first use."""
    # The 8-bit operators exist only for processors, and a GPU is fast without them.
    precision = "float32" if runtime.has_gpu() else spec.precision
    key = fingerprints.of_value([VERSION, spec.checksum, *spec.layers, precision])
    folder = files.cache_folder() / "encoders" / key
    try:
        if not folder.exists():
            with filelock.FileLock(folder.with_suffix(".lock")):
                if not folder.exists():  # Another process may have held the lock to convert it.
                    _log.info("Converting %s, once, into %s.", spec.name, folder)
                    _convert(folder, checkpoint, tokenizer, spec.layers, precision)
    except OSError as error:
        raise QEError(
            f"could not write the converted encoder in {folder.parent} ({error.strerror}); "
            "free some disk, or set QE_TF_CACHE to another folder"
        ) from error
    return runtime.Network(folder / _GRAPH_FILE, checkpoint)


def _convert(
    folder: Path,
    checkpoint: Checkpoint,
    tokenizer: Tokenizer,
    layers: tuple[int, ...],
    precision: str,
) -> None:
    """Writes the graph and its weights in `folder`, which appears whole or not at all."""
    from qe_tf.encoders import graph  # Slow to import, and needed only here.

    draft = folder.with_suffix(".part")
    path = draft / _GRAPH_FILE
    try:
        files.make_private_folder(draft)
        calibration = None
        if precision == "int8":
            graph.write(path, checkpoint, layers, expose_inputs=True)
            calibration = _typical_outputs(runtime.Network(path, checkpoint), tokenizer)
        graph.write(path, checkpoint, layers, calibration)
        draft.rename(folder)
    finally:
        shutil.rmtree(draft, ignore_errors=True)


def _typical_outputs(network: runtime.Network, tokenizer: Tokenizer) -> dict[str, np.ndarray]:
    """Each output of a network over the built-in text, [tokens, size], by name."""
    windows = []
    for pair in calibration_text.PAIRS:
        src, mt = (tokenizer.encode(text).ids for text in pair)
        windows += tokenizer.windows(src, mt, network.longest)
    by_window = [outputs for _, outputs in sorted(network.run(windows))]
    outputs = map(np.concatenate, zip(*by_window, strict=True))
    return dict(zip(network.output_names, outputs, strict=True))
